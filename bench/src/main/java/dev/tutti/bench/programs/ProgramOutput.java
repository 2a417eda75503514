package dev.tutti.bench.programs;

import java.util.Arrays;
import java.util.List;

/** What a job of {@link ProgramRank}, or of its counterpart on MPI, has printed. */
public final class ProgramOutput {
  private static final int SECONDS_COLUMN = 0;
  private static final int COMMUNICATION_COLUMN = 1;
  private static final int FIRST_RESULT_COLUMN = 2;

  private final ProgramKind kind;
  private final List<double[]> runs;

  public ProgramOutput(ProgramKind kind, String text) {
    this.kind = kind;
    runs =
        text.lines()
            .map(line ->
                Arrays.stream(line.strip().split(" ", -1))
                    .mapToDouble(Double::parseDouble)
                    .toArray())
            .toList();
  }

  public double[] getResults(int run) {
    return Arrays.copyOfRange(runs.get(run), FIRST_RESULT_COLUMN, runs.get(run).length);
  }

  /**
   * Checks the results of every run.
   *
   * @throws IllegalStateException if a run is missing, or a result is outside the tolerance
   */
  public void verifyResults(String subject, int runCount, double[] expected) {
    if (runs.size() != runCount) {
      throw new IllegalStateException(
          "%s on %s reported %d runs, not %d".formatted(kind, subject, runs.size(), runCount));
    }
    for (int run = 0; run < runCount; run++) {
      double[] actual = getResults(run);
      boolean correct = actual.length == expected.length;
      for (int i = 0; correct && i < expected.length; i++) {
        correct = Math.abs(actual[i] - expected[i]) <= kind.tolerance * Math.abs(expected[i]);
      }
      if (!correct) {
        throw new IllegalStateException(
            "%s on %s has wrong results in run %d: expected %s, actual %s"
                .formatted(kind, subject, run, Arrays.toString(expected), Arrays.toString(actual)));
      }
    }
  }

  public double computeWarmIterationSeconds() {
    return computeWarmRunSeconds(SECONDS_COLUMN) / kind.iterationCount;
  }

  /** For one iteration. */
  public double computeWarmCommunicationSeconds() {
    return computeWarmRunSeconds(COMMUNICATION_COLUMN) / kind.iterationCount;
  }

  /** The time by which all runs together exceed the warm rate. */
  public double computeWarmupSeconds() {
    return runs.stream().mapToDouble(run -> run[SECONDS_COLUMN]).sum()
        - runs.size() * computeWarmRunSeconds(SECONDS_COLUMN);
  }

  /** The median of the last quarter of the runs. */
  private double computeWarmRunSeconds(int column) {
    double[] seconds =
        runs.stream().skip(runs.size() * 3L / 4).mapToDouble(run -> run[column]).sorted().toArray();
    return seconds[seconds.length / 2];
  }
}
