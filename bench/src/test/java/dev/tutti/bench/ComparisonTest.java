package dev.tutti.bench;

import static dev.tutti.bench.model.BenchmarkSubject.INTELMPI;
import static dev.tutti.bench.model.BenchmarkSubject.MPICH;
import static dev.tutti.bench.model.BenchmarkSubject.OPENMPI;
import static dev.tutti.bench.model.CoreLocality.FAR;
import static dev.tutti.bench.model.CoreLocality.MIXED;
import static dev.tutti.bench.model.CoreLocality.NEAR;
import static dev.tutti.bench.model.RatioTarget.requireEach;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.tutti.bench.LocalitySampler.CaseSamples;
import dev.tutti.bench.model.BenchmarkSubject;
import dev.tutti.bench.model.ComparisonCase;
import dev.tutti.bench.model.ComparisonResult;
import dev.tutti.bench.model.ParameterMatrix;
import dev.tutti.bench.model.PerformanceTarget;
import dev.tutti.bench.model.SampleStore;
import dev.tutti.bench.model.Trial;
import dev.tutti.bench.report.BenchmarkReport;
import dev.tutti.bench.report.MeansTable;
import dev.tutti.cli.measure.BenchmarkOptions;
import dev.tutti.dsl.Collective;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class ComparisonTest {
  private static final ParameterMatrix MATRIX = new ParameterMatrix();
  private static final ComparisonCase COMPARISON =
      PerformanceTarget.HEADLINE.createComparisons(MATRIX).getFirst();

  private final SampleStore samples = new SampleStore();

  @Test
  void caseUsesOnlySamplesOfOneCoreLocality() {
    var probes = List.of(NEAR, NEAR, FAR, FAR, FAR, FAR).iterator();
    var values = List.of(1.0, 99.0, 2.0, 8.0, 6.0).iterator();
    var sampler = new LocalitySampler<String>(_ -> values.next(), probes::next);
    assertThat(sampler.sampleCase(List.of("a", "b", "c")))
        .isEqualTo(new CaseSamples<>(FAR, Map.of("a", 2.0, "b", 8.0, "c", 6.0)));
    assertThat(sampler.sampleCase(List.of("c")).getValue("c")).isEqualTo(6);
  }

  @Test
  void unstableCoreLocalityGivesAMixedResultAfterBoundedAttempts() {
    var probes = Stream.iterate(NEAR, locality -> locality == NEAR ? FAR : NEAR).iterator();
    var sampleCount = new AtomicInteger();
    var sampler = new LocalitySampler<String>(_ -> sampleCount.incrementAndGet(), probes::next);
    double attemptCount = 2 * LocalitySampler.MAX_ATTEMPTS_PER_TRIAL;
    assertThat(sampler.sampleCase(List.of("a", "b")))
        .isEqualTo(new CaseSamples<>(MIXED, Map.of("a", attemptCount, "b", attemptCount + 1)));
  }

  @Test
  void mixedResultIsUsedOnlyIfThereIsNoOther() {
    COMPARISON.getTrials().forEach(trial -> samples.addSample(trial, MIXED, 1));
    assertThat(samples.getResults(COMPARISON))
        .extracting(ComparisonResult::locality)
        .containsExactly(MIXED);
    COMPARISON.getTrials().forEach(trial -> samples.addSample(trial, FAR, 1));
    assertThat(samples.getResults(COMPARISON))
        .extracting(ComparisonResult::locality)
        .containsExactly(FAR);
  }

  @Test
  void everyComparisonWithMpiHasThreePeersExceptIntelsIncorrectPlans() {
    for (PerformanceTarget target : PerformanceTarget.values()) {
      for (ComparisonCase comparison : target.createComparisons(MATRIX)) {
        List<BenchmarkSubject> peers =
            comparison.references().stream().map(Trial::subject).toList();
        if (peers.contains(OPENMPI)) {
          String call = comparison.references().getFirst().benchmarkCase().toString();
          assertThat(peers)
              .as(call)
              .isEqualTo(
                  call.matches("steady (gather|scatter|allgather) plans .*")
                      ? List.of(OPENMPI, MPICH)
                      : List.of(OPENMPI, MPICH, INTELMPI));
        }
      }
    }
  }

  @Test
  void failedPeerIsReportedAndLeftOutOfTheRatio(@TempDir Path directory) throws IOException {
    var measured = new SampleStore();
    var values = List.of(2.0, 8.0, Double.NaN, 6.0).iterator();
    COMPARISON.getTrials().forEach(trial -> measured.addSample(trial, NEAR, values.next()));
    measured.writeCsv(directory.resolve("measured.csv"));
    samples.addAll(SampleStore.readCsv(directory.resolve("measured.csv")));
    assertThat(formatTargetTable(PerformanceTarget.HEADLINE))
        .contains("1 of 3, 1 with a failed peer", "(2 against 6)", "| incomplete");
    assertThat(
            new BenchmarkReport(samples, MATRIX, List.of(PerformanceTarget.HEADLINE)).formatCases())
        .contains("Open MPI 8, MPICH failed, Intel MPI 6");
  }

  @Test
  void caseInWhichTuttiFailedHasNoRatio() {
    samples.addSample(COMPARISON.tutti(), NEAR, Double.NaN);
    addSamples(samples, PerformanceTarget.HEADLINE, 3);
    assertThat(formatTargetTable(PerformanceTarget.HEADLINE)).contains("2 of 3", "| incomplete");
  }

  @Test
  void meansTableSummarizesEachGroup() {
    var means = new MeansTable("Group");
    Stream.of(1.0, 9.0).forEach(ratio -> means.addRatio(List.of("a"), requireEach(2), ratio));
    Stream.of(4.0, Double.NaN)
        .forEach(ratio -> means.addRatio(List.of("b"), requireEach(2), ratio));
    assertThat(means.toString().replaceAll(" +", " "))
        .containsPattern("a . 2 of 2 . 3(.00)?× . 1× . 9× . each 2× . missed")
        .containsPattern("b . 1 of 2 . 4(.00)?× . 4× . 4× . each 2× . incomplete");
  }

  @Test
  void oneSlowCaseMissesATargetWhoseMeanIsMet() {
    addSamples(samples, PerformanceTarget.GRID_ARRAYS, 3);
    assertThat(formatTargetTable(PerformanceTarget.GRID_ARRAYS))
        .contains("202 of 202", "3×", "| met");
    samples.addSample(
        PerformanceTarget.GRID_ARRAYS.createComparisons(MATRIX).getLast().tutti(), NEAR, 11);
    assertThat(formatTargetTable(PerformanceTarget.GRID_ARRAYS))
        .contains("0.5×: reduce_scatter 16 MiB", "| missed");
  }

  @Test
  void optionsOverrideDefaultSizesButNotFilters() {
    var options = CommandLine.populateCommand(new BenchmarkOptions(), "-b", "24,2K");
    assertThat(
            PerformanceTarget.TSP.createComparisons(
                new ParameterMatrix(
                    List.of(Collective.BCAST, Collective.SCAN), options, List.of(4))))
        .extracting(comparison -> comparison.tutti().formatLabel())
        .containsExactly("bcast 24 B, futures on arrays, 4 ranks");
  }

  @Test
  void everyTargetRoundTripsThroughCsvAndIsPublished(@TempDir Path docs, @TempDir Path results)
      throws Exception {
    Stream.of(PerformanceTarget.values()).forEach(target -> addSamples(samples, target, 2));
    Path csv = docs.resolve("measured.csv");
    samples.writeCsv(csv);
    Path page = Files.copy(Path.of("../docs/performance.md"), docs.resolve("performance.md"));
    Path resultsPage =
        Files.copy(Path.of("results/collectives.md"), results.resolve("collectives.md"));
    for (int i = 0; i < 2; i++) {
      assertThat(
              new CommandLine(new PublishCommand())
                  .execute("--docs", docs + "", "--results", results + "", csv + ""))
          .isZero();
    }
    assertThat(Files.readString(resultsPage))
        .containsOnlyOnce(formatTargetTable(PerformanceTarget.values()));
    assertThat(Files.readString(page))
        .containsPattern("The grid, Java arrays.*\\| 202 of 202 +\\| 2(\\.00)?× +\\| 2×  ")
        .containsOnlyOnce("Mean ratio")
        .contains("## Method", "| Against the fastest of Open MPI, MPICH and Intel MPI")
        .doesNotContain("missed");
    assertThat(results.resolve("performance.csv")).hasSameTextualContentAs(csv);
    var svg =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(docs.resolve("performance.svg").toFile());
    assertThat(svg.getElementsByTagName("circle").getLength()).isEqualTo(10 * 10 * 2);
    assertThat(svg.getElementsByTagName("circle").item(0).getAttributes().getNamedItem("r"))
        .isNotNull();
  }

  @Test
  void invalidCsvIsRejectedWithItsLineNumber(@TempDir Path directory) throws IOException {
    Path csv = Files.writeString(directory.resolve("old.csv"), "format\r\n\r\n0,tutti\r\n");
    assertThatIOException()
        .isThrownBy(() -> SampleStore.readCsv(csv))
        .withMessageContainingAll("line 3", "format");
  }

  private String formatTargetTable(PerformanceTarget... targets) {
    return new BenchmarkReport(samples, MATRIX, List.of(targets)).createTargetTable().toString();
  }

  private static void addSamples(SampleStore samples, PerformanceTarget target, double ratio) {
    for (ComparisonCase comparison : target.createComparisons(MATRIX)) {
      for (Trial trial : comparison.getTrials()) {
        if (!samples.hasSample(trial, NEAR)) {
          samples.addSample(trial, NEAR, trial.subject() == BenchmarkSubject.TUTTI ? 1 : ratio);
        }
      }
    }
  }
}
