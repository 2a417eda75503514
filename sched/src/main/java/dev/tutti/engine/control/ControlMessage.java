package dev.tutti.engine.control;

import dev.tutti.engine.call.Failure;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What ranks send each other on the slow path, apart from frames and unordered against them. */
public sealed interface ControlMessage {
  /** The context id of a query about a point-to-point operation, which has no sequence number. */
  long NO_CALL = 0;

  /**
   * Asks for the state of one call and, if {@code detailed}, for what else the rank waits in.
   *
   * @param batchDigests one for each call of the querying rank's batch; empty if it is no batch
   */
  record CallQuery(
      long diagnosisId, long contextId, long sequence, boolean detailed, List<Long> batchDigests)
      implements ControlMessage {}

  /**
   * The reply to a {@link CallQuery}.
   *
   * @param fingerprint of the call, or 0 if the rank has not made it or no longer knows it
   * @param call its description, or that of the first call of a batch that differs from the query's
   * @param batchDigests as in the query
   * @param callLabel its context and number, or "" if the rank does not have the context
   * @param makesNoMoreCalls whether the rank's body and callbacks have returned
   * @param hasQueuedOutput whether frames or a failure are still due to the querying rank
   * @param framesSent to the querying rank
   */
  record CallReply(
      long diagnosisId,
      CallState state,
      long fingerprint,
      String call,
      List<Long> batchDigests,
      String callLabel,
      CallSummary calls,
      boolean makesNoMoreCalls,
      boolean hasQueuedOutput,
      long framesSent,
      long framesReceived,
      List<AwaitedCall> awaitedCalls)
      implements ControlMessage {}

  /**
   * The sender diagnoses a timeout or a stall for its whole group; see {@code DiagnosisElection}.
   */
  record DiagnosisStarted(long groupId, boolean isTimeout) implements ControlMessage {}

  /** Asks whether a rank is blocked; see {@code DeadlockDetector}. */
  record StatusQuery(long roundId, boolean withCensus) implements ControlMessage {}

  /** Has a null {@code status} unless the rank is blocked. */
  record StatusReply(long roundId, @Nullable RankStatus status) implements ControlMessage {}

  record GroupFailed(long groupId, Failure failure, Map<Long, Long> firstFailedSequences)
      implements ControlMessage {}

  /** The sender has ended the job. */
  record JobAborted(Failure failure) implements ControlMessage {}

  /** For rank 0 to print, unless it has just printed a report with the same {@code causeKey}. */
  record StallReport(String causeKey, long elapsedNs, String report) implements ControlMessage {}

  /**
   * The sender has nothing left to do, unless another frame arrives. See {@code ShutdownProtocol}.
   */
  record ShutdownStarted(long frameBalance) implements ControlMessage {}

  /** The sender has received every frame, and its program has read these groups' failures. */
  record ShutdownCompleted(List<Long> readFailureIds) implements ControlMessage {}

  /** What rank 0 concludes from a round of the shutdown, and sends to all ranks. */
  sealed interface ShutdownDecision extends ControlMessage {}

  /** Every rank has started to shut down, and is to announce each change of its frame balance. */
  record FramesInFlight() implements ShutdownDecision {}

  /** Every rank is idle, and every frame has arrived. */
  record FramesDelivered() implements ShutdownDecision {}

  /** Every rank has completed its shutdown, and some program has read these groups' failures. */
  record JobCompleted(List<Long> readFailureIds) implements ShutdownDecision {}

  enum CallState {
    ABSENT,
    PENDING,
    FINISHED
  }

  /** A rank of the job that is waited for, and the call in which. */
  record AwaitedCall(int rank, long contextId, long sequence) {}
}
