package dev.tutti.engine.fault;

import dev.tutti.engine.call.Failure;
import dev.tutti.engine.control.ControlMessage;
import dev.tutti.engine.control.ControlMessageSender;
import dev.tutti.engine.fault.ShutdownState.ShutdownPhase;
import dev.tutti.engine.protocol.FailureRegistry;
import dev.tutti.engine.protocol.OperationRegistry;
import dev.tutti.engine.state.Group;
import dev.tutti.engine.state.GroupFailure;
import dev.tutti.engine.state.Operation;
import dev.tutti.transport.Transport;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Ends a job in two rounds of control messages. After the first, every frame has arrived, so an
 * unmatched message proves a mismatch. After the second, every rank knows of every failure, and no
 * rank needs another's transport. In each round every rank reports to rank 0, whose {@link
 * ShutdownCoordinator} then sends its decision to all.
 *
 * <p>The first round is termination detection by counting frames, since a message that matches a
 * posted receive runs callbacks, which may make more calls. Each idle rank announces its <em>frame
 * balance</em>: the frames that it has sent minus those that it has received, weighted by a hash of
 * their source and destination. The balances add up to 0 only if no frame is in flight and none has
 * arrived since its receiver's announcement.
 */
public final class ShutdownProtocol {
  private static final int COORDINATOR_RANK = 0;

  /** A rank that waits for this one queries it at least twice in this time. */
  private static final long QUERY_EXPIRY_NS = 2 * Watchdog.MAX_CHECK_INTERVAL_NS;

  private final Group world;
  private final ShutdownState state;
  private final OperationRegistry operations;
  private final FailureRegistry failures;
  private final FailureQueue failureQueue;
  private final UnmatchedMessageCheck unmatchedMessageCheck;
  private final ControlMessageSender controlSender;
  private final StallReporter stallReporter;
  private final long stallReportNs;
  private final @Nullable ShutdownCoordinator coordinator;
  private final Map<Integer, Long> lastQueryNsByRank = new HashMap<>();
  private boolean announced;
  private boolean framesInFlight;
  private boolean framesDelivered;
  private boolean jobCompleted;
  private long lastFinishedCount;
  private long lastProgressNs;
  private long reportIntervalNs;
  private volatile boolean complete;

  public ShutdownProtocol(
      Group world,
      ShutdownState state,
      OperationRegistry operations,
      FailureRegistry failures,
      FailureQueue failureQueue,
      UnmatchedMessageCheck unmatchedMessageCheck,
      ControlMessageSender controlSender,
      StallReporter stallReporter,
      long stallReportNs) {
    this.world = world;
    this.state = state;
    this.operations = operations;
    this.failures = failures;
    this.failureQueue = failureQueue;
    this.unmatchedMessageCheck = unmatchedMessageCheck;
    this.controlSender = controlSender;
    this.stallReporter = stallReporter;
    this.stallReportNs = stallReportNs;
    coordinator = world.rank == COORDINATOR_RANK ? new ShutdownCoordinator(world.size()) : null;
  }

  /** With {@code jvmExiting}, ranks that wait for this one are to find it lost, not returned. */
  public void begin(long nowNs, boolean jvmExiting) {
    if (!state.hasBegun()) {
      state.begin(jvmExiting);
      recordProgress(nowNs);
    }
  }

  /** Safe from any thread. */
  public boolean isComplete() {
    return complete;
  }

  /** Whether other ranks may disconnect without that being a failure. */
  public boolean hasJobCompleted() {
    return jobCompleted;
  }

  /** Whether the job has no more use for the paths that carry frames. */
  public boolean areFramesDelivered() {
    return framesDelivered;
  }

  /** Records that {@code sourceRank} may be waiting for this rank. */
  public void recordQuery(int sourceRank, long nowNs) {
    lastQueryNsByRank.put(sourceRank, nowNs);
  }

  public void onShutdownStarted(int sourceRank, long frameBalance) {
    if (coordinator != null) {
      coordinator.onShutdownStarted(sourceRank, frameBalance);
    }
  }

  public void onShutdownCompleted(int sourceRank, List<Long> readFailureIds) {
    if (coordinator != null) {
      coordinator.onShutdownCompleted(sourceRank, readFailureIds);
    }
  }

  public void onDecision(ControlMessage.ShutdownDecision decision) {
    switch (decision) {
      case ControlMessage.FramesInFlight() -> framesInFlight = true;
      case ControlMessage.FramesDelivered() -> framesDelivered = true;
      case ControlMessage.JobCompleted(List<Long> readFailureIds) -> {
        jobCompleted = true;
        markFailuresRead(readFailureIds);
      }
    }
  }

  private void markFailuresRead(List<Long> groupIds) {
    for (long groupId : groupIds) {
      GroupFailure groupFailure = failures.find(groupId);
      if (groupFailure != null) {
        groupFailure.failure.markRead();
      }
    }
  }

  public void advance(long nowNs) {
    if (state.phase == ShutdownPhase.FINISHING && isIdle(nowNs)) {
      // Announcing again before all ranks have announced once would only add control messages.
      if (!announced || (framesInFlight && !framesDelivered && !state.isAnnouncementCurrent())) {
        announceFrameBalance(nowNs);
      }
      publishDecision();
      if (framesDelivered) {
        state.phase = ShutdownPhase.CHECKING;
        unmatchedMessageCheck.begin();
      }
    }
    if (state.phase == ShutdownPhase.CHECKING
        && unmatchedMessageCheck.isComplete()
        && isIdle(nowNs)) {
      state.phase = ShutdownPhase.COMPLETED;
      List<Long> readFailureIds = failures.listReadFailureIds();
      onShutdownCompleted(world.rank, readFailureIds);
      sendToCoordinator(new ControlMessage.ShutdownCompleted(readFailureIds));
    }
    if (state.phase == ShutdownPhase.COMPLETED) {
      publishDecision();
    }
    if (state.hasBegun() && (jobCompleted || failures.getJobFailure() != null)) {
      complete = true;
    }
  }

  private void announceFrameBalance(long nowNs) {
    var announcement = new ControlMessage.ShutdownStarted(state.announceFrameBalance());
    onShutdownStarted(world.rank, announcement.frameBalance());
    sendToCoordinator(announcement);
    announced = true;
    // A rank that waits for this one can then prove its mismatch before its next check is due.
    for (var query : lastQueryNsByRank.entrySet()) {
      if (query.getKey() != COORDINATOR_RANK && nowNs - query.getValue() < QUERY_EXPIRY_NS) {
        controlSender.send(query.getKey(), announcement);
      }
    }
    lastQueryNsByRank.clear();
  }

  private void sendToCoordinator(ControlMessage message) {
    if (coordinator == null) {
      controlSender.send(COORDINATOR_RANK, message);
    }
  }

  private void publishDecision() {
    var decision = coordinator == null ? null : coordinator.pollDecision();
    if (decision != null) {
      controlSender.send(Transport.ALL_RANKS, decision);
      onDecision(decision);
    }
  }

  /** Calls that the program started and never joined must finish; unmatched receives need not. */
  private boolean isIdle(long nowNs) {
    if (operations.finishedCount() != lastFinishedCount) {
      lastFinishedCount = operations.finishedCount();
      recordProgress(nowNs);
      return false; // Its listener may start another.
    }
    if (state.hasCallbacksInProgress()) {
      if (operations.count() == 0 && state.areCallbacksBlocked()) {
        failBlockedCallbacks();
      } else {
        reportIfStalled(nowNs);
      }
      return false;
    }
    for (Operation operation : operations.viewPending()) {
      if (!operation.isUnmatchedReceive()) {
        return false;
      }
    }
    return true;
  }

  /** As when an executor was shut down with a callback in its queue. */
  private void failBlockedCallbacks() {
    String message =
        "Deadlock on rank %d, which has returned: no thread is left that could finish its callbacks%s"
            .formatted(world.rank, state.describeCallbacks());
    failureQueue.failJob(new Failure(Failure.FailureKind.DEADLOCK, List.of(world.rank), message));
  }

  private void recordProgress(long nowNs) {
    lastProgressNs = nowNs;
    state.inactivityMonitor.reset();
    reportIntervalNs = stallReportNs;
  }

  private void reportIfStalled(long nowNs) {
    long elapsedNs = nowNs - lastProgressNs;
    if (elapsedNs >= reportIntervalNs) {
      reportIntervalNs = 2 * elapsedNs;
      String callbacks = state.describeCallbacks();
      String report =
          "Rank %d has returned, but the job waits for a call that it never joined%s"
              .formatted(
                  world.rank,
                  callbacks.isEmpty()
                      ? "\n  the messages have arrived, and its codec or callback is still running"
                      : callbacks);
      stallReporter.print(
          new ControlMessage.StallReport("callbacks of rank " + world.rank, elapsedNs, report));
    }
  }
}
