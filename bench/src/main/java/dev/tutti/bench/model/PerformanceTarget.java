package dev.tutti.bench.model;

import static dev.tutti.bench.model.RatioTarget.requireEach;
import static dev.tutti.bench.model.RatioTarget.requireMean;
import static dev.tutti.cli.measure.workload.BenchmarkCase.BufferKind.ALLOCATED;
import static dev.tutti.cli.measure.workload.BenchmarkCase.BufferKind.ARRAYS;
import static dev.tutti.cli.measure.workload.BenchmarkCase.CallMode.BLOCKING;
import static dev.tutti.cli.measure.workload.BenchmarkCase.CallMode.FUTURES;
import static dev.tutti.cli.measure.workload.BenchmarkCase.CallMode.PLANS;
import static dev.tutti.dsl.Collective.ALLREDUCE;
import static dev.tutti.dsl.Collective.ALLTOALLV;
import static dev.tutti.dsl.Collective.BARRIER;
import static dev.tutti.dsl.Collective.BCAST;

import dev.tutti.bench.model.Trial.Quantity;
import dev.tutti.cli.measure.workload.BenchmarkCase.CallPattern;
import dev.tutti.cli.measure.workload.ReductionCase;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A group of comparisons, and its pass criterion if any. The names are command-line arguments. */
public enum PerformanceTarget {
  HEADLINE("Allreduce of 8 to 256 B, futures on arrays", requireEach(2)),
  GRID_ARRAYS("The grid, Java arrays, futures and plans", requireMean(2).and(requireEach(1))),
  GRID_ALLOCATED(
      "The grid, `allocate`d spans, futures and plans", requireMean(2).and(requireEach(1))),
  GRID_ONE_JVM("The grid from 64 KiB, Java arrays, ranks in one JVM", requireMean(2)),
  PERSISTENT("Plans against `MPI_*_init`, up to 1 KiB", requireMean(2)),
  BLOCKING_PEERS("Futures and plans against blocking calls, up to 1 KiB", requireMean(1)),
  TSP("Against MPICH with TSP forced, up to 1 KiB", requireMean(5)),
  CROWDED("Oversubscribed with 4, 6 and 8 ranks, up to 4 KiB", requireMean(2).and(requireEach(1))),
  SKEWED("Alltoallv with skewed counts that change every call", requireMean(1.5)),
  IN_FLIGHT("64 small allreduces in flight", requireMean(2)),
  OVERLAP("A 1 MiB allreduce's time, against the time in `join` after a sleep", requireEach(10)),
  TYPES(
      "Each type and op at 64 KiB, against FLOAT64 SUM",
      new RatioTarget("each within 1.5×", requireEach(1 / 1.5).predicate())),
  START(
      "`tutti run` of a small program, start to exit, in seconds",
      PassCriterion.requireBelow("under 1.5 s", 1.5)),
  COMPOSED_TYPES(
      "16-bit floats, located types and double-double, against FLOAT64 SUM", RatioTarget.NONE),
  IDLE("A single call after 10 idle milliseconds", RatioTarget.NONE),
  FIRST_CALLS("The first hundred calls of a job", RatioTarget.NONE),
  P99("The 99th percentile of single calls", RatioTarget.NONE),
  MEMORY("Memory per rank, in MiB", RatioTarget.NONE),
  MEMORY_ONE_JVM(
      "Memory per rank with 8 ranks in one JVM, in MiB",
      PassCriterion.requireBelow("under 20 MiB", 20)),
  MPJ("Against the blocking calls of MPJ Express", RatioTarget.NONE);

  private static final long KIB = 1 << 10;
  private static final long MIB = 1 << 20;

  /** Powers of two, and odd sizes between them. */
  private static final long[] GRID_SIZES = {
    8, 200, KIB, 9_000, 40_008, 64 * KIB, 200_008, MIB, 3_000_008, 16 * MIB
  };

  public final String title;

  @SuppressWarnings("ImmutableEnumChecker")
  public final PassCriterion criterion;

  PerformanceTarget(String title, RatioTarget target) {
    this(title, PassCriterion.ofRatios(target));
  }

  PerformanceTarget(String title, PassCriterion criterion) {
    this.title = title;
    this.criterion = criterion;
  }

  public List<ComparisonCase> createComparisons(ParameterMatrix matrix) {
    ParameterMatrix grid = matrix.withSizes(GRID_SIZES).withModes(FUTURES, PLANS);
    ParameterMatrix small = matrix.restrictToAtMost(KIB);
    ParameterMatrix allreduce = matrix.restrictTo(ALLREDUCE);
    ParameterMatrix oversubscribed =
        matrix.withRankCounts(4, 6, 8).withSizes(8, 4 * KIB).restrictToAtMost(4 * KIB);
    Stream<ComparisonCase> comparisons =
        switch (this) {
          case HEADLINE -> compareWithMpi(allreduce.withSizes(8, 64, 256).restrictToAtMost(256));
          case GRID_ARRAYS -> compareWithMpi(grid.restrictTo(ARRAYS));
          case GRID_ALLOCATED -> compareWithMpi(grid.restrictTo(ALLOCATED));
          case GRID_ONE_JVM ->
              compareWithMpi(
                  grid.restrictTo(ARRAYS)
                      .restrictToAbove(64 * KIB - 1)
                      .withLink(LinkType.SHARED_JVM));
          case PERSISTENT -> compareWithMpi(small.withModes(PLANS).withAllBufferKinds());
          case BLOCKING_PEERS ->
              small
                  .withModes(FUTURES, PLANS)
                  .streamTrials()
                  .map(trial -> ComparisonCase.againstMpi(trial, toBlocking(trial)));
          case TSP ->
              compareWith(
                  BenchmarkSubject.MPICH_TSP,
                  small.restrictTo(BARRIER, BCAST, ALLREDUCE, ALLTOALLV));
          case CROWDED -> compareWithMpi(oversubscribed);
          case SKEWED ->
              compareWithMpi(
                  matrix
                      .restrictTo(ALLTOALLV)
                      .withSizes(64, KIB, 64 * KIB)
                      .withPattern(CallPattern.SKEWED));
          case IN_FLIGHT ->
              compareWithMpi(allreduce.withSizes(8, 64, 256).withPattern(CallPattern.IN_FLIGHT));
          case OVERLAP ->
              allreduce
                  .withSizes(MIB)
                  .withAllBufferKinds()
                  .streamTrials()
                  .map(PerformanceTarget::compareWithSteadyState);
          case TYPES ->
              compareReductions(allreduce.withSizes(64 * KIB), ReductionCase.SINGLE_INSTRUCTION);
          case START -> compareWholeJobs(matrix, Quantity.START_TO_EXIT_SECONDS);
          case COMPOSED_TYPES ->
              compareReductions(allreduce.withSizes(64 * KIB), ReductionCase.MULTI_INSTRUCTION);
          case IDLE ->
              compareWithMpi(allreduce.withSizes(8, 64 * KIB).withPattern(CallPattern.IDLE));
          case FIRST_CALLS ->
              compareWithMpi(allreduce.withSizes(8, 64 * KIB).withPattern(CallPattern.FIRST));
          case P99 -> compareWithMpi(allreduce.withSizes(8, KIB).withPattern(CallPattern.P99));
          case MEMORY -> compareWholeJobs(matrix.withRankCounts(2, 8, 16), Quantity.MIB_PER_RANK);
          case MEMORY_ONE_JVM ->
              compareWholeJobs(
                  matrix.withRankCounts(8).withLink(LinkType.SHARED_JVM), Quantity.MIB_PER_RANK);
          case MPJ ->
              allreduce
                  .withSizes(8, KIB, 64 * KIB, MIB)
                  .streamTrials()
                  .map(trial -> ComparisonCase.of(trial, toBlocking(trial), BenchmarkSubject.MPJ));
        };
    return comparisons.toList();
  }

  private static Stream<ComparisonCase> compareWithMpi(ParameterMatrix matrix) {
    return matrix.streamTrials().map(ComparisonCase::againstMpi);
  }

  private static Stream<ComparisonCase> compareWith(
      BenchmarkSubject subject, ParameterMatrix matrix) {
    return matrix.streamTrials().map(trial -> ComparisonCase.of(trial, trial, subject));
  }

  private static Trial toBlocking(Trial trial) {
    return trial.withCase(trial.benchmarkCase().withMode(BLOCKING));
  }

  private static ComparisonCase compareWithSteadyState(Trial steady) {
    return new ComparisonCase(
        steady.withCase(steady.benchmarkCase().withPattern(CallPattern.OVERLAP)), List.of(steady));
  }

  private static Stream<ComparisonCase> compareReductions(
      ParameterMatrix matrix, List<ReductionCase> reductions) {
    return matrix
        .streamTrials()
        .flatMap(trial -> {
          var baseline =
              List.of(
                  trial.withCase(trial.benchmarkCase().withReduction(ReductionCase.FLOAT64_SUM)));
          return reductions.stream()
              .filter(reduction -> !reduction.equals(ReductionCase.FLOAT64_SUM))
              .map(reduction ->
                  new ComparisonCase(
                      trial.withCase(trial.benchmarkCase().withReduction(reduction)), baseline));
        });
  }

  private static Stream<ComparisonCase> compareWholeJobs(
      ParameterMatrix matrix, Quantity quantity) {
    return matrix
        .restrictTo(ALLREDUCE)
        .withSizes(64 * KIB)
        .withPattern(CallPattern.FIRST)
        .streamTrials()
        .map(trial -> ComparisonCase.againstMpi(trial.withQuantity(quantity)));
  }

  /** Returns the name that is used on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
