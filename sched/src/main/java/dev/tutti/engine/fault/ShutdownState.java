package dev.tutti.engine.fault;

import dev.tutti.engine.census.InactivityMonitor;
import dev.tutti.engine.completion.CallbackActivity;
import dev.tutti.engine.completion.CallbackExecutor;
import dev.tutti.engine.completion.CompletionNotifier;
import dev.tutti.engine.protocol.OperationRegistry;
import dev.tutti.engine.protocol.PeerTable;
import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.PeerState;
import dev.tutti.hash.Hashes;
import java.util.OptionalLong;

/** How far this rank has shut down, and whether it can still make a call. */
public final class ShutdownState {
  enum ShutdownPhase {
    /** The body has not returned. */
    RUNNING,
    /** Calls and callbacks that nobody joined are finishing. */
    FINISHING,
    /** Every frame has arrived, and unmatched messages are being diagnosed. */
    CHECKING,
    COMPLETED
  }

  ShutdownPhase phase = ShutdownPhase.RUNNING;
  final InactivityMonitor inactivityMonitor = new InactivityMonitor();

  private final int rank;
  private final PeerTable peers;
  private final OperationRegistry operations;
  private final CompletionNotifier notifier;
  private final CallbackExecutor callbackExecutor;
  private CallbackActivity callbackActivity = CallbackActivity.NONE;
  private OptionalLong announcedFrameBalance = OptionalLong.empty();
  private boolean jvmExiting;

  public ShutdownState(
      int rank,
      PeerTable peers,
      OperationRegistry operations,
      CompletionNotifier notifier,
      CallbackExecutor callbackExecutor) {
    this.rank = rank;
    this.peers = peers;
    this.operations = operations;
    this.notifier = notifier;
    this.callbackExecutor = callbackExecutor;
  }

  public void setCallbackActivity(CallbackActivity activity) {
    callbackActivity = activity;
  }

  void begin(boolean isJvmExiting) {
    phase = ShutdownPhase.FINISHING;
    jvmExiting = isJvmExiting;
    notifier.beginTracking();
  }

  boolean hasBegun() {
    return phase != ShutdownPhase.RUNNING;
  }

  /** Once this rank has announced that it is idle, only a frame may make it active again. */
  public boolean rejectsCalls() {
    return hasBegun() && (phase != ShutdownPhase.FINISHING || isAnnouncementCurrent());
  }

  /** Whether the body has returned, and no callback that could make a call is left. */
  boolean makesNoMoreCalls() {
    if (phase != ShutdownPhase.FINISHING) {
      return hasBegun();
    }
    if (jvmExiting || hasCallbacksInProgress()) {
      return false;
    }
    for (Operation operation : operations.viewPending()) {
      if ((operation.listener != null && operation.listener.mayStartCalls())
          || operation.hasForeignDependents()) {
        return false;
      }
    }
    return true;
  }

  /** Work passes from a listener to an executor and never back, so they are read in that order. */
  boolean hasCallbacksInProgress() {
    return notifier.isNotifying()
        || !callbackExecutor.isIdle()
        || callbackActivity.isRunning()
        || (callbackActivity.awaitsForeignFuture() && !inactivityMonitor.areAllThreadsInactive());
  }

  /** Whether a callback is running or queued, though no thread can run. */
  boolean areCallbacksBlocked() {
    return callbackActivity.isRunning() && inactivityMonitor.areAllThreadsInactive();
  }

  String describeCallbacks() {
    return callbackActivity.describe();
  }

  /** Returns the frame balance, and records that it is being announced. */
  long announceFrameBalance() {
    announcedFrameBalance = OptionalLong.of(computeFrameBalance());
    return announcedFrameBalance.getAsLong();
  }

  boolean isAnnouncementCurrent() {
    return announcedFrameBalance.isPresent()
        && announcedFrameBalance.getAsLong() == computeFrameBalance();
  }

  private long computeFrameBalance() {
    long balance = 0;
    for (PeerState peer : peers.listActive()) {
      balance += peer.framesSent * computeWeight(rank, peer.rank);
      balance -= peer.framesReceived * computeWeight(peer.rank, rank);
    }
    return balance;
  }

  private static long computeWeight(int sourceRank, int destinationRank) {
    return Hashes.mix(Hashes.mix(1, sourceRank), destinationRank) | 1;
  }
}
