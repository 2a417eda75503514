package dev.tutti.bench;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.tutti.bench.LocalitySampler.CaseSamples;
import dev.tutti.bench.model.ComparisonCase;
import dev.tutti.bench.model.CoreLocality;
import dev.tutti.bench.model.ParameterMatrix;
import dev.tutti.bench.model.PerformanceTarget;
import dev.tutti.bench.model.SampleStore;
import dev.tutti.bench.model.Trial;
import dev.tutti.bench.report.BenchmarkReport;
import dev.tutti.cli.measure.BenchmarkOptions;
import dev.tutti.cli.measure.CollectiveOption;
import dev.tutti.cli.measure.ProgressBars;
import dev.tutti.cli.measure.workload.BenchmarkCase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.Callable;
import me.tongfei.progressbar.ProgressBar;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "compare",
    description = "Compares Tutti with other libraries, and reports which targets it meets.",
    subcommands = {HostsCommand.class, ShapedCommand.class},
    sortOptions = false,
    footerHeading = "%nExamples:%n",
    footer = {
      "  bench/run compare",
      "  bench/run compare headline -b 8",
      "  bench/run compare grid-arrays grid-allocated -c bcast -b 64K,1M -m futures",
      "  bench/run compare crowded -n 4 -c allreduce --run=--using=allreduce=ring"
    })
final class CompareCommand implements Callable<Integer> {
  /** Groups comparisons that share trials, so that their samples are close in time. */
  private static final Comparator<ComparisonCase> MEASUREMENT_ORDER =
      Comparator.comparing(
          (ComparisonCase comparison) -> comparison.tutti().benchmarkCase(),
          Comparator.comparing(BenchmarkCase::collective)
              .thenComparingLong(BenchmarkCase::bytes)
              .thenComparing(BenchmarkCase::pattern)
              .thenComparing(BenchmarkCase::mode));

  @Parameters(paramLabel = "TARGET", description = "All, or any of: ${COMPLETION-CANDIDATES}.")
  private List<PerformanceTarget> targets = new ArrayList<>();

  @Mixin private CollectiveOption collectiveOption = new CollectiveOption();

  @Mixin private BenchmarkOptions benchmarkOptions = new BenchmarkOptions();

  @Option(names = "-n", split = ",", paramLabel = "N", description = "Rank counts.")
  private List<Integer> rankCounts = new ArrayList<>();

  @Option(
      names = "--repeat",
      paramLabel = "N",
      description = "Reports the median of N separate jobs.")
  private int repeatCount = 1;

  @Option(
      names = "--run",
      paramLabel = "OPTION",
      description = "Passes this option to `tutti run`.")
  private List<String> runOptions = new ArrayList<>();

  @Option(names = "--csv", paramLabel = "FILE", description = "Default: ${DEFAULT-VALUE}.")
  private Path csvFile = Checkout.resolvePath("build/comparison.csv");

  @Mixin private RunLimits limits = new RunLimits();

  private final SampleStore samples = new SampleStore();

  @Override
  public Integer call() throws IOException {
    var matrix =
        new ParameterMatrix(
            collectiveOption.getCollectives(BenchmarkOptions.DEFAULT_COLLECTIVES),
            benchmarkOptions,
            rankCounts);
    List<PerformanceTarget> selectedTargets =
        targets.isEmpty() ? List.of(PerformanceTarget.values()) : targets;
    List<ComparisonCase> comparisons =
        selectedTargets.stream()
            .flatMap(target -> target.createComparisons(matrix).stream())
            .filter(comparison ->
                comparison.references().stream()
                    .map(Trial::subject)
                    .allMatch(SubjectCommands::isAvailable))
            .distinct()
            .toList();
    if (comparisons.isEmpty()) {
      System.err.println("bench/run: no case of " + selectedTargets + " matches these options");
      return 2;
    }
    var comparisonsByJob =
        comparisons.stream()
            .collect(
                groupingBy(
                    comparison ->
                        List.of(comparison.tutti().link(), comparison.tutti().rankCount()),
                    LinkedHashMap::new,
                    toList()));
    var jobs = new WarmJobPool(limits);
    try (ProgressBar progress =
        ProgressBars.create("compare", (long) repeatCount * comparisons.size())) {
      for (int i = 0; i < repeatCount; i++) {
        for (List<ComparisonCase> group : comparisonsByJob.values()) {
          measureGroup(jobs, group, progress);
        }
      }
    } finally {
      var report = new BenchmarkReport(samples, matrix, selectedTargets);
      IO.print(report.formatCases() + report.createTargetTable());
    }
    return jobs.getExitCode();
  }

  /** Measures comparisons that use the same jobs, and saves the samples in any event. */
  private void measureGroup(WarmJobPool jobs, List<ComparisonCase> group, ProgressBar progress)
      throws IOException {
    var runner = new TrialRunner(jobs, limits, runOptions, benchmarkOptions.getSeconds());
    var warmSampler = new LocalitySampler<>(runner::measureTrial, LocalitySampler::probeLocality);
    var coldSampler = new LocalitySampler<>(runner::measureTrial, () -> CoreLocality.ANY);
    var groupSamples = new SampleStore();
    try (jobs) {
      for (ComparisonCase comparison : group.stream().sorted(MEASUREMENT_ORDER).toList()) {
        if (limits.isExpired()) {
          return;
        }
        List<Trial> trials = comparison.getTrials();
        CaseSamples<Trial> measured =
            (comparison.tutti().isWarm() ? warmSampler : coldSampler).sampleCase(trials);
        trials.stream()
            .filter(trial -> !groupSamples.hasSample(trial, measured.locality()))
            .forEach(trial ->
                groupSamples.addSample(trial, measured.locality(), measured.getValue(trial)));
        progress.step();
      }
    } finally {
      samples.addAll(groupSamples);
      samples.writeCsv(csvFile);
    }
  }
}
