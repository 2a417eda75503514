package dev.tutti.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.aeron.TransportMode;
import dev.tutti.launch.rendezvous.DefaultRendezvous;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  @Test
  void propertiesOverrideVariablesWhichOverrideDefaults() {
    var properties = new Properties();
    properties.setProperty("tutti.transport", " UDP\r");
    var variables =
        Map.of("TUTTI_TRANSPORT", "ipc", "TUTTI_STARTUP_TIMEOUT", "0.5", "TUTTI_TABLE", "");
    var settings = Settings.load(variables, properties);
    assertThat(DefaultRendezvous.getTransportMode(settings)).isEqualTo(TransportMode.UDP);
    assertThat(settings.duration(Setting.STARTUP_TIMEOUT)).isEqualTo(Duration.ofMillis(500));
    assertThat(settings.duration(Setting.STALL_REPORT)).isEqualTo(Duration.ofSeconds(30));
    assertThat(settings.path(Setting.TABLE)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"TUTTI_TRANPORT", "tutti_transport", "TUTTI_REPORT"})
  void unknownVariableIsRejected(String name) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Settings.load(Map.of(name, "udp"), new Properties()))
        .withMessageContainingAll(name + " is not a setting", "TUTTI_TRANSPORT");
  }

  @Test
  void unknownPropertyIsRejected() {
    var properties = new Properties();
    properties.setProperty("tutti.stallReport", "1");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Settings.load(Map.of(), properties))
        .withMessageContainingAll("tutti.stallReport", "tutti.stall-report");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"TUTTI_HOME", "TUTTI_SERVICE_HOST", "TUTTI_PORT", "TUTTI_0_PORT_80_TCP_ADDR"})
  void foreignVariablesAreIgnored(String name) {
    assertThat(Settings.load(Map.of(name, "x"), new Properties()).asFlags()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "TRANSPORT, tcp",
    "STALL_REPORT, 0",
    "STALL_REPORT, 5m",
    "STALL_REPORT, 2d",
    "STARTUP_TIMEOUT, NaN",
    "STARTUP_TIMEOUT, 1d",
    "DATAGRAM_LOSS, 1",
    "RENDEZVOUS, node1",
    "RENDEZVOUS, 29400",
    "RENDEZVOUS, node1:65536"
  })
  void invalidValueIsReported(Setting setting, String value) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Settings.DEFAULTS.with(setting, value))
        .withMessageContainingAll(setting.option(), setting.variable(), '"' + value + '"');
  }

  @Test
  void severalSpecsShareOneValue() {
    assertThat(Settings.DEFAULTS.with(Setting.USING, "a=b:c=1,d=2  e=f").using())
        .containsExactly("a=b:c=1,d=2", "e=f");
  }

  @Test
  void manualListsEverySetting() throws IOException {
    String rows =
        Arrays.stream(Setting.values())
            .map(s ->
                "| `%s %s` | `%s` | `%s` | %s |"
                    .formatted(
                        s.option(),
                        s.form().label().replace("|", "\\|"),
                        s.variable(),
                        s.property(),
                        s.description()))
            .collect(Collectors.joining("\n"));
    assertThat(Files.readString(Path.of("../docs/commands.md"))).contains(rows);
  }
}
