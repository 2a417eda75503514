package dev.tutti.bench.programs;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The sizes of the programs, and their expected results. Those of CG, FT and IS are the classes and
 * verification values of NASA's NAS Parallel Benchmarks.
 */
public enum ProblemClass {
  S,
  W,
  A;

  /** The arguments of a job, after the program's name. */
  public List<String> createArguments(ProgramKind kind, int runCount) {
    return Stream.concat(Stream.of(runCount, kind.iterationCount), getParameters(kind).stream())
        .map(String::valueOf)
        .toList();
  }

  /** In the order of the program's constructor. */
  private List<Integer> getParameters(ProgramKind kind) {
    return switch (kind) {
      case CG -> select(List.of(1400, 7, 10), List.of(7000, 8, 12), List.of(14_000, 11, 20));
      case FT -> select(List.of(64, 64, 64), List.of(128, 128, 32), List.of(256, 256, 128));
      case IS ->
          select(
              List.of(1 << 16, 11, 48_427, 17_148, 23_627, 62_548, 4431),
              List.of(1 << 20, 16, 357_773, 934_767, 875_723, 898_999, 404_505),
              List.of(1 << 23, 19, 2_112_377, 662_041, 5_336_171, 3_642_833, 4_250_760));
      case STENCIL -> List.of(select(32, 96, 256));
      case TRAINING -> List.of(select(64, 256, 1024));
    };
  }

  /** Empty for training, whose reference is a run on one rank. */
  public Optional<double[]> findExpectedResults(ProgramKind kind) {
    return switch (kind) {
      case CG ->
          Optional.of(new double[] {select(8.5971775078648, 10.362595087124, 17.130235054029)});
      case FT -> Optional.of(getFtChecksums());
      case IS -> Optional.of(computeIsResults());
      case STENCIL ->
          Optional.of(
              StencilProgram.computeExactResults(
                  getParameters(kind).getFirst(), kind.iterationCount));
      case TRAINING -> Optional.empty();
    };
  }

  private double[] getFtChecksums() {
    return select(
        new double[] {
          554.6087004964, 484.5363331978, 554.6385409189, 486.5304269511,
          554.6148406171, 488.3910722336, 554.5423607415, 490.1273169046,
          554.4255039624, 491.7475857993, 554.2683411902, 493.2597244941
        },
        new double[] {
          567.3612178944, 529.3246849175, 563.1436885271, 528.2149986629,
          559.4024089970, 527.0996558037, 556.0698047020, 526.0027904925,
          553.0898991250, 524.9400845633, 550.4159734538, 523.9212247086
        },
        new double[] {
          504.6735008193, 511.4047905510, 505.9412319734, 509.8809666433,
          506.9376896287, 509.8144042213, 507.7892868474, 510.1336130759,
          508.5233095391, 510.4914655194, 509.1487099959, 510.7917842803
        });
  }

  /** Each iteration moves the low test keys up by one position, and the high ones down. */
  private double[] computeIsResults() {
    int[] positions =
        select(
            new int[] {0, 18, 346, 64_917, 65_463},
            new int[] {1249, 11_698, 1_039_987, 1_043_896, 1_048_018},
            new int[] {104, 17_523, 123_928, 8_288_932, 8_388_264});
    int keyCount = getParameters(ProgramKind.IS).getFirst();
    int lowKeyOffset = select(0, -2, -1);
    int highKeyOffset = select(0, 0, 1);
    IntStream expectedPositions =
        IntStream.rangeClosed(1, ProgramKind.IS.iterationCount)
            .flatMap(iteration ->
                IntStream.of(positions)
                    .map(position ->
                        position < keyCount / 2
                            ? position + iteration + lowKeyOffset
                            : position - iteration + highKeyOffset));
    return IntStream.concat(expectedPositions, IntStream.of(keyCount)).asDoubleStream().toArray();
  }

  private <T> T select(T forS, T forW, T forA) {
    return switch (this) {
      case S -> forS;
      case W -> forW;
      case A -> forA;
    };
  }
}
