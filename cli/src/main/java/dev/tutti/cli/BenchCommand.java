package dev.tutti.cli;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.tutti.cli.measure.BenchmarkJob;
import dev.tutti.cli.measure.BenchmarkOptions;
import dev.tutti.cli.measure.CollectiveArguments;
import dev.tutti.cli.measure.ProgressBars;
import dev.tutti.cli.measure.workload.BenchmarkCase;
import dev.tutti.cli.measure.workload.BenchmarkCase.BufferKind;
import dev.tutti.cli.measure.workload.BenchmarkCase.CallMode;
import dev.tutti.dsl.Collective;
import dev.tutti.select.ByteSize;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "bench",
    description = "Measures the latency of collectives on this host.",
    sortOptions = false,
    footerHeading = "%nExamples:%n",
    footer = {
      "  tutti bench",
      "  tutti bench allreduce bcast -n 4 -b 8,4K,1M --csv times.csv",
      "  tutti bench allreduce --using allreduce=ring --transport udp"
    })
final class BenchCommand implements Callable<Integer> {
  private static final int CSV_FORMAT_VERSION = 1;

  @Mixin private CollectiveArguments collectiveArguments = new CollectiveArguments();

  @Option(
      names = "-n",
      paramLabel = "N",
      description = "The number of ranks. Default: ${DEFAULT-VALUE}.")
  private int rankCount = 2;

  @Option(names = "--transport", description = "ipc, udp or network. Default: ${DEFAULT-VALUE}.")
  private String transport = "ipc";

  @Mixin private BenchmarkOptions benchmarkOptions = new BenchmarkOptions();

  @Option(names = "--using", paramLabel = "SPEC", description = "Forces an algorithm.")
  private @Nullable String spec;

  @Option(names = "--csv", paramLabel = "FILE", description = "Also writes the times to this file.")
  private @Nullable Path csvFile;

  @Override
  public Integer call() throws IOException {
    double seconds = benchmarkOptions.getSeconds();
    Map<Collective, List<BenchmarkCase>> cases = createCases();
    var options = new ArrayList<>(List.of("--transport", transport));
    if (spec != null) {
      options.addAll(List.of("--using", spec));
    }
    var rows =
        new StringBuilder("format,collective,bytes,mode,memory,ranks,transport,microseconds\n");
    // Fail early on an invalid path, but do not truncate: a failed run must keep the old file.
    if (csvFile != null) {
      Files.write(csvFile, new byte[0], StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }
    try (var job = new BenchmarkJob(BenchmarkJob.createCommand(rankCount, options))) {
      for (var group : cases.entrySet()) {
        Map<BenchmarkCase, Double> times = measureCases(job, group.getValue(), seconds);
        printTable(group.getKey(), times);
        times.forEach((benchmarkCase, time) -> rows.append(formatCsvRow(benchmarkCase, time)));
      }
    }
    if (csvFile != null) {
      Files.writeString(csvFile, rows);
    }
    return 0;
  }

  private Map<Collective, List<BenchmarkCase>> createCases() {
    return benchmarkOptions
        .createCases(
            collectiveArguments.getCollectives(BenchmarkOptions.DEFAULT_COLLECTIVES),
            BenchmarkOptions.DEFAULT_SIZES,
            List.of(CallMode.FUTURES, CallMode.PLANS),
            List.of(BufferKind.values()))
        .stream()
        .collect(groupingBy(BenchmarkCase::collective, LinkedHashMap::new, toList()));
  }

  private static Map<BenchmarkCase, Double> measureCases(
      BenchmarkJob job, List<BenchmarkCase> cases, double seconds) {
    var times = new LinkedHashMap<BenchmarkCase, Double>();
    try (var progress = ProgressBars.create("bench", cases.size())) {
      for (BenchmarkCase benchmarkCase : cases) {
        times.put(benchmarkCase, job.measureMicros(benchmarkCase, seconds));
        progress.step();
      }
    }
    return times;
  }

  private void printTable(Collective collective, Map<BenchmarkCase, Double> times) {
    var table =
        new StringBuilder(
            "# %s, %d ranks, %s: microseconds a call%n%10s"
                .formatted(collective, rankCount, transport, "size"));
    times.keySet().stream()
        .map(benchmarkCase ->
            "%20s"
                .formatted(benchmarkCase.mode() + "/" + benchmarkCase.memory())
                .toLowerCase(Locale.ROOT))
        .distinct()
        .forEach(table::append);
    long bytes = -1;
    for (var time : times.entrySet()) {
      if (time.getKey().bytes() != bytes) {
        bytes = time.getKey().bytes();
        table.append("%n%10s".formatted(ByteSize.format(bytes)));
      }
      table.append(String.format(Locale.ROOT, "%20.2f", time.getValue()));
    }
    IO.println(table.append('\n'));
  }

  private String formatCsvRow(BenchmarkCase benchmarkCase, double microseconds) {
    return String.format(
            Locale.ROOT,
            "%d,%s,%d,%s,%s,%d,%s,%.3f\n",
            CSV_FORMAT_VERSION,
            benchmarkCase.collective(),
            benchmarkCase.bytes(),
            benchmarkCase.mode(),
            benchmarkCase.memory(),
            rankCount,
            transport,
            microseconds)
        .toLowerCase(Locale.ROOT);
  }
}
