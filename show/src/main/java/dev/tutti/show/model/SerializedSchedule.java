package dev.tutti.show.model;

import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One rank's schedule, as it is sent to another rank or stored in a trace. All sizes are resolved.
 * The index lists of packs are omitted, because they can be large and are not drawn.
 *
 * @param labels the {@link Schedule#getStepLabel label} of each step; null outside a batch
 */
public record SerializedSchedule(
    List<Step> steps, long scratchBytes, @Nullable List<String> labels) {
  /** The schedule of a rank that has no steps in an operation. */
  public static final SerializedSchedule EMPTY = new SerializedSchedule(List.of(), 0, null);

  /** {@code bytes} and {@code peers} map a step's index to its resolved size and peer. */
  public static SerializedSchedule of(
      Schedule schedule, IntToLongFunction bytes, IntUnaryOperator peers) {
    List<Step> steps = new ArrayList<>(schedule.size());
    for (Step s : schedule.getSteps()) {
      int step = steps.size();
      int peer = s.peer() < 0 ? -1 : peers.applyAsInt(step);
      steps.add(
          new Step(
              s.kind(),
              peer,
              s.ordinal(),
              bytes.applyAsLong(step),
              s.target(),
              s.left(),
              s.right(),
              s.reducer(),
              null,
              s.gate(),
              s.after()));
    }
    boolean hasLabels =
        IntStream.range(0, steps.size()).anyMatch(step -> !schedule.getStepLabel(step).isEmpty());
    return new SerializedSchedule(
        steps,
        schedule.getScratchBytes(),
        hasLabels
            ? IntStream.range(0, steps.size()).mapToObj(schedule::getStepLabel).toList()
            : null);
  }

  /** The result can be drawn and simulated, but not executed. */
  public Schedule toSchedule() {
    return labels == null
        ? new Schedule(steps, scratchBytes)
        : new Schedule(steps, scratchBytes, labels::get);
  }
}
