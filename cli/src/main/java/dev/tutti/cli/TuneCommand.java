package dev.tutti.cli;

import dev.tutti.cli.measure.BenchmarkJob;
import dev.tutti.cli.measure.CollectiveArguments;
import dev.tutti.cli.measure.LogGPCalibration;
import dev.tutti.cli.measure.ProgressBars;
import dev.tutti.cli.measure.workload.BenchmarkCase;
import dev.tutti.cli.measure.workload.BenchmarkCase.BufferKind;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Placement;
import dev.tutti.select.ByteSize;
import dev.tutti.select.SelectionTable;
import dev.tutti.select.Tuner;
import dev.tutti.simulate.Simulator;
import dev.tutti.verify.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "tune",
    description = "Measures the algorithms on this host, and writes a selection table for --table.",
    sortOptions = false,
    footerHeading = "%nExamples:%n",
    footer = {
      "  tutti tune -o host.table",
      "  tutti tune allreduce bcast -n 4,8 --udp -o udp.table",
      "  tutti tune -n 64,256 --simulate --udp --loggp L=1500,G=0.08 -o cluster.table"
    })
final class TuneCommand implements Callable<Integer> {
  private static final int CORE_COUNT = Runtime.getRuntime().availableProcessors();
  private static final int MAX_RANK_COUNT = 1024;

  private static final long MAX_SIZE_BYTES = 1L << 30;

  /** Measurements skip sizes at which an all-to-all would need more memory over all ranks. */
  private static final long MAX_ALLTOALL_BYTES = 256 << 20;

  /** Below this size, arrays and allocated spans perform alike, so only arrays are measured. */
  private static final long MIN_SINGLE_COPY_BYTES = 16 << 10;

  @Mixin CollectiveArguments collectiveArguments = new CollectiveArguments();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Default: standard output.")
  @Nullable Path output;

  @Option(
      names = {"-n", "-np"},
      split = ",",
      paramLabel = "N",
      description =
          "Rank counts. The rules for N apply to the counts above N/2. Default: the number of cores.")
  List<Integer> rankCounts = List.of(Math.max(2, CORE_COUNT));

  @Option(
      names = {"-b", "--bytes"},
      split = ",",
      paramLabel = "B",
      description = "Sizes of the vector or block. Default: 8,512,4K,16K,64K,256K,1M,16M.")
  List<String> sizes = List.of("8", "512", "4K", "16K", "64K", "256K", "1M", "16M");

  @Option(names = "--udp", description = "Tunes for the network instead of shared memory.")
  boolean udp;

  @Option(
      names = "--seconds",
      paramLabel = "S",
      description = "The duration of each measurement. Default: 0.02.")
  double seconds = 0.02;

  @Option(names = "--simulate", description = "Predicts times under LogGP instead of measuring.")
  boolean simulate;

  @Mixin LogGPOptions logGPOptions = new LogGPOptions();

  @Spec
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  CommandSpec commandSpec;

  @Override
  public Integer call() throws IOException {
    List<Collective> collectives =
        collectiveArguments.getCollectives(
            Arrays.stream(Collective.values()).filter(Collective::dense).toList());
    List<Integer> sortedRankCounts = rankCounts.stream().sorted().distinct().toList();
    validateOptions(sortedRankCounts);
    var table =
        new StringBuilder(
            SelectionTable.HEADER + "\n# Written by tutti tune. Times are in microseconds, ");
    table
        .append(
            simulate
                ? "simulated with " + logGPOptions.getParameters()
                : "measured on " + CORE_COUNT + " cores")
        .append(".\n");
    try (var progress =
        ProgressBars.create("tune", (long) sortedRankCounts.size() * collectives.size())) {
      int previousRankCount = 0;
      for (int rankCount : sortedRankCounts) {
        try (BenchmarkJob job =
            simulate ? null : BenchmarkJob.startTutti(rankCount, udp ? "network" : "ipc")) {
          var placement =
              Placement.oneHost(rankCount)
                  .withUdp(udp)
                  .withCrowded(!simulate && rankCount > CORE_COUNT);
          int minRankCount = Math.max(previousRankCount, rankCount / 2) + 1;
          var tuner =
              new Tuner(
                  placement,
                  minRankCount,
                  getSizes(rankCount),
                  job == null ? this::predictMicros : new BenchmarkJobTimer(job));
          for (Collective collective : collectives) {
            progress.setExtraMessage(collective + " on " + rankCount);
            table.append(tuner.tune(collective));
            progress.step();
          }
        }
        previousRankCount = rankCount;
      }
    }
    if (output == null) {
      commandSpec.commandLine().getOut().append(table).flush();
    } else {
      Files.writeString(output, table);
    }
    return 0;
  }

  /** Runs first, because the measurements take minutes. */
  private void validateOptions(List<Integer> sortedRankCounts) {
    if (sortedRankCounts.getFirst() < 2 || sortedRankCounts.getLast() > MAX_RANK_COUNT) {
      throw new IllegalArgumentException(
          "-n must be from 2 to " + MAX_RANK_COUNT + ", but is " + rankCounts);
    }
    if (!(seconds > 0 && seconds <= 60)) {
      throw new IllegalArgumentException(
          "--seconds must be above 0 and at most 60, but is " + seconds);
    }
    if (logGPOptions.overrides != null && !simulate) {
      throw new IllegalArgumentException("--loggp needs --simulate");
    }
    if (sizes.stream().anyMatch(size -> ByteSize.parse(size) % Double.BYTES != 0)) {
      throw new IllegalArgumentException(
          "--bytes takes multiples of 8, the size of a double, but is " + sizes);
    }
    if (sizes.stream().anyMatch(size -> ByteSize.parse(size) > MAX_SIZE_BYTES)) {
      throw new IllegalArgumentException(
          "the limit of --bytes is " + ByteSize.format(MAX_SIZE_BYTES));
    }
    if (getSizes(sortedRankCounts.getLast()).isEmpty()) {
      throw new IllegalArgumentException(
          "every size is too large for " + sortedRankCounts.getLast() + " ranks");
    }
    if (output == null) {
      return;
    }
    Path file = output.toAbsolutePath();
    if (Files.isDirectory(file)
        || !Files.isWritable(Files.exists(file) ? file : file.resolveSibling("."))) {
      throw new IllegalArgumentException("cannot write " + output);
    }
  }

  private List<Long> getSizes(int rankCount) {
    return sizes.stream()
        .map(ByteSize::parse)
        .filter(size -> simulate || size <= MAX_ALLTOALL_BYTES / rankCount / rankCount)
        .sorted()
        .distinct()
        .toList();
  }

  private double predictMicros(Scenario scenario) {
    return Simulator.simulate(scenario.ensemble(), logGPOptions.getParameters()).totalNs() / 1e3;
  }

  private final class BenchmarkJobTimer implements Tuner.ScenarioTimer {
    private final BenchmarkJob job;

    BenchmarkJobTimer(BenchmarkJob job) {
      this.job = job;
    }

    /** Returns the geometric mean over both kinds of memory, since ranks may pass either. */
    @Override
    public double measureMicros(Scenario scenario) {
      BenchmarkCase benchmarkCase = LogGPCalibration.createCase(scenario);
      double arrayMicros = job.measureMicros(benchmarkCase, seconds);
      return udp || benchmarkCase.bytes() < MIN_SINGLE_COPY_BYTES
          ? arrayMicros
          : Math.sqrt(
              arrayMicros
                  * job.measureMicros(benchmarkCase.withMemory(BufferKind.ALLOCATED), seconds));
    }

    @Override
    public int getMaxRounds() {
      return 3;
    }
  }
}
