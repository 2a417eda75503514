package dev.tutti.cli.launcher;

import dev.tutti.launch.Setting;
import dev.tutti.launch.Settings;
import dev.tutti.launch.check.JvmFlags;
import dev.tutti.launch.detect.LauncherDetector;
import dev.tutti.launch.process.RankMain;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.IntSupplier;

/** Builds the command line and environment of a rank's JVM. */
public final class RankJvm {
  static final String JAVA_EXECUTABLE =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();

  /** Tutti's class path in a rank. {@code bin/tutti} omits the dependencies of the commands. */
  static final String LIBRARY_CLASS_PATH =
      System.getProperty("dev.tutti.library", System.getProperty("java.class.path"));

  private final List<String> flags = new ArrayList<>();
  private final List<String> classPath = new ArrayList<>();
  private final Map<String, String> environment = new HashMap<>();
  private final Properties properties = new Properties();

  /**
   * Returns the flags that give a JVM which another tool starts a rank's access, collector and JIT
   * settings. {@code explicitFlags} are those that the tool adds, which may override the collector.
   */
  public static List<String> getStandaloneFlags(List<String> explicitFlags) {
    var flags = new ArrayList<>(JvmFlags.ALL);
    flags.addAll(
        GcOptions.getDefaultFlags(explicitFlags, System.getenv(), GcOptions::getTotalMemoryBytes));
    flags.addAll(
        GcOptions.getPageFlags(explicitFlags, System.getenv(), GcOptions.HUGE_PAGE_MODE_FILE));
    flags.addAll(JitOptions.getDefaultFlags());
    return flags;
  }

  public void putSetting(Setting setting, String value) {
    properties.setProperty(setting.property(), value);
  }

  /** {@code %r} in {@code flag} is replaced by the JVM's first rank. */
  public void addFlag(String flag) {
    if (!flag.startsWith("-") && !flag.startsWith("@")) {
      throw new IllegalArgumentException("-J takes one JVM flag, such as -Xmx4g, not " + flag);
    }
    flags.add(flag);
  }

  public void addClassPath(String path) {
    classPath.add(path);
  }

  public void putEnvironmentVariable(String name, String value) {
    environment.put(name, value);
  }

  /** Loads the settings as the ranks will, so that an invalid value is reported only once. */
  public Settings loadSettings() {
    return Settings.load(getMergedEnvironment(), properties);
  }

  private Map<String, String> getMergedEnvironment() {
    var variables = new HashMap<>(System.getenv());
    variables.putAll(environment);
    return variables;
  }

  /**
   * Replaces this process with a rank. A child process would not receive the file descriptors and
   * signals that the external launcher intends for the rank.
   *
   * @return the cause of the failure; on success the method does not return
   */
  public IOException execRank(String program, List<String> arguments) throws IOException {
    int ranksPerJvm = loadSettings().getCount(Setting.RANKS_PER_JVM);
    ProcessBuilder builder =
        createProcessBuilder(
            resolveProgram(program),
            arguments,
            List.of(),
            () -> LauncherDetector.detectRank() * ranksPerJvm);
    return PosixExec.replaceThisProcess(builder.command(), builder.environment());
  }

  ResolvedProgram resolveProgram(String program) throws IOException {
    return ResolvedProgram.resolve(
        program, String.join(File.pathSeparator, classPath), flags.contains("--enable-preview"));
  }

  ProcessBuilder createProcessBuilder(
      ResolvedProgram program,
      List<String> arguments,
      List<String> launcherFlags,
      IntSupplier rank) {
    var command = new ArrayList<>(List.of(JAVA_EXECUTABLE));
    command.addAll(JvmFlags.ACCESS);
    command.add(RankMain.FLAG);
    var explicitFlags = new ArrayList<>(launcherFlags);
    explicitFlags.addAll(flags);
    command.addAll(
        GcOptions.getDefaultFlags(
            explicitFlags, getMergedEnvironment(), GcOptions::getTotalMemoryBytes));
    command.addAll(
        GcOptions.getPageFlags(
            explicitFlags, getMergedEnvironment(), GcOptions.HUGE_PAGE_MODE_FILE));
    command.addAll(JitOptions.getDefaultFlags());
    command.addAll(StartupCache.getRankFlags(program, flags));
    command.addAll(launcherFlags);
    command.addAll(Settings.load(Map.of(), properties).asFlags());
    for (String flag : flags) {
      command.add(flag.contains("%r") ? flag.replace("%r", "" + rank.getAsInt()) : flag);
    }
    command.addAll(List.of("-cp", program.classPath()));
    command.addAll(List.of(RankMain.class.getName(), program.mainClass()));
    command.addAll(arguments);
    var builder = new ProcessBuilder(command);
    restoreLocale(builder.environment());
    builder.environment().putAll(environment);
    return builder;
  }

  /** {@code bin/tutti} overrides an ASCII locale for this JVM only. */
  private static void restoreLocale(Map<String, String> variables) {
    String original = System.getProperty("dev.tutti.originalLcAll");
    if (original != null && original.isEmpty()) {
      variables.remove("LC_ALL");
    } else if (original != null) {
      variables.put("LC_ALL", original);
    }
  }
}
