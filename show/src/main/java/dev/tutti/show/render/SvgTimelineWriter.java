package dev.tutti.show.render;

import dev.tutti.show.model.Drawing;
import dev.tutti.show.model.DrawnStep;
import dev.tutti.show.model.StepCategory;
import dev.tutti.show.model.TextFormat;
import dev.tutti.show.render.TimelineLayout.StepBox;
import dev.tutti.verify.StepId;
import java.io.IOException;
import java.io.Writer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Writes timelines as a printable SVG, stacked vertically on a common time scale. It uses no style
 * sheets or markers, because editors and converters support them inconsistently.
 */
final class SvgTimelineWriter {
  private static final int WIDTH = 900;
  private static final int LEFT_MARGIN = 60;
  private static final int PLOT_WIDTH = WIDTH - LEFT_MARGIN - 24;
  private static final int LINE_HEIGHT = 18;
  private static final int MAX_LINE_LENGTH = 140;
  private static final double CHAR_WIDTH = 5.6;

  /** Above this message count, arrows are thin and have no heads. */
  private static final int MAX_MESSAGES_WITH_ARROWHEADS = 400;

  private static final String FOREGROUND_COLOR = "#1b1f27";
  private static final String MUTED_COLOR = "#5d6675";
  private static final String GRID_COLOR = "#e1e4ea";
  private static final String ERROR_COLOR = "#b3261e";

  private final SvgDocument svg;
  private final Drawing drawing;
  private final double spanNs;
  private final TimelineLayout layout;
  private final Set<StepId> faultySteps;
  private final double laneHeight;
  private final double bar;

  /** Maps each step of the critical path to its successor, and the last step to itself. */
  private final Map<StepId, StepId> criticalSuccessors = new HashMap<>();

  private double top;

  private SvgTimelineWriter(SvgDocument svg, Drawing drawing, double spanNs, double top) {
    this.svg = svg;
    this.drawing = drawing;
    this.spanNs = spanNs;
    this.top = top;
    layout = new TimelineLayout(drawing);
    faultySteps = drawing.collectFaultySteps();
    double singleRowHeight = Math.clamp(320.0 / drawing.ranks().size(), 8, 44);
    bar = Math.min(16, singleRowHeight * (singleRowHeight > 20 ? 0.4 : 0.6));
    laneHeight = singleRowHeight + (layout.getRowCount() - 1) * bar;
    List<StepId> path = drawing.criticalPath();
    for (int i = 0; i < path.size(); i++) {
      criticalSuccessors.put(path.get(i), path.get(Math.min(i + 1, path.size() - 1)));
    }
  }

  static void write(List<Drawing> allDrawings, Writer out) throws IOException {
    List<Drawing> drawings = Drawing.selectTopLevel(allDrawings);
    double spanNs =
        drawings.stream()
            .mapToDouble(drawing -> new TimelineLayout(drawing).getWidth())
            .reduce(1, Math::max);
    var svg = new SvgDocument();
    double bottom = 0;
    for (Drawing drawing : drawings) {
      bottom = new SvgTimelineWriter(svg, drawing, spanNs, bottom).draw();
    }
    out.write(svg.toXml(WIDTH, bottom));
  }

  /** Returns the y coordinate of the drawing's bottom edge. */
  private double draw() {
    svg.addText(12, top += LINE_HEIGHT, "start", FOREGROUND_COLOR, 14, drawing.title());
    drawCaption(MUTED_COLOR, drawing.subtitle() + ": " + drawing.formatSummary());
    FaultReport.listLines(drawing).forEach(line -> drawCaption(ERROR_COLOR, line));
    drawing.notes().forEach(note -> drawCaption(FOREGROUND_COLOR, note));
    top += LINE_HEIGHT;
    double bottom = toY(drawing.ranks().size() - 0.5);
    drawAxes(bottom);
    drawing.forEachStep(this::drawStep);
    drawing.forEachStep(this::drawMessage);
    drawLegend(bottom + 2.2 * LINE_HEIGHT);
    return bottom + 3.2 * LINE_HEIGHT;
  }

  private void drawCaption(String color, String text) {
    for (String line : text.splitWithDelimiters("\\G.{1," + MAX_LINE_LENGTH + "}(\\s|$)", 0)) {
      if (!line.isBlank()) {
        svg.addText(12, top += LINE_HEIGHT, "start", color, 11, line);
      }
    }
  }

  private void drawAxes(double bottom) {
    double minTickNs = spanNs / 9;
    double power = Math.pow(10, Math.floor(Math.log10(minTickNs)));
    double tick = power * (minTickNs > 5 * power ? 10 : minTickNs > 2 * power ? 5 : 2);
    for (int i = 0; i * tick <= (layout.hasMargin() ? drawing.extent() : spanNs); i++) {
      svg.addLine(toX(i * tick), top, toX(i * tick), bottom, GRID_COLOR, 1);
      svg.addText(
          toX(i * tick),
          bottom + 10,
          "middle",
          MUTED_COLOR,
          11,
          i == 0 ? "0" : TextFormat.formatDuration(i * tick));
    }
    if (layout.hasMargin()) {
      drawRegion(drawing.extent(), layout.getWidth(), top, bottom, "");
      svg.addText(
          toX((drawing.extent() + layout.getWidth()) / 2),
          bottom + 10,
          "middle",
          MUTED_COLOR,
          11,
          "never started");
    }
    Set<Integer> faultyRanks = drawing.collectFaultyRanks();
    for (int rank = 0; rank < drawing.ranks().size(); rank++) {
      Double omittedUntil = drawing.ranks().get(rank).omittedUntil();
      if (omittedUntil != null) {
        drawRegion(0, omittedUntil, toY(rank - 0.5), toY(rank + 0.5), "history omitted");
      }
      svg.addLine(LEFT_MARGIN, toY(rank), LEFT_MARGIN + PLOT_WIDTH, toY(rank), GRID_COLOR, 1);
      svg.addText(
          LEFT_MARGIN - 8,
          toY(rank),
          "end",
          faultyRanks.contains(rank) ? ERROR_COLOR : MUTED_COLOR,
          Math.min(11, laneHeight - 1),
          "rank " + rank);
    }
  }

  private void drawRegion(double from, double to, double upper, double lower, String label) {
    double width = toX(to) - toX(from);
    svg.addRectangle(toX(from), upper, width, lower - upper, GRID_COLOR, "none", 0);
    if (!label.isEmpty() && label.length() * CHAR_WIDTH < width && lower - upper >= 12) {
      svg.addText(toX(from) + width / 2, (upper + lower) / 2, "middle", MUTED_COLOR, 10, label);
    }
  }

  private void drawStep(StepId id, DrawnStep step) {
    boolean hasFinding = faultySteps.contains(id);
    StepBox box = layout.getBox(id);
    if (step.category() == StepCategory.JOIN) {
      double at = toX(box.left);
      svg.addLine(
          at,
          toY(id) - 0.75 * bar,
          at,
          toY(id) + 0.75 * bar,
          hasFinding ? ERROR_COLOR : FOREGROUND_COLOR,
          2);
      return;
    }
    double left = toX(box.left);
    double width = Math.max(1.5, toX(box.right) - left);
    String fill = step.unfinished() ? "none" : step.category().color;
    boolean highlighted = hasFinding || criticalSuccessors.containsKey(id);
    String stroke =
        hasFinding
            ? ERROR_COLOR
            : highlighted ? FOREGROUND_COLOR : step.unfinished() ? step.category().color : "white";
    double strokeWidth = highlighted || step.unfinished() ? bar / 11 : width > 4 ? 0.6 : 0;
    svg.addRectangle(left, toY(id) - bar / 2, width, bar, fill, stroke, strokeWidth);
    Stream.of(step.formatName(), step.formatName().substring(step.formatName().indexOf(' ') + 1))
        .filter(label -> bar >= 14 && label.length() * CHAR_WIDTH + 2 < width)
        .findFirst()
        .ifPresent(
            label -> svg.addText(left + width / 2, toY(id), "middle", FOREGROUND_COLOR, 10, label));
  }

  private void drawMessage(StepId id, DrawnStep send) {
    StepId receiver = send.receiver();
    if (receiver == null || drawing.getStep(receiver).unfinished()) {
      return;
    }
    StepBox sendBox = layout.getBox(id);
    double arrivalNs = layout.getBox(receiver).left;
    boolean highlighted = receiver.equals(criticalSuccessors.get(id));
    boolean dense = drawing.totals().messages() > MAX_MESSAGES_WITH_ARROWHEADS;
    double edge = Integer.signum(receiver.rank() - id.rank()) * bar / 2;
    double departureNs = (sendBox.left + Math.min(sendBox.right, arrivalNs)) / 2;
    double x1 = toX(departureNs);
    double y1 = toY(id) + edge;
    double x2 = toX(arrivalNs);
    double y2 = toY(receiver) - edge;
    String color = highlighted ? FOREGROUND_COLOR : MUTED_COLOR;
    svg.addLine(x1, y1, x2, y2, color, highlighted ? 1.6 : dense ? 0.15 : 0.6);
    if (!dense) {
      svg.addArrowhead(x2, y2, Math.atan2(y2 - y1, x2 - x1), highlighted ? 8 : 6, color);
    }
  }

  private void drawLegend(double y) {
    double x = LEFT_MARGIN;
    for (StepCategory category : drawing.collectCategories()) {
      boolean sink = category == StepCategory.JOIN;
      svg.addRectangle(
          sink ? x + 14 : x,
          y - 5,
          sink ? 2 : 18,
          10,
          sink ? FOREGROUND_COLOR : category.color,
          "none",
          0);
      x = drawLegendLabel(x, y, category.label);
    }
    if (!criticalSuccessors.isEmpty()) {
      svg.addLine(x, y, x + 18, y, MUTED_COLOR, 0.6);
      x = drawLegendLabel(x, y, "message");
      svg.addLine(x, y, x + 18, y, FOREGROUND_COLOR, 1.6);
      x = drawLegendLabel(x, y, "critical path");
    }
    if (!drawing.findings().isEmpty()) {
      svg.addRectangle(x, y - 5, 18, 10, "none", ERROR_COLOR, 1.5);
      drawLegendLabel(x, y, "at fault; a hollow step never finished");
    }
  }

  private double drawLegendLabel(double x, double y, String label) {
    svg.addText(x + 23, y, "start", FOREGROUND_COLOR, 11, label);
    return x + 44 + label.length() * CHAR_WIDTH;
  }

  private double toX(double nanos) {
    return LEFT_MARGIN + PLOT_WIDTH * nanos / spanNs;
  }

  private double toY(StepId id) {
    return toY(id.rank()) + layout.getRowOffset(id) * bar;
  }

  private double toY(double rank) {
    return top + (rank + 0.5) * laneHeight;
  }
}
