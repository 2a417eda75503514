package dev.tutti.bench;

import static dev.tutti.bench.model.RatioTarget.requireEach;

import dev.tutti.bench.LocalitySampler.CaseSamples;
import dev.tutti.bench.mesh.MeshBenchmarkRank;
import dev.tutti.bench.mesh.MeshDecomposition;
import dev.tutti.bench.mesh.SetupScalingBenchmark;
import dev.tutti.bench.model.BenchmarkSubject;
import dev.tutti.bench.model.LinkType;
import dev.tutti.bench.model.RatioTarget;
import dev.tutti.bench.model.SampleStatistics;
import dev.tutti.bench.report.MarkdownTable;
import dev.tutti.bench.report.MeansTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "mesh",
    description =
        "Compares halos, routes, messages and objects with Open MPI, MPICH and Intel MPI.",
    sortOptions = false,
    footerHeading = "%nExamples:%n",
    footer = {
      "  bench/run mesh --graph 4elt.graph",
      "  bench/run mesh route -n 2",
      "  bench/run mesh set-up"
    })
final class MeshCommand implements Callable<Integer> {
  private static final int[] CUBE_SIDES = {16, 64, 256};
  private static final int[] MESSAGE_BYTES = {8, 200, 1 << 10, 9_000, 64 << 10, 200_008, 1 << 20};

  /** A request in meshbench.c's format, and the group of cases with which it is summarized. */
  private record MeshCase(String title, String request, String group, RatioTarget target) {}

  @Parameters(
      arity = "0..1",
      paramLabel = "REGEX",
      description = "Selects the cases whose titles match.")
  private Pattern titleFilter = Pattern.compile("");

  @Option(
      names = "--graph",
      paramLabel = "FILE",
      description = "Adds a halo on this mesh, in METIS format.")
  private @Nullable Path graphFile;

  @Option(names = "-n", split = ",", paramLabel = "N", description = "Rank counts. Default: 2,4.")
  private List<Integer> rankCounts = List.of(2, 4);

  @Option(names = "--link", description = "${COMPLETION-CANDIDATES}. Default: ${DEFAULT-VALUE}.")
  private LinkType link = LinkType.SHARED_MEMORY;

  @Option(
      names = "--seconds",
      paramLabel = "S",
      description = "The duration of each measurement. Default: ${DEFAULT-VALUE}.")
  private double seconds = 1;

  @Mixin private RunLimits limits = new RunLimits();

  private final MarkdownTable table =
      new MarkdownTable(
          List.of("Case", "Ranks", "Cores", "Tutti", "Open MPI", "MPICH", "Intel MPI", "Ratio"));
  private final MeansTable means = new MeansTable("Group", "Ranks");

  @Override
  public Integer call() throws IOException {
    var jobs = new WarmJobPool(limits);
    boolean compared = false;
    try {
      for (int rankCount : rankCounts) {
        List<MeshCase> cases =
            createCases(rankCount).stream().filter(meshCase -> isSelected(meshCase.title)).toList();
        compared |= !cases.isEmpty();
        measureCases(jobs, cases, rankCount);
      }
    } finally {
      if (compared) {
        IO.println(table + "\n" + means);
      }
    }
    if (isSelected("set-up") && !limits.isExpired()) {
      IO.print(
          Checkout.runCommand(
              SubjectCommands.createTuttiMainCommand(
                  LinkType.SHARED_MEMORY, 2, List.of(), SetupScalingBenchmark.class)));
    }
    return jobs.getExitCode();
  }

  private boolean isSelected(String title) {
    return titleFilter.matcher(title).find();
  }

  private List<MeshCase> createCases(int rankCount) throws IOException {
    List<MeshCase> cases = new ArrayList<>();
    if (graphFile != null) {
      Path file = graphFile;
      addHaloCases(
          cases,
          file.getFileName().toString(),
          "Halo",
          1.5,
          rankCount,
          () -> MeshDecomposition.ofGraph(file, rankCount));
    }
    for (int side : CUBE_SIDES) {
      addHaloCases(
          cases,
          "cube of " + side,
          side == 16 ? "Small halo" : "Halo",
          side == 16 ? 2 : 1.5,
          rankCount,
          () -> MeshDecomposition.ofCube(side, rankCount));
    }
    cases.add(new MeshCase("route, 1,000 elements", "route 1000", "Small route", requireEach(2)));
    cases.add(
        new MeshCase("route, 1,000,000 elements", "route 1000000", "Large route", requireEach(1)));
    if (rankCount == 2) {
      addMessageCases(cases, "ping-pong", "Ping-pong", requireEach(1));
      for (String name : List.of("broadcast", "gather", "all-gather")) {
        addMessageCases(cases, name, "A `double[]` as an object", requireEach(0.8));
      }
    }
    return cases;
  }

  private static void addMessageCases(
      List<MeshCase> cases, String name, String group, RatioTarget target) {
    for (int bytes : MESSAGE_BYTES) {
      String title = String.format(Locale.ROOT, "%s, %,d B", name, bytes);
      cases.add(new MeshCase(title, name + " " + bytes, group, target));
    }
  }

  private interface DecompositionSupplier {
    MeshDecomposition decompose() throws IOException;
  }

  private void addHaloCases(
      List<MeshCase> cases,
      String name,
      String group,
      double targetRatio,
      int rankCount,
      DecompositionSupplier mesh)
      throws IOException {
    Path filePrefix =
        Files.createDirectories(Checkout.resolvePath("build/mesh"))
            .resolve(name + " on " + rankCount);
    var haloCases =
        new ArrayList<>(
            List.of(
                new MeshCase(
                    "halo, " + name + ", Irecv and Isend",
                    "nonblocking " + filePrefix,
                    group + ", Irecv and Isend",
                    requireEach(targetRatio))));
    if (rankCount > 2) {
      haloCases.add(
          new MeshCase(
              "halo, " + name + ", Sendrecv",
              "sendrecv " + filePrefix,
              "Halo, Sendrecv",
              requireEach(2)));
    }
    if (haloCases.stream().anyMatch(meshCase -> isSelected(meshCase.title))) {
      mesh.decompose().writeHaloFiles(filePrefix);
      cases.addAll(haloCases);
    }
  }

  private void measureCases(WarmJobPool jobs, List<MeshCase> cases, int rankCount) {
    try (jobs) {
      LocalitySampler<JobRequest> sampler = LocalitySampler.create(jobs, seconds);
      for (MeshCase meshCase : cases) {
        double ratio = limits.isExpired() ? Double.NaN : measureCase(sampler, meshCase, rankCount);
        means.addRatio(
            List.of(meshCase.group, Integer.toString(rankCount)), meshCase.target, ratio);
      }
    }
  }

  /** Adds a row to the table, and returns its ratio. */
  private double measureCase(
      LocalitySampler<JobRequest> sampler, MeshCase meshCase, int rankCount) {
    List<JobRequest> requests =
        Stream.concat(Stream.of(BenchmarkSubject.TUTTI), BenchmarkSubject.MPI_LIBRARIES.stream())
            .map(subject -> new JobRequest(createCommand(subject, rankCount), meshCase.request))
            .toList();
    CaseSamples<JobRequest> samples = sampler.sampleCase(requests);
    List<Double> micros = requests.stream().map(samples::getValue).toList();
    double ratio = SampleStatistics.findMin(micros.subList(1, micros.size())) / micros.getFirst();
    var row = new ArrayList<>(List.of(meshCase.title, Integer.toString(rankCount)));
    row.add(samples.locality().toString());
    micros.forEach(value -> row.add(MarkdownTable.formatNumber(value)));
    row.add(MarkdownTable.formatRatio(ratio));
    table.addRow(row);
    return ratio;
  }

  private JobCommand createCommand(BenchmarkSubject subject, int rankCount) {
    return SubjectCommands.createLocalCommand(
        subject, link, rankCount, List.of(), MeshBenchmarkRank.class, "meshbench.c");
  }
}
