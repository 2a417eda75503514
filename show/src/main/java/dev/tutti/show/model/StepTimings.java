package dev.tutti.show.model;

import dev.tutti.verify.StepId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The times of an operation's steps, in nanoseconds from its start.
 *
 * @param criticalPath the steps that determine {@code total}, in execution order
 * @param total the time of the last event
 */
public record StepTimings(
    StepTimeFunction starts, StepTimeFunction ends, List<StepId> criticalPath, double total) {
  /** The timings of steps that have not run. */
  public static final StepTimings NONE =
      new StepTimings((_, _) -> Double.NaN, (_, _) -> Double.NaN, List.of(), 0);

  /** Returns a step's start or end time, or NaN if that event did not occur. */
  @FunctionalInterface
  public interface StepTimeFunction {
    double nanos(int rank, int step);
  }

  @Nullable Double findStart(int rank, int step) {
    double nanos = starts.nanos(rank, step);
    return Double.isNaN(nanos) ? null : nanos;
  }

  @Nullable Double findEnd(int rank, int step) {
    double nanos = ends.nanos(rank, step);
    return Double.isNaN(nanos) || findStart(rank, step) == null ? null : nanos;
  }
}
