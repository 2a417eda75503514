package dev.tutti.tests.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.tutti.tests.Command;
import dev.tutti.tests.Command.CommandResult;
import dev.tutti.tests.Jobs;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code tutti run --ranks-per-jvm}. {@link ClusterTest} covers the other launchers. */
class RanksPerJvmTest {
  @Test
  void lastJvmRunsTheRemainingRanksAndEachLineHasItsRanksLabel(@TempDir Path directory) {
    Path trace = directory.resolve("trace.json");
    assertThat(
            createCommand(3, "sum", "-l", "-J", "-DfirstRank=%r", "--trace", trace)
                .run()
                .getLinesOfCleanRun())
        .containsExactlyInAnyOrder(
            "[0] rank 0 of 3 has [3.0]",
            "[1] rank 1 of 3 has [3.0]",
            "[2] rank 2 of 3 has [3.0]",
            "[0-1] main ran 2 in 0",
            "[2] main ran 1 in 2");
    assertThat(trace).content().containsIgnoringCase("rank 1");
  }

  @Test
  void exceptionIsReportedOnceEvenIfAnotherRankIgnoresItsInterrupt() {
    CommandResult result = createCommand(2, "spin", "--grace-period", 0).run();
    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.err())
        .containsOnlyOnce("Rank 1 threw java.lang.IllegalStateException: injected")
        .contains("runFaultyRank");
  }

  @Test
  void invalidCountIsRejected() {
    assertThat(
            Jobs.createRunCommand(2, RanksPerJvmProgram.class, "--ranks-per-jvm", 0)
                .run()
                .getErrorOfFailedRun())
        .contains("--ranks-per-jvm", "from 1 to 256");
  }

  @Tag("integration")
  @ParameterizedTest
  @CsvSource({
    "throw, 1, Rank 1 threw java.lang.IllegalStateException: injected",
    "exit, 3, The JVM of ranks 0 to 1 exited with code 3",
    "halt, 3, The JVM of ranks 0 to 1 exited with code 3",
    "deadlock, 1, eadlock",
    "open, 1, need a JVM for each rank",
    "elastic, 1, need a JVM for each rank"
  })
  void failureGivesItsExitCodeAndCause(String scenario, int exitCode, String message) {
    CommandResult result = createCommand(4, scenario).run();
    assertThat(result.err()).containsOnlyOnce("tutti: ").contains(message);
    assertThat(result.exitCode()).isEqualTo(exitCode);
  }

  @Tag("integration")
  @Test
  void failedJobIsStartedAgain() {
    assertThat(createCommand(2, "throw", "--max-restarts", 1).run().getErrorOfFailedRun())
        .containsSubsequence("injected", "Restarting the job (1 of 1)", "injected");
  }

  @Tag("integration")
  @Test
  void heapIsDividedByRanks() {
    List<Double> heapBytes =
        createCommand(3, "heap").run().getLinesOfCleanRun().stream()
            .map(Double::valueOf)
            .sorted()
            .toList();
    assertThat(heapBytes.getLast()).isCloseTo(2 * heapBytes.getFirst(), withinPercentage(10));
  }

  @Tag("integration")
  @Test
  void sigtermLetsMainSaveItsState() {
    try (var running = createCommand(4, "save", "--grace-period", 1000).start()) {
      running.awaitLines(4);
      running.process().destroy();
      CommandResult result = running.awaitExit();
      assertThat(result.out().lines().skip(4))
          .containsExactly("saved after RANK_LOST", "saved after RANK_LOST");
      assertThat(result.exitCode()).isEqualTo(143);
    }
  }

  @Tag("soak")
  @Test
  void timeoutReportsEachRanksCallsAndThread() {
    CommandResult result = createCommand(2, "sleep", "--timeout", 10).run();
    assertThat(result.exitCode()).isEqualTo(124);
    assertThat(result.err())
        .contains("The JVM of ranks 0 to 1:", "Rank 1:", "Thread \"tutti-rank-1\" (TIMED_WAITING)")
        .containsPattern("Rank 0:\\s+.*barrier");
  }

  @Tag("integration")
  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void countThatDiffersFromTheLaunchersIsRejected(int count) {
    assertThat(
            createCommand(4, "sum", "-J", "-Dtutti.ranks-per-jvm=" + count)
                .run()
                .getErrorOfFailedRun())
        .contains("--ranks-per-jvm is " + count + " in this JVM");
  }

  private static Command createCommand(int rankCount, String scenario, Object... options) {
    return Jobs.createRunCommand(rankCount, RanksPerJvmProgram.class, options)
        .withVariable("TUTTI_RANKS_PER_JVM", 2)
        .addArguments(scenario);
  }
}
