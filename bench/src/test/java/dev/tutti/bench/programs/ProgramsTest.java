package dev.tutti.bench.programs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Job;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProgramsTest {
  /** A second run shows that a program returns to its initial state. */
  private static final int RUN_COUNT = 2;

  @ParameterizedTest
  @CsvSource({"CG, 3", "FT, 2", "IS, 3", "STENCIL, 3"})
  void smallestClassHasItsExpectedResults(ProgramKind kind, int rankCount) {
    double[] expected = ProblemClass.S.findExpectedResults(kind).orElseThrow();
    runOnThreads(kind, rankCount).verifyResults("threads", RUN_COUNT, expected);
  }

  @Test
  void trainingReducesTheLossAsOnOneRank() {
    double[] losses = runOnThreads(ProgramKind.TRAINING, 1).getResults(0);
    assertThat(losses[losses.length - 1]).isLessThan(0.99 * losses[0]);
    runOnThreads(ProgramKind.TRAINING, 3).verifyResults("threads", RUN_COUNT, losses);
  }

  @ParameterizedTest
  @CsvSource({
    "1 1 8;1 1 8.00000001, wrong results in run 1",
    "1 1 NaN;1 1 8, wrong results in run 0",
    "1 1 8;1 1, wrong results in run 1",
    "1 1 8, reported 1 runs"
  })
  void wrongOrMissingResultIsRejected(String lines, String message) {
    var output = new ProgramOutput(ProgramKind.CG, lines.replace(';', '\n'));
    assertThatThrownBy(() -> output.verifyResults("mpich", RUN_COUNT, new double[] {8}))
        .hasMessageContaining(message);
  }

  @Test
  void warmTimesComeFromTheLastRuns() {
    var output = new ProgramOutput(ProgramKind.IS, "50 40\n30 20\n20 10\n20 5\n");
    assertThat(output.computeWarmIterationSeconds()).isEqualTo(2);
    assertThat(output.computeWarmCommunicationSeconds()).isEqualTo(0.5);
    assertThat(output.computeWarmupSeconds()).isEqualTo(40);
  }

  private static ProgramOutput runOnThreads(ProgramKind kind, int rankCount) {
    String[] arguments =
        Stream.concat(
                Stream.of(kind.toString()),
                ProblemClass.S.createArguments(kind, RUN_COUNT).stream())
            .toArray(String[]::new);
    var text = new AtomicReference<String>();
    Job.run(
        rankCount,
        world -> {
          String output = ProgramRank.runProgram(world, arguments);
          if (world.rank() == 0) {
            text.set(output);
          }
        });
    return new ProgramOutput(kind, text.get());
  }
}
