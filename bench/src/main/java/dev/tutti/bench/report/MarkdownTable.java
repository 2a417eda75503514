package dev.tutti.bench.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A Markdown table, padded so that it reads well in a terminal too. */
public final class MarkdownTable {
  private final List<List<String>> rows = new ArrayList<>();

  public MarkdownTable(List<String> header) {
    rows.add(header);
  }

  /** Rounds to three significant digits. NaN stands for a failed measurement. */
  public static String formatNumber(double value) {
    return Double.isNaN(value)
        ? "failed"
        : new BigDecimal(value, new MathContext(3)).toPlainString();
  }

  public static String formatRatio(double value) {
    return Double.isNaN(value) ? "" : formatNumber(value) + "×";
  }

  public void addRow(List<String> row) {
    rows.add(row);
  }

  @Override
  public String toString() {
    int[] widths =
        IntStream.range(0, rows.getFirst().size())
            .map(column ->
                rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow())
            .toArray();
    var lines = new ArrayList<>(rows);
    lines.add(1, IntStream.of(widths).mapToObj("-"::repeat).toList());
    var text = new StringBuilder();
    for (List<String> line : lines) {
      for (int column = 0; column < widths.length; column++) {
        text.append("| ")
            .append(line.get(column))
            .repeat(' ', widths[column] - line.get(column).length() + 1);
      }
      text.append("|\n");
    }
    return text.toString();
  }
}
