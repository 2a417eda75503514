package dev.tutti.trace;

import static java.util.Comparator.comparingInt;

import dev.tutti.show.Picture;
import dev.tutti.show.access.PictureAccess;
import dev.tutti.show.model.Drawing;
import dev.tutti.show.model.TextFormat;
import dev.tutti.trace.OverviewBuilder.OverviewLimits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Draws a job's trace: an overview of each attempt, and separate drawings of selected operations
 * for the formats that cannot derive them from the overview. Attempts share the limits.
 */
final class TraceRenderer {
  private static final int MAX_BARS = 30_000;
  private static final int MAX_SHAPE_STEPS = 100_000;
  private static final int MAX_TIMED_STEPS = 1_000_000;
  private static final int MAX_SELECTED_OPERATIONS = 24;
  private static final int MAX_SELECTED_STEPS = 50_000;

  private final List<JobTrace> attempts;
  private final String name;
  private final List<List<TracedOperation>> operationsByAttempt;

  TraceRenderer(List<JobTrace> attempts, String name) {
    this.attempts = attempts;
    this.name = name;
    operationsByAttempt = JobTrace.groupOperations(attempts);
  }

  Picture renderJob() {
    int attemptCount = attempts.size();
    var limits =
        new OverviewLimits(
            MAX_BARS / attemptCount,
            MAX_SHAPE_STEPS / attemptCount,
            MAX_TIMED_STEPS / attemptCount);
    List<Drawing> drawings = new ArrayList<>();
    List<Drawing> selected = new ArrayList<>();
    for (int index = 0; index < attemptCount; index++) {
      JobTrace trace = attempts.get(index);
      var overview = new OverviewBuilder(trace, operationsByAttempt.get(index), limits);
      Map<Integer, Integer> drawingIndices = new HashMap<>();
      for (OperationReport report : selectOperations(overview.sortByPriority())) {
        drawingIndices.put(report.operation.number, attemptCount + selected.size());
        selected.add(report.draw());
      }
      boolean namesAttempt = attemptCount > 1 || trace.attempt() > 0;
      drawings.add(
          overview.build(
              name + (namesAttempt ? ", attempt " + trace.attempt() : ""), drawingIndices));
    }
    drawings.addAll(selected);
    return PictureAccess.createPicture(drawings);
  }

  Picture renderOperation(int number) {
    int skippedCount = 0;
    for (int index = 0; index < attempts.size(); index++) {
      List<TracedOperation> operations = operationsByAttempt.get(index);
      if (number > skippedCount && number <= skippedCount + operations.size()) {
        JobTrace trace = attempts.get(index);
        TracedOperation operation = operations.get(number - skippedCount - 1);
        var report = new OperationReport(operation, trace, new HistoryGaps(trace));
        return PictureAccess.createPicture(List.of(report.draw()));
      }
      skippedCount += operations.size();
    }
    throw new IllegalArgumentException(
        "there is no operation %d: %s has %s"
            .formatted(number, name, TextFormat.formatCount(skippedCount, "operation")));
  }

  /** Returns the first of {@code candidates} that fit the limits, in job order. */
  private List<OperationReport> selectOperations(List<OperationReport> candidates) {
    List<OperationReport> selected = new ArrayList<>();
    long stepCount = 0;
    for (OperationReport report : candidates) {
      TracedOperation operation = report.operation;
      if (selected.size() < MAX_SELECTED_OPERATIONS
          && stepCount + operation.stepCount() <= MAX_SELECTED_STEPS / attempts.size()
          && (operation.isIncomplete() || operation.findMissingRanks().isEmpty())) {
        selected.add(report);
        stepCount += operation.stepCount();
      }
    }
    selected.sort(comparingInt(report -> report.operation.number));
    return selected;
  }
}
