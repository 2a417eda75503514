package dev.tutti.show.render;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNullElse;

import dev.tutti.show.model.Drawing;
import dev.tutti.show.model.DrawnStep;
import dev.tutti.show.model.StepCategory;
import dev.tutti.verify.StepId;
import java.util.ArrayList;
import java.util.List;

/**
 * Positions steps on a timeline. Concurrent steps get separate rows of a lane. Steps that never
 * started have no time, and are listed in a margin after the end of the time axis.
 */
final class TimelineLayout {
  private static final int MAX_ROWS = 4;

  /** The width of the margin, relative to that of the time axis. */
  private static final double MARGIN_RATIO = 0.4;

  /** A step's position, in the unit of the time axis. */
  static final class StepBox {
    final double left;
    final double right;
    private int row;

    private StepBox(double left, double right) {
      this.left = left;
      this.right = right;
    }
  }

  private final double extent;
  private final double marginWidth;
  private final List<List<StepBox>> boxes = new ArrayList<>();
  private int rowCount = 1;

  TimelineLayout(Drawing drawing) {
    extent = drawing.extent();
    long slotCount =
        drawing.ranks().stream()
            .mapToLong(lane -> lane.steps().stream().filter(step -> step.start() == null).count())
            .max()
            .orElse(0);
    marginWidth = slotCount == 0 ? 0 : extent > 0 ? extent * MARGIN_RATIO : 1;
    // Measured transfers can overlap; the model's processor executes one step at a time.
    int maxRows = drawing.source() == Drawing.TimingSource.MODEL ? 1 : MAX_ROWS;
    for (Drawing.RankLane lane : drawing.ranks()) {
      boxes.add(placeSteps(lane.steps(), marginWidth / (double) Math.max(1, slotCount), maxRows));
    }
  }

  /** Returns the width of the time axis and the margin. */
  double getWidth() {
    return extent + marginWidth;
  }

  boolean hasMargin() {
    return marginWidth > 0;
  }

  int getRowCount() {
    return rowCount;
  }

  StepBox getBox(StepId id) {
    return boxes.get(id.rank()).get(id.step());
  }

  /** Returns the step's distance below the center of its lane, in rows. */
  double getRowOffset(StepId id) {
    return getBox(id).row - (rowCount - 1) / 2.0;
  }

  private List<StepBox> placeSteps(List<DrawnStep> steps, double slotWidth, int maxRows) {
    List<StepBox> lane = new ArrayList<>();
    List<StepBox> bars = new ArrayList<>();
    double slotStart = extent;
    for (DrawnStep step : steps) {
      Double start = step.start();
      if (start == null) {
        lane.add(new StepBox(slotStart + slotWidth / 10, slotStart + slotWidth));
        slotStart += slotWidth;
      } else {
        lane.add(new StepBox(start, requireNonNullElse(step.end(), extent)));
        if (step.category() != StepCategory.JOIN) {
          bars.add(lane.getLast());
        }
      }
    }
    var tracks = new TrackAllocator();
    bars.sort(comparingDouble(box -> box.left));
    for (StepBox box : bars) {
      box.row = tracks.allocateTrack((long) box.left, (long) box.right - 1) % maxRows;
      rowCount = Math.max(rowCount, box.row + 1);
    }
    return lane;
  }
}
