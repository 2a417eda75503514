package dev.tutti.bench.report;

import dev.tutti.bench.model.RatioTarget;
import dev.tutti.bench.model.SampleStatistics;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A Markdown table with the geometric mean and the range of the ratios of each group of cases. */
public final class MeansTable {
  private record CaseGroup(RatioTarget target, List<Double> ratios) {}

  private final List<String> keyHeader;
  private final Map<List<String>, CaseGroup> groups = new LinkedHashMap<>();

  /** {@code keyHeader} names the columns that identify a group. */
  public MeansTable(String... keyHeader) {
    this.keyHeader = List.of(keyHeader);
  }

  /** {@code ratio} is NaN for a case that failed or was skipped. */
  public void addRatio(List<String> key, RatioTarget target, double ratio) {
    groups.computeIfAbsent(key, _ -> new CaseGroup(target, new ArrayList<>())).ratios.add(ratio);
  }

  @Override
  public String toString() {
    var header = new ArrayList<>(keyHeader);
    header.addAll(List.of("Cases", "Mean", "Lowest", "Highest", "Target", "Outcome"));
    var table = new MarkdownTable(header);
    groups.forEach((key, group) -> {
      long measuredCount = SampleStatistics.countMeasured(group.ratios);
      var row = new ArrayList<>(key);
      row.add(measuredCount + " of " + group.ratios.size());
      row.add(MarkdownTable.formatRatio(SampleStatistics.computeGeometricMean(group.ratios)));
      row.add(MarkdownTable.formatRatio(SampleStatistics.findMin(group.ratios)));
      row.add(MarkdownTable.formatRatio(SampleStatistics.findMax(group.ratios)));
      row.add(group.target.description());
      row.add(group.target.formatOutcome(group.ratios, measuredCount == group.ratios.size()));
      table.addRow(row);
    });
    return table.toString();
  }
}
