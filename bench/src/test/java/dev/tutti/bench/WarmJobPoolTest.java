package dev.tutti.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class WarmJobPoolTest {
  /** Logs its process id, and replies with the number of requests that it has received. */
  private static final String JOB_SCRIPT =
      """
      echo $$ >>"$0"
      while read -r seconds request; do
        case $request in
          crash*) exit 1 ;;
          hang) exec sleep 600 ;;
          *) echo $((++count)).0 ;;
        esac
      done
      """;

  /** A measurement of this duration has a timeout that a loaded machine does not reach. */
  private static final double LONG_SECONDS = 5;

  @TempDir Path directory;
  private final WarmJobPool jobs =
      new WarmJobPool(CommandLine.populateCommand(new RunLimits(), "--timeout", "0.2"));

  @Test
  void jobIsReusedUntilItCrashesAndTheFailedRequestIsNotRepeated() throws IOException {
    try (jobs) {
      assertThat(measure("count", LONG_SECONDS)).isEqualTo(1);
      assertThat(measure("count", LONG_SECONDS)).isEqualTo(2);
      assertThat(jobs.getExitCode()).isZero();
      assertThat(measure("crash", LONG_SECONDS)).isNaN();
      assertThat(measure("count", LONG_SECONDS)).isEqualTo(1);
      assertThat(measure("crash", LONG_SECONDS)).isNaN();
      assertThat(measure("count", LONG_SECONDS)).isEqualTo(2);
    }
    assertThat(jobs.getExitCode()).isOne();
    assertThat(readProcessIds()).hasSize(2);
  }

  @Test
  void jobThatHangsIsTerminatedAndReplaced() throws IOException {
    try (jobs) {
      assertThat(measure("count", LONG_SECONDS)).isEqualTo(1);
      assertThat(measure("hang", 0)).isNaN();
      assertThat(ProcessHandle.of(readProcessIds().getFirst())).isEmpty();
      assertThat(measure("count", LONG_SECONDS)).isEqualTo(1);
    }
  }

  @Test
  void commandThatKeepsFailingIsNotStartedAgain() throws IOException {
    try (jobs) {
      for (int i = 0; i < 10; i++) {
        assertThat(measure("crash " + i, LONG_SECONDS)).isNaN();
      }
    }
    assertThat(readProcessIds()).hasSize(WarmJobPool.MAX_CONSECUTIVE_FAILURES);
  }

  private double measure(String request, double seconds) {
    var command =
        new JobCommand("script", List.of("bash", "-c", JOB_SCRIPT, directory + "/process-ids"));
    return jobs.measureMicros(new JobRequest(command, request), seconds);
  }

  private List<Long> readProcessIds() throws IOException {
    return Files.readAllLines(directory.resolve("process-ids")).stream()
        .map(Long::valueOf)
        .toList();
  }
}
