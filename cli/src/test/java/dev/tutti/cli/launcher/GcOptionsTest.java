package dev.tutti.cli.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GcOptionsTest {
  private static final long MEMORY_BYTES = 4L << 30;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-ea",
        "-Xmx16g",
        "-Xmx512m",
        "-XX:MaxRAMPercentage=5",
        "-Xmx1g -XX:MaxRAMPercentage=1",
        "-Dmail=a@b"
      })
  void unrelatedFlagsKeepBothDefaults(String flag) {
    assertDefaultFlags(flag, "-XX:+UseParallelGC", "-XX:MaxNewSize=" + (64 << 20));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-Xmn1g",
        "-XX:NewSize=256m",
        "-XX:NewRatio=1",
        "-Xmx64m",
        "-XX:MaxRAMPercentage=4.5",
        "-Xmx1g -Xmx100m"
      })
  void sizedYoungGenerationOrSmallHeapOmitsMaxNewSize(String flag) {
    assertDefaultFlags(flag, "-XX:+UseParallelGC");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-XX:+UseZGC", "@flags", "-XX:Flags=flags", "-XX:VMOptionsFile=flags"})
  void flagThatMaySelectACollectorOmitsBothDefaults(String flag) {
    assertDefaultFlags(flag);
  }

  @ParameterizedTest
  @CsvSource({
    "always [madvise] never, -ea, true",
    "[always] madvise never, -ea, false",
    "always madvise [never], -ea, false",
    "always [madvise] never, -XX:-UseTransparentHugePages, false",
    "always [madvise] never, -XX:+UseLargePages, false",
    "always [madvise] never, -XX:+UseZGC, false",
    "always [madvise] never, @flags, false"
  })
  void hugePagesAreRequestedOnlyIfLinuxNeedsThatAndUserHasNotChosen(
      String mode, String flag, boolean expected, @TempDir Path directory) throws IOException {
    Path modeFile = Files.writeString(directory.resolve("enabled"), mode + "\n");
    assertThat(GcOptions.getPageFlags(List.of(flag), Map.of(), modeFile))
        .isEqualTo(expected ? List.of("-XX:+UseTransparentHugePages") : List.of());
  }

  @Test
  void hugePagesAreNotRequestedWithoutModeFile(@TempDir Path directory) {
    assertThat(GcOptions.getPageFlags(List.of(), Map.of(), directory.resolve("enabled"))).isEmpty();
  }

  private static void assertDefaultFlags(String flag, String... expected) {
    assertThat(GcOptions.getDefaultFlags(List.of(flag), Map.of(), () -> MEMORY_BYTES))
        .containsExactly(expected);
    assertThat(
            GcOptions.getDefaultFlags(
                List.of(), Map.of("JDK_JAVA_OPTIONS", "-ea " + flag), () -> MEMORY_BYTES))
        .containsExactly(expected);
  }
}
