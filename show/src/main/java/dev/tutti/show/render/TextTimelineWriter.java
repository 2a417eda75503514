package dev.tutti.show.render;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.tutti.show.model.Drawing;
import dev.tutti.show.model.Drawing.RankLane;
import dev.tutti.show.model.DrawnStep;
import dev.tutti.show.model.StepCategory;
import dev.tutti.show.model.TextFormat;
import dev.tutti.show.render.TimelineLayout.StepBox;
import dev.tutti.verify.StepId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Renders a timeline as text: one row per rank, with each message step labeled by its peer. */
public final class TextTimelineWriter {
  private static final int COLUMNS = 88;
  private static final int MAX_ROWS = 32;
  private static final int MAX_LABELS = 16;
  private static final String INDENT = " ".repeat(8);
  private static final char UNFINISHED = '?';
  private static final char OMITTED = '~';
  private static final char FAULTY = '!';

  private final Drawing drawing;
  private final TimelineLayout layout;
  private final double columnsPerNs;

  private TextTimelineWriter(Drawing drawing) {
    this.drawing = drawing;
    layout = new TimelineLayout(drawing);
    columnsPerNs = layout.getWidth() > 0 ? COLUMNS / layout.getWidth() : 0;
  }

  public static String render(List<Drawing> drawings) {
    return Drawing.selectTopLevel(drawings).stream()
        .map(drawing -> joinLines(new TextTimelineWriter(drawing).listLines().stream()))
        .collect(joining("\n"));
  }

  /** Returns only the faults, under the title of each drawing that has any. */
  public static String renderFaults(List<Drawing> drawings) {
    var text = new StringBuilder();
    for (Drawing drawing : Drawing.selectTopLevel(drawings)) {
      List<String> faults = FaultReport.listLines(drawing);
      if (!faults.isEmpty()) {
        text.append(joinLines(Stream.concat(Stream.of(formatTitle(drawing)), faults.stream())));
      }
    }
    return text.toString();
  }

  private static String formatTitle(Drawing drawing) {
    return drawing.title() + ": " + drawing.subtitle();
  }

  private static String joinLines(Stream<String> lines) {
    // Not every terminal's character set has the micro sign.
    return lines
        .map(TextFormat::replaceUnprintable)
        .collect(joining("\n", "", "\n"))
        .replace(" µs", " us");
  }

  private List<String> listLines() {
    List<String> lines = new ArrayList<>(List.of(formatTitle(drawing), drawing.formatSummary()));
    int rankCount = drawing.ranks().size();
    Set<Integer> faultyRanks = drawing.collectFaultyRanks();
    for (int rank = 0; rank < Math.min(rankCount, MAX_ROWS); rank++) {
      char mark = faultyRanks.contains(rank) ? FAULTY : ' ';
      lines.add("rank %-2d%c%s".formatted(rank, mark, renderRow(rank)).stripTrailing());
    }
    if (rankCount > MAX_ROWS) {
      lines.add(
          "and "
              + TextFormat.formatCount(rankCount - MAX_ROWS, "more rank")
              + "; a file shows them all");
    }
    lines.add(INDENT + renderAxis());
    lines.add(INDENT + renderLegend());
    lines.addAll(listBatchCalls());
    lines.addAll(FaultReport.listLines(drawing));
    lines.addAll(drawing.notes());
    return lines;
  }

  private int toColumn(double nanos) {
    return Math.clamp((int) (nanos * columnsPerNs), 0, COLUMNS);
  }

  private String renderRow(int rank) {
    RankLane lane = drawing.ranks().get(rank);
    char[] row = new char[COLUMNS];
    Arrays.fill(row, ' ');
    double finish =
        lane.steps().stream()
            .mapToDouble(step -> requireNonNullElse(step.end(), drawing.extent()))
            .max()
            .orElse(0);
    int entry = toColumn(requireNonNullElse(lane.enteredAt(), 0.0));
    Arrays.fill(row, entry, Math.max(entry, toColumn(finish)), '.');
    Arrays.fill(row, 0, toColumn(requireNonNullElse(lane.omittedUntil(), 0.0)), OMITTED);
    for (int index = 0; index < lane.steps().size(); index++) {
      DrawnStep step = lane.steps().get(index);
      if (step.category() != StepCategory.JOIN) {
        StepBox box = layout.getBox(new StepId(rank, index));
        int from = Math.min(COLUMNS - 1, toColumn(box.left));
        int to = Math.max(toColumn(box.right), from + 1);
        Arrays.fill(row, from, to, step.unfinished() ? UNFINISHED : step.category().symbol);
        String number =
            step.category() == StepCategory.OPERATION
                ? step.action().substring(1, step.action().indexOf(' '))
                : step.peers().isEmpty() ? "" : step.peers().getFirst().toString();
        if (number.length() < to - from) {
          number.getChars(0, number.length(), row, from + 1);
        }
      }
    }
    return new String(row);
  }

  private String renderAxis() {
    if (layout.hasMargin() && drawing.extent() == 0) {
      return "| never started";
    }
    String end = TextFormat.formatDuration(drawing.extent());
    int width = layout.hasMargin() ? toColumn(drawing.extent()) : COLUMNS;
    return "0"
        + " ".repeat(width - 1 - end.length())
        + end
        + (layout.hasMargin() ? "| never started" : "");
  }

  private String renderLegend() {
    Set<StepCategory> used = drawing.collectCategories();
    used.remove(StepCategory.JOIN);
    boolean hasOmissions = drawing.ranks().stream().anyMatch(lane -> lane.omittedUntil() != null);
    return used.stream()
            .map(category -> category.symbol + " " + category.label + "   ")
            .collect(joining())
        + (streamSteps().anyMatch(DrawnStep::unfinished) ? UNFINISHED + " never finished   " : "")
        + (hasOmissions ? OMITTED + " history omitted   " : "")
        + (drawing.findings().isEmpty() ? "" : FAULTY + " at fault   ")
        + (drawing.source() == Drawing.TimingSource.RUN
            ? ". the program's own work   (a number is the operation's)"
            : ". waiting   (a number is the peer)");
  }

  private List<String> listBatchCalls() {
    List<String> labels =
        streamSteps().map(DrawnStep::label).filter(Objects::nonNull).distinct().toList();
    List<String> lines = new ArrayList<>();
    for (String label : labels.subList(0, Math.min(MAX_LABELS, labels.size()))) {
      long count = streamSteps().filter(step -> label.equals(step.label())).count();
      lines.add(TextFormat.formatCount(count, "step") + " for " + label);
    }
    if (labels.size() > MAX_LABELS) {
      lines.add("and the steps of further calls; a file shows them all");
    }
    return lines;
  }

  private Stream<DrawnStep> streamSteps() {
    return drawing.ranks().stream().flatMap(lane -> lane.steps().stream());
  }
}
