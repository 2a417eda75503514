package dev.tutti.engine.fault;

import dev.tutti.engine.call.Failure;
import dev.tutti.engine.control.ControlMessage;
import dev.tutti.engine.protocol.FailureRegistry;
import dev.tutti.engine.protocol.FailureSink;
import dev.tutti.engine.state.Group;
import dev.tutti.engine.state.MatchContext;
import dev.tutti.engine.state.Operation;
import dev.tutti.schedule.Instruction;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The failures that have been found but not yet handled. Handling one finishes operations, which
 * must not happen while one of their steps is running.
 */
public final class FailureQueue implements FailureSink {
  /** What the {@link FailurePropagator} has yet to do. */
  sealed interface PendingFailure {}

  /** A group fails on this rank, at {@code sequence} of {@code context} at the latest. */
  record LocalGroupFailure(MatchContext context, long sequence, Failure failure)
      implements PendingFailure {}

  record RemoteGroupFailure(ControlMessage.GroupFailed message) implements PendingFailure {}

  record JobFailure(Failure failure) implements PendingFailure {}

  /** What the {@link DiagnosisCoordinator} has yet to ask the sender about. */
  record RejectedMessage(MatchContext context, long sequence, int sourceRank, String detail) {}

  final ArrayDeque<PendingFailure> pendingFailures = new ArrayDeque<>();
  final ArrayDeque<RejectedMessage> rejectedMessages = new ArrayDeque<>();

  private final int rank;
  private final FailureRegistry failures;
  private final Consumer<ControlMessage.JobAborted> abortBroadcaster;
  private @Nullable Throwable unreportedError;

  public FailureQueue(
      int rank, FailureRegistry failures, Consumer<ControlMessage.JobAborted> abortBroadcaster) {
    this.rank = rank;
    this.failures = failures;
    this.abortBroadcaster = abortBroadcaster;
  }

  @Override
  public void onStepFailed(Operation operation, @Nullable Instruction step, Throwable thrown) {
    operation.halted = true;
    String cause =
        thrown instanceof IllegalStateException && operation.hasClosedMemory()
            ? "its memory's arena was closed; keep the arena open until the future completes"
            : thrown.toString();
    String location = step == null ? operation.toString() : operation.describeAtStep(step);
    String message = "Rank " + rank + " failed on " + location + "\n  " + cause;
    failGroup(
        operation.context.group,
        new Failure(Failure.FailureKind.RANK_FAILED, List.of(rank), message, thrown));
  }

  @Override
  public void failGroup(Group group, Failure failure) {
    failGroupAt(group.rootContext, Long.MAX_VALUE, failure);
  }

  /** Fails a group at this call at the latest, which may have finished on this rank. */
  void failGroupAt(MatchContext context, long sequence, Failure failure) {
    pendingFailures.add(new LocalGroupFailure(context, sequence, failure));
  }

  public void onGroupFailed(ControlMessage.GroupFailed message) {
    pendingFailures.add(new RemoteGroupFailure(message));
  }

  @Override
  public void onMismatch(MatchContext context, long sequence, int sourceRank, String detail) {
    rejectedMessages.add(new RejectedMessage(context, sequence, sourceRank, detail));
  }

  @Override
  public void failJob(int faultyRank, String message, @Nullable Throwable cause) {
    failJob(new Failure(Failure.FailureKind.RANK_FAILED, List.of(faultyRank), message, cause));
  }

  /** Ends the job on every rank. */
  public void failJob(Failure failure) {
    if (failures.getJobFailure() == null) {
      try {
        abortBroadcaster.accept(new ControlMessage.JobAborted(failure));
      } catch (LinkageError _) {
        // A class that was first used while the heap was full stays unusable, so a retry cannot
        // succeed. The other ranks see this rank as lost once it has closed.
      }
    }
    onJobFailed(failure);
  }

  /** Ends the job on this rank, for a cause that the other ranks learn of by themselves. */
  public void onJobFailed(Failure failure) {
    if (failures.getJobFailure() == null) {
      failures.setJobFailure(failure);
      pendingFailures.add(new JobFailure(failure));
    }
  }

  /** Ends the job because the engine's own code threw. */
  public void onInternalError(Throwable thrown) {
    if (unreportedError == null) {
      unreportedError = thrown;
    }
    reportInternalError();
  }

  /** Reporting allocates, so after an {@link OutOfMemoryError} it may take several attempts. */
  public void reportInternalError() {
    Throwable thrown = unreportedError;
    if (thrown != null) {
      failJob(rank, "Rank " + rank + " could not go on: " + thrown, thrown);
      unreportedError = null;
    }
  }
}
