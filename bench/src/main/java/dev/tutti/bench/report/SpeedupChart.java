package dev.tutti.bench.report;

import dev.tutti.bench.model.ComparisonResult;
import dev.tutti.bench.model.CoreLocality;
import dev.tutti.cli.measure.BenchmarkOptions;
import dev.tutti.cli.measure.workload.BenchmarkCase;
import dev.tutti.cli.measure.workload.BenchmarkCase.BufferKind;
import dev.tutti.dsl.Collective;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Draws the grid's ratios for futures as SVG: a panel for each collective, a point for each case.
 */
public final class SpeedupChart {
  private static final int COLUMN_COUNT = 5;
  private static final int PANEL_WIDTH = 150;
  private static final int PANEL_HEIGHT = 150;
  private static final int PANEL_PADDING = 4;
  private static final int COLUMN_GAP = 28;
  private static final int LEFT_MARGIN = 56;
  private static final int TOP_MARGIN = 96;
  private static final int ROW_GAP = 64;
  private static final int MIN_EXPONENT = -1;
  private static final int MAX_EXPONENT = 3;
  private static final String ARRAYS_COLOUR = "#d55e00";
  private static final String ALLOCATED_COLOUR = "#0072b2";
  private static final List<String> TICK_LABELS = List.of("8", "1K", "64K", "1M", "16M");

  private final StringBuilder svg = new StringBuilder();

  private SpeedupChart() {}

  public static String renderSvg(List<ComparisonResult> results) {
    List<Collective> collectives =
        BenchmarkOptions.DEFAULT_COLLECTIVES.stream()
            .filter(collective -> collective != Collective.BARRIER)
            .toList();
    int width = LEFT_MARGIN + COLUMN_COUNT * (PANEL_WIDTH + COLUMN_GAP);
    int height =
        TOP_MARGIN
            + Math.ceilDiv(collectives.size(), COLUMN_COUNT) * (PANEL_HEIGHT + ROW_GAP)
            - COLUMN_GAP;
    var chart = new SpeedupChart();
    chart.appendLine(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' font-family='sans-serif'"
            + " font-size='12'><rect width='100%%' height='100%%' fill='white'/>",
        width, height);
    chart.drawLegend();
    for (int i = 0; i < collectives.size(); i++) {
      chart.appendLine(
          "<g transform='translate(%d %d)'>",
          LEFT_MARGIN + i % COLUMN_COUNT * (PANEL_WIDTH + COLUMN_GAP),
          TOP_MARGIN + i / COLUMN_COUNT * (PANEL_HEIGHT + ROW_GAP));
      chart.drawAxes(collectives.get(i), i % COLUMN_COUNT == 0);
      for (BufferKind memory : BufferKind.values()) {
        Collective collective = collectives.get(i);
        chart.drawSeries(
            memory == BufferKind.ARRAYS ? ARRAYS_COLOUR : ALLOCATED_COLOUR,
            results.stream()
                .filter(result ->
                    getCase(result)
                        .equals(
                            BenchmarkCase.of(collective, getCase(result).bytes())
                                .withMemory(memory)))
                .toList());
      }
      chart.appendLine("</g>");
    }
    chart.appendLine("</svg>");
    return chart.svg.toString();
  }

  private void drawLegend() {
    appendLine(
        "<text x='%d' y='26' font-size='16' font-weight='bold'>Tutti's speed against the fastest of"
            + " Open MPI, MPICH and Intel MPI: 2 processes, by size in bytes</text>",
        LEFT_MARGIN);
    appendLine(
        "<text x='%d' y='50' font-size='13' xml:space='preserve'><tspan fill='%s'>● Java arrays"
            + "</tspan>    <tspan fill='%s'>● allocated spans</tspan>    ● cores near    ○ cores"
            + " far</text>",
        LEFT_MARGIN, ARRAYS_COLOUR, ALLOCATED_COLOUR);
  }

  private void drawAxes(Collective collective, boolean labelled) {
    appendLine("<text y='-12' font-weight='bold'>%s</text>", collective);
    for (int exponent = MIN_EXPONENT; exponent <= MAX_EXPONENT; exponent++) {
      double ratio = Math.pow(2, exponent);
      appendLine(
          "<path d='M0 %.1f h%d' stroke='%s'/>",
          toY(ratio), PANEL_WIDTH, exponent == 0 ? "#333" : "#ddd");
      if (labelled) {
        appendLine(
            "<text x='-8' y='%.1f' dy='4' text-anchor='end'>%s</text>",
            toY(ratio), MarkdownTable.formatRatio(ratio));
      }
    }
    for (int i = 0; i < TICK_LABELS.size(); i++) {
      appendLine(
          "<text x='%.1f' y='%d' text-anchor='middle' fill='#555'>%s</text>",
          toX(BenchmarkOptions.DEFAULT_SIZES.get(i)), PANEL_HEIGHT + 18, TICK_LABELS.get(i));
    }
  }

  /** The line joins the means of the results of each size. */
  private void drawSeries(String colour, List<ComparisonResult> results) {
    var line = new StringBuilder();
    results.stream()
        .collect(
            Collectors.groupingBy(
                result -> getCase(result).bytes(), TreeMap::new, Collectors.toList()))
        .forEach((bytes, sizeResults) ->
            line.append(
                String.format(
                    Locale.ROOT,
                    "%.1f,%.1f ",
                    toX(bytes),
                    toY(ComparisonResult.computeGeometricMean(sizeResults)))));
    appendLine("<polyline points='%s' fill='none' stroke='%s' stroke-width='1.5'/>", line, colour);
    for (ComparisonResult result : results) {
      appendLine(
          "<circle cx='%.1f' cy='%.1f' r='2.5' stroke='%s' fill='%s'><title>%s</title></circle>",
          toX(getCase(result).bytes()),
          toY(result.getRatio()),
          colour,
          result.locality() == CoreLocality.FAR ? "white" : colour,
          MarkdownTable.formatRatio(result.getRatio()));
    }
  }

  private static BenchmarkCase getCase(ComparisonResult result) {
    return result.comparison().tutti().benchmarkCase();
  }

  /** The scale is logarithmic. */
  private static double toX(long bytes) {
    double minBytes = (double) BenchmarkOptions.DEFAULT_SIZES.getFirst();
    double maxBytes = (double) BenchmarkOptions.DEFAULT_SIZES.getLast();
    double fraction = Math.log(bytes / minBytes) / Math.log(maxBytes / minBytes);
    return PANEL_PADDING + fraction * (PANEL_WIDTH - 2 * PANEL_PADDING);
  }

  /** Ratios beyond the scale are clamped to just outside the panel. */
  private static double toY(double ratio) {
    double fraction =
        (MAX_EXPONENT - Math.log(ratio) / Math.log(2)) / (MAX_EXPONENT - MIN_EXPONENT);
    return Math.clamp(fraction * PANEL_HEIGHT, -5, PANEL_HEIGHT + 5);
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void appendLine(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
