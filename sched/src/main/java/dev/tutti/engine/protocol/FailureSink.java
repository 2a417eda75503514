package dev.tutti.engine.protocol;

import dev.tutti.engine.call.Failure;
import dev.tutti.engine.state.Group;
import dev.tutti.engine.state.MatchContext;
import dev.tutti.engine.state.Operation;
import dev.tutti.schedule.Instruction;
import org.jspecify.annotations.Nullable;

/** Takes the failures that the protocol finds, to be handled once no step is running. */
public interface FailureSink {
  /** An op threw, an arena was closed, or memory ran out. Halts {@code operation}. */
  void onStepFailed(Operation operation, @Nullable Instruction step, Throwable thrown);

  /** For a failure that belongs to no single step. */
  default void onStepFailed(Operation operation, Throwable thrown) {
    onStepFailed(operation, null, thrown);
  }

  void failGroup(Group group, Failure failure);

  /**
   * A message of {@code sourceRank} does not match the call at {@code sequence}.
   *
   * @param detail what the two calls' descriptions would not show, or ""
   */
  void onMismatch(MatchContext context, long sequence, int sourceRank, String detail);

  /** Ends the job on every rank, because of a fault of {@code faultyRank}. */
  void failJob(int faultyRank, String message, @Nullable Throwable cause);
}
