package dev.tutti.bench;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.tutti.bench.model.HostNetwork;
import dev.tutti.bench.model.HostsResult;
import dev.tutti.bench.model.HostsSubject;
import dev.tutti.bench.report.HostsReport;
import dev.tutti.cli.measure.BenchmarkOptions;
import dev.tutti.cli.measure.CollectiveOption;
import dev.tutti.cli.measure.ProgressBars;
import dev.tutti.cli.measure.workload.BenchmarkCase;
import dev.tutti.cli.measure.workload.BenchmarkCase.BufferKind;
import dev.tutti.cli.measure.workload.BenchmarkCase.CallMode;
import dev.tutti.dsl.Collective;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import me.tongfei.progressbar.ProgressBar;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "hosts",
    description = "Compares the libraries between namespace hosts. Needs root.",
    sortOptions = false,
    footerHeading = "%nExample:%n",
    footer = "  bench/run compare hosts --layout 2x1 --mtu 1500 -c allreduce -b 8,1M")
final class HostsCommand implements Callable<Integer> {
  private static final List<Collective> COLLECTIVES =
      List.of(
          Collective.ALLREDUCE,
          Collective.BCAST,
          Collective.ALLGATHER,
          Collective.ALLTOALL,
          Collective.REDUCE_SCATTER);
  private static final List<Long> SIZES =
      List.of(8L, 1000L, 64L << 10, 300_008L, 1L << 20, 16L << 20);

  @Mixin private CollectiveOption collectiveOption = new CollectiveOption();

  @Mixin private BenchmarkOptions benchmarkOptions = new BenchmarkOptions();

  @Option(
      names = "--layout",
      split = ",",
      paramLabel = "HxN",
      description = "Hosts, and ranks on each. Default: ${DEFAULT-VALUE}.")
  private List<String> layouts = List.of("2x1", "3x2");

  @Option(names = "--mtu", split = ",", description = "Default: ${DEFAULT-VALUE}.")
  private List<Integer> mtus = List.of(1500, 9000);

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description = "Reports the median of N alternating rounds. Default: ${DEFAULT-VALUE}.")
  private int roundCount = 5;

  @Mixin private RunLimits limits = new RunLimits();

  private final List<HostsResult> results = new ArrayList<>();
  private final List<HostsResult> skipped = new ArrayList<>();

  @Override
  public Integer call() {
    if (roundCount < 1) {
      throw new IllegalArgumentException("--rounds must be at least 1, but is " + roundCount);
    }
    // The cases of a group differ only in their memory, of which MPI has one kind.
    Collection<List<BenchmarkCase>> groups =
        benchmarkOptions
            .createCases(
                collectiveOption.getCollectives(COLLECTIVES),
                SIZES,
                List.of(CallMode.FUTURES),
                List.of(BufferKind.values()))
            .stream()
            .collect(
                groupingBy(
                    call -> call.withMemory(BufferKind.ARRAYS), LinkedHashMap::new, toList()))
            .values();
    List<HostNetwork> networks =
        layouts.stream()
            .flatMap(layout -> mtus.stream().map(mtu -> HostNetwork.parse(layout, mtu)))
            .toList();
    double aesNanosPerByte =
        Double.parseDouble(Checkout.runCommand(SubjectCommands.createAesGcmCommand()));
    var jobs = new WarmJobPool(limits);
    try (ProgressBar progress =
        ProgressBars.create("hosts", (long) networks.size() * groups.size())) {
      for (HostNetwork network : networks) {
        try (jobs) {
          for (List<BenchmarkCase> group : groups) {
            if (limits.isExpired()) {
              group.forEach(call -> skipped.add(HostsResult.createSkipped(network, call)));
            } else {
              results.addAll(measureRounds(jobs, network, group, aesNanosPerByte));
            }
            progress.step();
          }
        }
      }
    } finally {
      var report = new HostsReport(results);
      IO.print(report.createCaseTable() + "\n" + report.createTargetTable(skipped));
    }
    return jobs.getExitCode();
  }

  /** A median excludes a round that a compilation or a change of core locality has disturbed. */
  private List<HostsResult> measureRounds(
      WarmJobPool jobs, HostNetwork network, List<BenchmarkCase> group, double aesNanosPerByte) {
    return IntStream.range(0, roundCount)
        .boxed()
        .flatMap(_ -> measureGroup(jobs, network, group, aesNanosPerByte).stream())
        .collect(groupingBy(HostsResult::benchmarkCase, LinkedHashMap::new, toList()))
        .values()
        .stream()
        .map(HostsResult::computeMedian)
        .toList();
  }

  private List<HostsResult> measureGroup(
      WarmJobPool jobs, HostNetwork network, List<BenchmarkCase> group, double aesNanosPerByte) {
    int coreCount = Math.min(network.getRankCount(), Runtime.getRuntime().availableProcessors());
    Map<HostsSubject, Double> micros = new EnumMap<>(HostsSubject.class);
    List<HostsResult> groupResults = new ArrayList<>();
    for (BenchmarkCase call : group) {
      for (HostsSubject subject : HostsSubject.values()) {
        if (subject.isTutti() || !micros.containsKey(subject)) {
          var request =
              new JobRequest(SubjectCommands.createHostsCommand(subject, network), call.toString());
          micros.put(subject, jobs.measureMicros(request, benchmarkOptions.getSeconds()));
        }
      }
      double aesMicros = aesNanosPerByte * network.countMinCrossingBytes(call) / coreCount / 1e3;
      groupResults.add(new HostsResult(network, call, Map.copyOf(micros), aesMicros));
    }
    return groupResults;
  }
}
