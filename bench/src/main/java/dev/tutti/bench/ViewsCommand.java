package dev.tutti.bench;

import static dev.tutti.bench.model.RatioTarget.requireEach;
import static dev.tutti.bench.report.MarkdownTable.formatNumber;
import static dev.tutti.bench.report.MarkdownTable.formatRatio;
import static java.util.Comparator.comparingDouble;

import dev.tutti.bench.LocalitySampler.CaseSamples;
import dev.tutti.bench.model.BenchmarkSubject;
import dev.tutti.bench.model.LinkType;
import dev.tutti.bench.model.RatioTarget;
import dev.tutti.bench.report.MarkdownTable;
import dev.tutti.bench.report.MeansTable;
import dev.tutti.bench.views.ViewBenchmarkRank;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "views",
    description = "Compares non-contiguous spans with packing by hand in Java, and with C on MPI.",
    sortOptions = false,
    footerHeading = "%nExamples:%n",
    footer = {"  bench/run views", "  bench/run views 'column|faces' -n 2 --link network"})
final class ViewsCommand implements Callable<Integer> {
  private static final List<String> VARIANTS = List.of("described", "packed");

  /** Cases that have the same target ratios to Java and to MPI. */
  private record ViewGroup(String name, RatioTarget javaTarget, RatioTarget mpiTarget) {}

  /** A request of viewbench.c without its variant. */
  private record ViewCase(String request, List<String> mpiVariants, ViewGroup group) {}

  private static final ViewGroup STRIDED =
      new ViewGroup("Strided views", requireEach(1), requireEach(2));
  private static final ViewGroup MANY_ARRAYS =
      new ViewGroup("Many arrays", requireEach(1.3), requireEach(1.5));

  private static final List<ViewCase> CASES =
      List.of(
          new ViewCase("transposition 64", VARIANTS, STRIDED),
          new ViewCase("transposition 256", VARIANTS, STRIDED),
          new ViewCase("column 1000", VARIANTS, STRIDED),
          new ViewCase("faces 64", VARIANTS, STRIDED),
          new ViewCase("rows 16384", VARIANTS, MANY_ARRAYS),
          new ViewCase("tensors 160", List.of("described", "packed", "separate"), MANY_ARRAYS));

  @Parameters(arity = "0..1", paramLabel = "REGEX", description = "Selects the cases that match.")
  private Pattern caseFilter = Pattern.compile("");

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

  private final MeansTable means = new MeansTable("Group", "Ranks", "Against");
  private final MarkdownTable table =
      new MarkdownTable(
          List.of(
              "Case",
              "Ranks",
              "Cores",
              "Views",
              "Java, packed",
              "Fastest MPI",
              "Ratio to Java",
              "Ratio to MPI"));

  @Override
  public Integer call() {
    var jobs = new WarmJobPool(limits);
    try {
      for (int rankCount : rankCounts) {
        try (jobs) {
          LocalitySampler<JobRequest> sampler = LocalitySampler.create(jobs, seconds);
          CASES.stream()
              .filter(viewCase -> caseFilter.matcher(viewCase.request).find())
              .forEach(viewCase -> measureCase(sampler, viewCase, rankCount));
        }
      }
    } finally {
      IO.print(table + "\n" + means);
    }
    return jobs.getExitCode();
  }

  private void measureCase(LocalitySampler<JobRequest> sampler, ViewCase viewCase, int rankCount) {
    if (limits.isExpired()) {
      addRatios(viewCase.group, rankCount, Double.NaN, Double.NaN);
      return;
    }
    JobRequest views = createRequest(BenchmarkSubject.TUTTI, "described", viewCase, rankCount);
    JobRequest packed = createRequest(BenchmarkSubject.TUTTI, "packed", viewCase, rankCount);
    Map<JobRequest, String> mpiLabels = new LinkedHashMap<>();
    for (BenchmarkSubject library : BenchmarkSubject.MPI_LIBRARIES) {
      for (String variant : viewCase.mpiVariants) {
        mpiLabels.put(
            createRequest(library, variant, viewCase, rankCount), library.title + ", " + variant);
      }
    }
    CaseSamples<JobRequest> samples =
        sampler.sampleCase(
            Stream.concat(Stream.of(views, packed), mpiLabels.keySet().stream()).toList());
    // NaN compares above every time.
    JobRequest fastest = Collections.min(mpiLabels.keySet(), comparingDouble(samples::getValue));
    var fastestLabel = new StringJoiner("; ", " (", ")").add(mpiLabels.get(fastest));
    mpiLabels.forEach((request, label) -> {
      if (Double.isNaN(samples.getValue(request))) {
        fastestLabel.add(label + " failed");
      }
    });
    double javaRatio = samples.getValue(packed) / samples.getValue(views);
    double mpiRatio = samples.getValue(fastest) / samples.getValue(views);
    table.addRow(
        List.of(
            viewCase.request,
            Integer.toString(rankCount),
            samples.locality().toString(),
            formatNumber(samples.getValue(views)),
            formatNumber(samples.getValue(packed)),
            formatNumber(samples.getValue(fastest)) + fastestLabel,
            formatRatio(javaRatio),
            formatRatio(mpiRatio)));
    addRatios(viewCase.group, rankCount, javaRatio, mpiRatio);
  }

  private void addRatios(ViewGroup group, int rankCount, double javaRatio, double mpiRatio) {
    String ranks = Integer.toString(rankCount);
    means.addRatio(List.of(group.name, ranks, "Java, packed"), group.javaTarget, javaRatio);
    means.addRatio(List.of(group.name, ranks, "Fastest MPI"), group.mpiTarget, mpiRatio);
  }

  private JobRequest createRequest(
      BenchmarkSubject subject, String variant, ViewCase viewCase, int rankCount) {
    return new JobRequest(
        SubjectCommands.createLocalCommand(
            subject, link, rankCount, List.of(), ViewBenchmarkRank.class, "viewbench.c"),
        variant + " " + viewCase.request);
  }
}
