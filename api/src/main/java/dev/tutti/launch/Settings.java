package dev.tutti.launch;

import dev.tutti.aeron.common.HostTopology;
import dev.tutti.select.SelectionTable;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;

/** Validated values of the settings. Immutable. */
public final class Settings {
  public static final Settings DEFAULTS = new Settings(new EnumMap<>(Setting.class));

  /** Not settings: where Tutti is installed, and what Kubernetes sets for a service so named. */
  private static final String FOREIGN_VARIABLES = "TUTTI_(HOME|(.*_)?(SERVICE_HOST|PORT(_.*)?))";

  private final EnumMap<Setting, String> values;

  private Settings(EnumMap<Setting, String> values) {
    this.values = values;
  }

  /**
   * Reads this JVM's environment variables and its system properties, which take precedence.
   *
   * @throws IllegalArgumentException if a name is unknown or a value is invalid
   */
  public static Settings load() {
    return load(System.getenv(), System.getProperties());
  }

  /** As {@link #load()}, from these variables and properties. */
  public static Settings load(Map<String, String> environment, Properties properties) {
    Settings settings = DEFAULTS;
    for (var variable : environment.entrySet()) {
      String name = variable.getKey();
      if (hasPrefix(name, Setting.VARIABLE_PREFIX) && !name.matches(FOREIGN_VARIABLES)) {
        settings = settings.with(findSetting(name, Setting::variable), variable.getValue());
      }
    }
    for (String name : properties.stringPropertyNames()) {
      if (hasPrefix(name, Setting.PROPERTY_PREFIX)) {
        settings =
            settings.with(findSetting(name, Setting::property), properties.getProperty(name, ""));
      }
    }
    return settings;
  }

  /**
   * Returns a copy with one value changed. A blank {@code value} restores the default.
   *
   * @throws IllegalArgumentException if {@code value} is invalid
   */
  public Settings with(Setting setting, String value) {
    var changed = new EnumMap<>(values);
    if (value.isBlank()) {
      changed.remove(setting);
    } else {
      changed.put(setting, value.strip());
    }
    var settings = new Settings(changed);
    if (!value.isBlank() && !settings.isValid(setting)) {
      throw new IllegalArgumentException(
          "%s must be %s, not \"%s\""
              .formatted(setting.spellings(), setting.form().expectation, value));
    }
    return settings;
  }

  /** The JVM flags that pass these values to another process. */
  public List<String> asFlags() {
    return values.entrySet().stream()
        .map(value -> "-D" + value.getKey().property() + "=" + value.getValue())
        .toList();
  }

  public Optional<String> text(Setting setting) {
    return Optional.ofNullable(values.getOrDefault(setting, setting.defaultValue()));
  }

  public Optional<Path> path(Setting setting) {
    return text(setting).map(file -> Path.of(file).toAbsolutePath());
  }

  public Duration duration(Setting setting) {
    return Duration.ofNanos((long) (getNumber(setting) * 1e9));
  }

  SelectionTable table() {
    return text(Setting.TABLE).map(SelectionTable::load).orElseGet(SelectionTable::getDefault);
  }

  /** The specs of the algorithms to force. */
  public List<String> using() {
    return text(Setting.USING).map(specs -> List.of(specs.split("[\\s;]+"))).orElse(List.of());
  }

  /** Whether a setting that is either on or off is on. */
  public boolean isEnabled(Setting setting) {
    return text(setting).orElseThrow().equalsIgnoreCase("on");
  }

  public int getCount(Setting setting) {
    return Integer.parseInt(text(setting).orElseThrow());
  }

  public double getNumber(Setting setting) {
    String number = text(setting).orElseThrow();
    // The parser would take "1d" for one second. Initializing BigDecimal takes tens of
    // milliseconds.
    if (!number.matches("[-+.eE\\d]+")) {
      throw new NumberFormatException(setting.spellings() + " is not a decimal number: " + number);
    }
    return Double.parseDouble(number);
  }

  /** The address is unresolved, since a host name may resolve only once its host has started. */
  public Optional<InetSocketAddress> getRendezvousAddress() {
    return text(Setting.RENDEZVOUS)
        .map(address -> {
          int colon = address.lastIndexOf(':');
          return InetSocketAddress.createUnresolved(
              address.substring(0, Math.max(colon, 0)),
              Integer.parseInt(address.substring(colon + 1)));
        });
  }

  private boolean isValid(Setting setting) {
    try {
      return switch (setting.form()) {
        case LINK, SWITCH -> text(setting).orElseThrow().matches("(?i)" + setting.form().label());
        case COUNT ->
            getCount(setting) >= 1 && getCount(setting) <= HostTopology.MAX_LOCAL_RANK_COUNT;
        case SECONDS -> getNumber(setting) > 0 && getNumber(setting) < 1e9;
        case DELAY -> getNumber(setting) >= 0 && getNumber(setting) < 1e9;
        case SHARE -> getNumber(setting) >= 0 && getNumber(setting) < 1;
        case ADDRESS ->
            getRendezvousAddress()
                .filter(a -> a.getPort() > 0 && !a.getHostString().isEmpty())
                .isPresent();
        case SPECS, FILE, NAME -> true;
      };
    } catch (IllegalArgumentException _) {
      return false;
    }
  }

  private static boolean hasPrefix(String name, String prefix) {
    return name.regionMatches(true, 0, prefix, 0, prefix.length());
  }

  private static Setting findSetting(String name, Function<Setting, String> spelling) {
    for (Setting setting : Setting.values()) {
      if (spelling.apply(setting).equals(name)) {
        return setting;
      }
    }
    List<String> names = Arrays.stream(Setting.values()).map(spelling).toList();
    throw new IllegalArgumentException(
        name + " is not a setting. The settings are " + String.join(", ", names));
  }
}
