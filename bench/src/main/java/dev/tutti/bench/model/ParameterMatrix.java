package dev.tutti.bench.model;

import dev.tutti.cli.measure.BenchmarkOptions;
import dev.tutti.cli.measure.workload.BenchmarkCase;
import dev.tutti.cli.measure.workload.BenchmarkCase.BufferKind;
import dev.tutti.cli.measure.workload.BenchmarkCase.CallMode;
import dev.tutti.cli.measure.workload.BenchmarkCase.CallPattern;
import dev.tutti.dsl.Collective;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * An immutable set of Tutti's trials. A target sets default values for each dimension, which the
 * command line overrides, and filters, which it cannot override.
 */
public final class ParameterMatrix {
  private final List<Collective> collectives;
  private final BenchmarkOptions options;
  private final List<Integer> selectedRankCounts;
  private List<Long> sizes = BenchmarkOptions.DEFAULT_SIZES;
  private List<CallMode> modes = List.of(CallMode.FUTURES);
  private List<BufferKind> bufferKinds = List.of(BufferKind.ARRAYS);
  private List<Integer> rankCounts = List.of(2);
  private LinkType link = LinkType.SHARED_MEMORY;
  private CallPattern pattern = CallPattern.STEADY;
  private Predicate<BenchmarkCase> caseFilter = _ -> true;

  /** Creates the matrix of a command line without options. */
  public ParameterMatrix() {
    this(BenchmarkOptions.DEFAULT_COLLECTIVES, new BenchmarkOptions(), List.of());
  }

  public ParameterMatrix(
      List<Collective> collectives, BenchmarkOptions options, List<Integer> selectedRankCounts) {
    this.collectives = collectives;
    this.options = options;
    this.selectedRankCounts = selectedRankCounts;
  }

  ParameterMatrix withSizes(long... defaults) {
    return copyWith(matrix -> matrix.sizes = LongStream.of(defaults).boxed().toList());
  }

  ParameterMatrix withModes(CallMode... allowed) {
    return copyWith(matrix -> matrix.modes = List.of(allowed))
        .addFilter(benchmarkCase -> List.of(allowed).contains(benchmarkCase.mode()));
  }

  ParameterMatrix withAllBufferKinds() {
    return copyWith(matrix -> matrix.bufferKinds = List.of(BufferKind.values()));
  }

  ParameterMatrix withRankCounts(int... defaults) {
    return copyWith(matrix -> matrix.rankCounts = IntStream.of(defaults).boxed().toList());
  }

  ParameterMatrix withLink(LinkType other) {
    return copyWith(matrix -> matrix.link = other);
  }

  /** Also restricts the mode to futures, since only steady calls are measured as plans. */
  ParameterMatrix withPattern(CallPattern other) {
    return copyWith(matrix -> matrix.pattern = other).withModes(CallMode.FUTURES);
  }

  ParameterMatrix restrictTo(Collective... allowed) {
    return addFilter(benchmarkCase -> List.of(allowed).contains(benchmarkCase.collective()));
  }

  ParameterMatrix restrictTo(BufferKind memory) {
    return withAllBufferKinds().addFilter(benchmarkCase -> benchmarkCase.memory() == memory);
  }

  ParameterMatrix restrictToAtMost(long bytes) {
    return addFilter(benchmarkCase -> benchmarkCase.bytes() <= bytes);
  }

  ParameterMatrix restrictToAbove(long bytes) {
    return addFilter(benchmarkCase -> benchmarkCase.bytes() > bytes);
  }

  Stream<Trial> streamTrials() {
    List<BenchmarkCase> cases =
        options.createCases(collectives, sizes, modes, bufferKinds).stream()
            .map(benchmarkCase -> benchmarkCase.withPattern(pattern))
            .filter(caseFilter)
            .toList();
    List<Integer> counts = selectedRankCounts.isEmpty() ? rankCounts : selectedRankCounts;
    return counts.stream()
        .distinct()
        .flatMap(
            count -> cases.stream().map(benchmarkCase -> Trial.of(link, count, benchmarkCase)));
  }

  private ParameterMatrix addFilter(Predicate<BenchmarkCase> filter) {
    return copyWith(matrix -> matrix.caseFilter = caseFilter.and(filter));
  }

  private ParameterMatrix copyWith(Consumer<ParameterMatrix> change) {
    var matrix = new ParameterMatrix(collectives, options, selectedRankCounts);
    matrix.sizes = sizes;
    matrix.modes = modes;
    matrix.bufferKinds = bufferKinds;
    matrix.rankCounts = rankCounts;
    matrix.link = link;
    matrix.pattern = pattern;
    matrix.caseFilter = caseFilter;
    change.accept(matrix);
    return matrix;
  }
}
