package dev.tutti.bench.report;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.tutti.bench.model.ComparisonResult;
import dev.tutti.bench.model.ParameterMatrix;
import dev.tutti.bench.model.PerformanceTarget;
import dev.tutti.bench.model.SampleStore;
import dev.tutti.bench.model.Trial;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Formats the results of {@code targets}: by case, by target, or as a summary. */
public record BenchmarkReport(
    SampleStore samples, ParameterMatrix matrix, List<PerformanceTarget> targets) {
  private static final List<PerformanceTarget> SUMMARY_TARGETS =
      List.of(
          PerformanceTarget.HEADLINE,
          PerformanceTarget.GRID_ARRAYS,
          PerformanceTarget.GRID_ALLOCATED,
          PerformanceTarget.GRID_ONE_JVM,
          PerformanceTarget.PERSISTENT,
          PerformanceTarget.BLOCKING_PEERS,
          PerformanceTarget.IN_FLIGHT,
          PerformanceTarget.SKEWED,
          PerformanceTarget.CROWDED,
          PerformanceTarget.FIRST_CALLS);

  /** Omits a case that has no ratio, because Tutti or all of its references failed. */
  public List<ComparisonResult> getResults(PerformanceTarget target) {
    return streamResults(target).filter(result -> !Double.isNaN(result.getRatio())).toList();
  }

  public String formatCases() {
    var text = new StringBuilder();
    for (PerformanceTarget target : targets) {
      List<ComparisonResult> results = streamResults(target).toList();
      if (!results.isEmpty()) {
        text.append(target.title).append("\n\n").append(createCaseTable(results)).append('\n');
      }
    }
    return text.toString();
  }

  public MarkdownTable createTargetTable() {
    var table =
        new MarkdownTable(
            List.of("Comparison", "Target", "Cases", "Mean", "By cores", "Worst case", "Outcome"));
    for (PerformanceTarget target : targets) {
      int caseCount = target.createComparisons(matrix).size();
      List<ComparisonResult> results = getResults(target);
      if (caseCount > 0) {
        table.addRow(
            List.of(
                target.title,
                target.criterion.target().description(),
                formatCaseCount(results, caseCount),
                formatMean(results),
                formatMeansByLocality(results),
                results.isEmpty() ? "" : formatResult(findWorst(results)),
                target.criterion.formatOutcome(results, countCases(results) == caseCount)));
      }
    }
    return table;
  }

  /** Returns the manual's table of the main targets. */
  public MarkdownTable createSummaryTable() {
    var table =
        new MarkdownTable(
            List.of(
                "Against the fastest of Open MPI, MPICH and Intel MPI",
                "Cases",
                "Mean ratio",
                "Lowest ratio"));
    for (PerformanceTarget target : SUMMARY_TARGETS) {
      List<ComparisonResult> results = getResults(target);
      if (!results.isEmpty()) {
        table.addRow(
            List.of(
                target.title,
                formatCaseCount(results, target.createComparisons(matrix).size()),
                formatMean(results),
                MarkdownTable.formatRatio(findWorst(results).getRatio())));
      }
    }
    return table;
  }

  private Stream<ComparisonResult> streamResults(PerformanceTarget target) {
    return target.createComparisons(matrix).stream()
        .flatMap(comparison -> samples.getResults(comparison).stream());
  }

  private static long countCases(List<ComparisonResult> results) {
    return results.stream().map(ComparisonResult::comparison).distinct().count();
  }

  /** Counts the ratios that lack a peer too, since they may be too high. */
  private static String formatCaseCount(List<ComparisonResult> results, int caseCount) {
    long partialCount =
        countCases(
            results.stream()
                .filter(result -> result.referenceValues().contains(Double.NaN))
                .toList());
    return countCases(results)
        + " of "
        + caseCount
        + (partialCount == 0 ? "" : ", " + partialCount + " with a failed peer");
  }

  private static String formatMean(List<ComparisonResult> results) {
    return MarkdownTable.formatRatio(ComparisonResult.computeGeometricMean(results));
  }

  private static String formatMeansByLocality(List<ComparisonResult> results) {
    var text = new StringJoiner(", ");
    results.stream()
        .collect(groupingBy(ComparisonResult::locality, TreeMap::new, toList()))
        .forEach((locality, group) ->
            text.add("%s %s (%d)".formatted(locality, formatMean(group), group.size())));
    return text.toString();
  }

  private static ComparisonResult findWorst(List<ComparisonResult> results) {
    return Collections.min(results, comparingDouble(ComparisonResult::getRatio));
  }

  private static MarkdownTable createCaseTable(List<ComparisonResult> results) {
    var table = new MarkdownTable(List.of("Case", "Cores", "Ratio", "Tutti", "Against"));
    for (ComparisonResult result : results) {
      var references = new ArrayList<String>();
      for (Trial reference : result.comparison().references()) {
        references.add(
            reference.subject().title
                + " "
                + MarkdownTable.formatNumber(result.referenceValues().get(references.size())));
      }
      table.addRow(
          List.of(
              result.comparison().tutti().formatLabel(),
              result.locality().toString(),
              MarkdownTable.formatRatio(result.getRatio()),
              MarkdownTable.formatNumber(result.tuttiValue()),
              String.join(", ", references)));
    }
    return table;
  }

  private static String formatResult(ComparisonResult result) {
    return "%s: %s (%s against %s)"
        .formatted(
            MarkdownTable.formatRatio(result.getRatio()),
            result.comparison().tutti().formatLabel(),
            MarkdownTable.formatNumber(result.tuttiValue()),
            MarkdownTable.formatNumber(result.getBestReferenceValue()));
  }
}
