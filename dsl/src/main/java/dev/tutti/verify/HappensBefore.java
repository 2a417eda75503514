package dev.tutti.verify;

import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/**
 * The transitive dependencies of one step of a schedule. It searches backwards only as far as each
 * query needs, which is usually not far, so long schedules need no quadratic table.
 */
final class HappensBefore {
  private final List<Step> steps;
  private final PriorityQueue<Integer> frontier = new PriorityQueue<>(Comparator.reverseOrder());

  /** For each step, the latest current step known to depend on it. Step 0 has no dependencies. */
  private final int[] latestDescendants;

  private int currentStep;

  HappensBefore(Schedule schedule) {
    steps = schedule.getSteps();
    latestDescendants = new int[schedule.size()];
  }

  void setCurrentStep(int step) {
    currentStep = step;
    frontier.clear();
    frontier.add(step);
  }

  /** Whether the current step depends on {@code earlier}, directly or transitively. */
  boolean precedesCurrentStep(int earlier) {
    while (latestDescendants[earlier] != currentStep
        && !frontier.isEmpty()
        && frontier.element() > earlier) {
      for (int parent : steps.get(frontier.remove()).after()) {
        if (latestDescendants[parent] != currentStep) {
          latestDescendants[parent] = currentStep;
          frontier.add(parent);
        }
      }
    }
    return latestDescendants[earlier] == currentStep;
  }
}
