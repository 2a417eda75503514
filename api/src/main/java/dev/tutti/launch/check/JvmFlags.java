package dev.tutti.launch.check;

import dev.tutti.shaded.agrona.UnsafeApi;
import java.util.List;
import java.util.stream.Stream;

/** The flags that a rank's JVM needs. */
public final class JvmFlags {
  /** Aeron cannot start without the first, and the JVM warns without the second. */
  private static final List<String> ESSENTIAL =
      List.of(
          "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
          "--enable-native-access=ALL-UNNAMED");

  private static final List<String> ESSENTIAL_ON_MODULE_PATH =
      List.of(
          "--add-opens=java.base/jdk.internal.misc=dev.tutti.shaded",
          "--enable-native-access=dev.tutti.sched,dev.tutti.aeron,dev.tutti.api");

  /** The essential flags, and those that suppress the warnings of Chronicle Bytes. */
  public static final List<String> ACCESS =
      concatFlags(
          ESSENTIAL,
          "--add-opens=java.base/java.lang.reflect=ALL-UNNAMED",
          "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED",
          "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
          "--sun-misc-unsafe-memory-access=allow",
          // A no-op SLF4J binding could displace the program's own.
          "-Dslf4j.internal.verbosity=ERROR");

  /** Without this module, reductions use scalar loops. */
  public static final String VECTORS = "--add-modules=jdk.incubator.vector";

  /** All flags, for a JVM that Tutti's own launcher does not start. */
  public static final List<String> ALL = concatFlags(ACCESS, VECTORS);

  private JvmFlags() {}

  public static void requireEssential() {
    // On the module path, a flag names the module that it is for.
    Module agrona = UnsafeApi.class.getModule();
    if (!Object.class.getModule().isExported("jdk.internal.misc", agrona)) {
      throw new LaunchException(formatMissingFlagsMessage(agrona));
    }
  }

  private static String formatMissingFlagsMessage(Module agrona) {
    List<String> flags =
        concatFlags(agrona.isNamed() ? ESSENTIAL_ON_MODULE_PATH : ESSENTIAL, VECTORS);
    return """
    Tutti needs JVM flags that this JVM was started without. Add them:
      java:    java %1$s ...
      Maven:   <argLine>%1$s</argLine> in the properties of pom.xml
      Gradle:  tasks.test { jvmArgs("%2$s") }
    """
        .formatted(String.join(" ", flags), String.join("\", \"", flags))
        .strip();
  }

  private static List<String> concatFlags(List<String> flags, String... more) {
    return Stream.concat(flags.stream(), Stream.of(more)).toList();
  }
}
