package dev.tutti.cli.measure;

import dev.tutti.cli.measure.workload.BenchmarkCase;
import dev.tutti.cli.measure.workload.BenchmarkCase.BufferKind;
import dev.tutti.cli.measure.workload.BenchmarkCase.CallMode;
import dev.tutti.dsl.Collective;
import dev.tutti.select.ByteSize;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import picocli.CommandLine.Option;

/** The options that select the benchmark cases of given collectives. */
public final class BenchmarkOptions {
  /** The collectives of the grid in docs/performance.md. */
  public static final List<Collective> DEFAULT_COLLECTIVES =
      List.of(
          Collective.BARRIER,
          Collective.BCAST,
          Collective.REDUCE,
          Collective.ALLREDUCE,
          Collective.SCAN,
          Collective.GATHER,
          Collective.SCATTER,
          Collective.ALLGATHER,
          Collective.ALLTOALL,
          Collective.ALLTOALLV,
          Collective.REDUCE_SCATTER);

  public static final List<Long> DEFAULT_SIZES =
      List.of(8L, 1L << 10, 64L << 10, 1L << 20, 16L << 20);

  private static final long MAX_SIZE_BYTES = 1L << 30;
  private static final double MAX_SECONDS = 600;

  @Option(
      names = {"-b", "--bytes"},
      split = ",",
      paramLabel = "SIZE",
      description = "Sizes of the vector, or of one rank's block. Default: 8,1K,64K,1M,16M.")
  private List<String> sizes = new ArrayList<>();

  @Option(
      names = {"-m", "--modes"},
      split = ",",
      paramLabel = "MODE",
      description = "futures, plans or both.")
  private List<CallMode> modes = new ArrayList<>();

  @Option(
      names = "--memory",
      split = ",",
      paramLabel = "KIND",
      description = "arrays, allocated or both.")
  private List<BufferKind> bufferKinds = new ArrayList<>();

  @Option(
      names = "--seconds",
      paramLabel = "S",
      description =
          "The measurement time of each case, after its warm-up. Default: ${DEFAULT-VALUE}.")
  private double seconds = 0.05;

  /** Returns all combinations of the selected values. The defaults replace absent options. */
  public List<BenchmarkCase> createCases(
      List<Collective> collectives,
      List<Long> defaultSizes,
      List<CallMode> defaultModes,
      List<BufferKind> defaultBufferKinds) {
    List<Long> byteCounts = sizes.stream().map(BenchmarkOptions::parseSize).toList();
    if (modes.contains(CallMode.BLOCKING)) {
      throw new IllegalArgumentException("--modes takes futures and plans, not blocking");
    }
    var cases = new LinkedHashSet<BenchmarkCase>();
    for (Collective collective : collectives) {
      for (long bytes : selectOrDefault(byteCounts, defaultSizes)) {
        for (CallMode mode : selectOrDefault(modes, defaultModes)) {
          for (BufferKind kind : selectOrDefault(bufferKinds, defaultBufferKinds)) {
            cases.add(BenchmarkCase.of(collective, bytes).withMode(mode).withMemory(kind));
          }
        }
      }
    }
    return List.copyOf(cases);
  }

  public double getSeconds() {
    if (!(seconds > 0 && seconds <= MAX_SECONDS)) {
      throw new IllegalArgumentException(
          "--seconds must be above 0 and at most " + MAX_SECONDS + ", but is " + seconds);
    }
    return seconds;
  }

  private static long parseSize(String text) {
    long bytes = ByteSize.parse(text);
    if (bytes % Double.BYTES != 0 || bytes > MAX_SIZE_BYTES) {
      throw new IllegalArgumentException(
          "--bytes takes a multiple of 8, up to %s, not %s"
              .formatted(ByteSize.format(MAX_SIZE_BYTES), text));
    }
    return bytes;
  }

  private static <T> List<T> selectOrDefault(List<T> selected, List<T> defaults) {
    return selected.isEmpty() ? defaults : selected;
  }
}
