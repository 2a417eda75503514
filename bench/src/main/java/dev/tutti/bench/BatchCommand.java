package dev.tutti.bench;

import static dev.tutti.bench.model.RatioTarget.requireAtMost;
import static dev.tutti.bench.model.RatioTarget.requireEach;
import static dev.tutti.bench.report.MarkdownTable.formatNumber;
import static dev.tutti.bench.report.MarkdownTable.formatRatio;

import dev.tutti.bench.LocalitySampler.CaseSamples;
import dev.tutti.bench.batch.BatchBenchmarkRank;
import dev.tutti.bench.model.BenchmarkSubject;
import dev.tutti.bench.model.HostNetwork;
import dev.tutti.bench.model.HostsSubject;
import dev.tutti.bench.model.LinkType;
import dev.tutti.bench.model.RatioTarget;
import dev.tutti.bench.model.SampleStatistics;
import dev.tutti.bench.report.MarkdownTable;
import dev.tutti.bench.report.MeansTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "batch",
    description = "Compares batches with the same calls on Open MPI, MPICH and Intel MPI.",
    sortOptions = false,
    footerHeading = "%nExamples:%n",
    footer = {"  bench/run batch", "  bench/run batch mixed -n 2 --hosts"})
final class BatchCommand implements Callable<Integer> {
  private static final String C_PROGRAM = "batchbench.c";
  private static final int MTU = 1500;
  private static final List<String> TUTTI_METHODS = List.of("future", "plan");
  private static final RatioTarget MPI_TARGET = requireEach(5);
  private static final RatioTarget ONE_CALL_TARGET = requireAtMost(3);

  private enum BatchWorkload {
    MIXED,
    TENSORS;

    /** Returns the name in a request. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Parameters(
      paramLabel = "CALLS",
      description =
          "mixed: 16 short calls. tensors: 160 allreduces from 64 B to 9 MiB. Default: both.")
  private List<BatchWorkload> workloads = List.of(BatchWorkload.values());

  @Option(names = "-n", split = ",", paramLabel = "N", description = "Rank counts. Default: 2,4.")
  private List<Integer> rankCounts = List.of(2, 4);

  @Option(
      names = "--hosts",
      description = "Divides the ranks between two hosts of tests/cluster/hosts. Needs root.")
  private boolean betweenHosts;

  @Option(
      names = "--seconds",
      paramLabel = "S",
      description = "The duration of each measurement. Default: ${DEFAULT-VALUE}.")
  private double seconds = 0.5;

  @Spec private @Nullable CommandSpec commandSpec;

  @Mixin private RunLimits limits = new RunLimits();

  private final MeansTable means = new MeansTable("Calls", "Ranks", "Ratio");
  private final MarkdownTable table =
      new MarkdownTable(
          List.of(
              "Calls",
              "Ranks",
              "Cores",
              "Run as",
              "Tutti",
              "Open MPI",
              "MPICH",
              "Intel MPI",
              "MPI ÷ Tutti",
              "One call",
              "Batch ÷ one call"));

  @Override
  public Integer call() {
    if (betweenHosts && rankCounts.stream().anyMatch(rankCount -> rankCount % 2 != 0)) {
      throw new ParameterException(
          Objects.requireNonNull(commandSpec).commandLine(),
          "--hosts needs even rank counts, but -n is " + rankCounts);
    }
    var jobs = new WarmJobPool(limits);
    try {
      for (int rankCount : rankCounts) {
        try (jobs) {
          LocalitySampler<JobRequest> sampler = LocalitySampler.create(jobs, seconds);
          for (BatchWorkload workload : workloads) {
            TUTTI_METHODS.forEach(method -> measureCase(sampler, workload, method, rankCount));
          }
        }
      }
    } finally {
      IO.print(table + "\n" + means);
    }
    return jobs.getExitCode();
  }

  private void measureCase(
      LocalitySampler<JobRequest> sampler, BatchWorkload workload, String method, int rankCount) {
    if (limits.isExpired()) {
      addRatios(workload, rankCount, Double.NaN, Double.NaN);
      return;
    }
    boolean isMixed = workload == BatchWorkload.MIXED;
    JobCommand tutti = createCommand(BenchmarkSubject.TUTTI, rankCount);
    var batch = new JobRequest(tutti, workload + " " + method);
    var single = new JobRequest(tutti, "single " + method);
    List<List<JobRequest>> requestsByPeer =
        BenchmarkSubject.MPI_LIBRARIES.stream()
            .map(peer -> listPeerRequests(peer, workload, method, rankCount))
            .toList();
    var requests = new ArrayList<>(isMixed ? List.of(batch, single) : List.of(batch));
    requestsByPeer.forEach(requests::addAll);
    CaseSamples<JobRequest> samples = sampler.sampleCase(requests);
    List<Double> peerMicros =
        requestsByPeer.stream()
            .map(peer -> SampleStatistics.findMin(peer.stream().map(samples::getValue).toList()))
            .toList();
    double batchMicros = samples.getValue(batch);
    double speedup = SampleStatistics.findMin(peerMicros) / batchMicros;
    double oneCallRatio = isMixed ? batchMicros / samples.getValue(single) : Double.NaN;
    var row = new ArrayList<>(List.of(workload.toString(), Integer.toString(rankCount)));
    row.addAll(List.of(samples.locality().toString(), method, formatNumber(batchMicros)));
    peerMicros.forEach(micros -> row.add(formatNumber(micros)));
    row.add(formatRatio(speedup));
    row.add(isMixed ? formatNumber(samples.getValue(single)) : "");
    row.add(formatRatio(oneCallRatio));
    table.addRow(row);
    addRatios(workload, rankCount, speedup, oneCallRatio);
  }

  private void addRatios(
      BatchWorkload workload, int rankCount, double speedup, double oneCallRatio) {
    boolean isMixed = workload == BatchWorkload.MIXED;
    String calls = workload.toString();
    String ranks = Integer.toString(rankCount);
    means.addRatio(
        List.of(calls, ranks, "MPI ÷ Tutti"), isMixed ? MPI_TARGET : RatioTarget.NONE, speedup);
    if (isMixed) {
      means.addRatio(List.of(calls, ranks, "Batch ÷ one call"), ONE_CALL_TARGET, oneCallRatio);
    }
  }

  /** A plan is compared with the fastest of its own methods and those of a future. */
  private List<JobRequest> listPeerRequests(
      BenchmarkSubject peer, BatchWorkload workload, String tuttiMethod, int rankCount) {
    var methods = new ArrayList<>(List.of("nonblocking"));
    if (workload == BatchWorkload.TENSORS) {
      methods.add("blocking");
    } else if (tuttiMethod.equals("plan") && peer != BenchmarkSubject.INTELMPI) {
      // Intel MPI's persistent gather, scatter and allgather give wrong results.
      methods.add("persistent");
    }
    JobCommand command = createCommand(peer, rankCount);
    return methods.stream()
        .map(method -> new JobRequest(command, workload + " " + method))
        .toList();
  }

  private JobCommand createCommand(BenchmarkSubject subject, int rankCount) {
    if (!betweenHosts) {
      return SubjectCommands.createLocalCommand(
          subject,
          LinkType.SHARED_MEMORY,
          rankCount,
          List.of(),
          BatchBenchmarkRank.class,
          C_PROGRAM);
    }
    return SubjectCommands.createHostsCommand(
        subject == BenchmarkSubject.TUTTI
            ? HostsSubject.TUTTI_ENCRYPTED
            : HostsSubject.valueOf(subject.name()),
        new HostNetwork(2, rankCount / 2, MTU, ""),
        BatchBenchmarkRank.class,
        C_PROGRAM);
  }
}
