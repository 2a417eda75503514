package dev.tutti.tests.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CorruptionFuzzTest {
  @Test
  void truncatedFrameFailsTheJob() {
    assertThat(CorruptionFuzzTarget.run(new byte[0])).isFalse();
    assertThat(CorruptionFuzzTarget.run(new byte[] {0, 9, 0})).isTrue();
  }

  @Test
  void corruptMessagesDoNotWriteOutsideOutputSpans() {
    var random = new SplittableRandom(1);
    for (int i = 0; i < 1_500; i++) {
      byte[] mutations = new byte[random.nextInt(3, 24)];
      random.nextBytes(mutations);
      CorruptionFuzzTarget.run(mutations);
    }
  }

  @Test
  @Tag("soak")
  void jazzerFindsNothing(@TempDir Path corpus) throws Exception {
    var jazzer =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                "com.code_intelligence.jazzer.Jazzer",
                "--target_class=" + CorruptionFuzzTarget.class.getName(),
                "--instrumentation_includes=dev.tutti.engine.**",
                "-max_len=48",
                "-max_total_time=60",
                ".")
            .directory(corpus.toFile())
            .redirectErrorStream(true)
            .start();
    var output = String.join("\n", jazzer.inputReader().lines().toList());
    assertThat(jazzer.waitFor()).as(output).isZero();
    assertThat(output).containsPattern("Done \\d{4,} runs");
  }
}
