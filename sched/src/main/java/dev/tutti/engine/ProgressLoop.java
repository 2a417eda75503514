package dev.tutti.engine;

import dev.tutti.engine.completion.CompletionNotifier;
import dev.tutti.engine.fault.FailurePropagator;
import dev.tutti.engine.fault.FailureQueue;
import dev.tutti.engine.protocol.OperationRegistry;
import dev.tutti.engine.state.Operation;

/**
 * Runs the {@link DutyCycle} and the {@link Maintenance} under the engine's lock, on a waiting
 * caller's thread or on the progress thread, and then completes the operations that have finished.
 */
final class ProgressLoop {
  /** The result of a poll on the progress thread. */
  enum PollOutcome {
    /** A caller is making progress, so nothing was polled. */
    CALLER_ACTIVE,
    IDLE,
    /** It only queued unexpected messages, which their caller would have done as well. */
    DRAINED,
    ADVANCED
  }

  private static final int MAX_POLLS_PER_LOCK_HOLD = 256;
  private static final int WAITS_PER_IDLE_POLL = 16;

  /**
   * A caller that waited more often between two background polls is in a loop, and will be back.
   */
  private static final int BUSY_WAIT_COUNT = 16;

  private final EngineLock lock;
  private final DutyCycle dutyCycle;
  private final Maintenance maintenance;
  private final OperationRegistry operations;
  private final FailureQueue failureQueue;
  private final FailurePropagator propagator;
  private final CompletionNotifier notifier;
  private final boolean oversubscribed;
  private volatile boolean maintenanceDue;
  private boolean closed;

  /** How many waits have begun. Only a heuristic, so threads update it without the lock. */
  private long waitCount;

  private long waitCountAtBackgroundPoll;

  ProgressLoop(
      EngineLock lock,
      DutyCycle dutyCycle,
      Maintenance maintenance,
      OperationRegistry operations,
      FailureQueue failureQueue,
      FailurePropagator propagator,
      CompletionNotifier notifier,
      boolean oversubscribed) {
    this.lock = lock;
    this.dutyCycle = dutyCycle;
    this.maintenance = maintenance;
    this.operations = operations;
    this.failureQueue = failureQueue;
    this.propagator = propagator;
    this.notifier = notifier;
    this.oversubscribed = oversubscribed;
  }

  /**
   * Polls once and runs the maintenance, unless the lock is held. Returns the work count.
   *
   * @param countsMaintenance false for a caller that parks between polls, which every status query
   *     would otherwise make spin again
   */
  int pollOnce(boolean countsMaintenance) {
    if (!lock.tryAcquire()) {
      return 0;
    }
    try {
      int frameCount = pollTransport();
      int maintenanceWorkCount = runMaintenance();
      return countsMaintenance ? frameCount + maintenanceWorkCount : frameCount;
    } finally {
      releaseAndComplete();
    }
  }

  /** The first polls of a wait, which most often end it. */
  void beginWait() {
    waitCount++;
    pollBriefly(false);
  }

  /** The same for a caller that has just started the operation, and still holds the lock. */
  void beginWaitAsOwner() {
    waitCount++;
    pollUntilCompletion(false);
  }

  /**
   * Polls for a few microseconds or until an operation finishes, unless the lock is held.
   *
   * @param maintainIfIdle whether the wait has lasted long enough to spend idle time on maintenance
   */
  int pollBriefly(boolean maintainIfIdle) {
    if (!lock.tryAcquire()) {
      return 0;
    }
    try {
      return pollUntilCompletion(maintainIfIdle);
    } finally {
      releaseAndComplete();
    }
  }

  /** For the progress thread, which leaves the listeners to the callback threads. */
  PollOutcome pollInBackground(boolean callerIsWaiting) {
    long newWaitCount = waitCount - waitCountAtBackgroundPoll;
    waitCountAtBackgroundPoll += newWaitCount;
    if (newWaitCount > BUSY_WAIT_COUNT || callerIsWaiting || !lock.tryAcquire()) {
      maintenanceDue = true;
      return PollOutcome.CALLER_ACTIVE;
    }
    try {
      boolean hadPendingOperations = operations.count() > 0;
      int frameCount = pollTransport();
      boolean advanced = runMaintenance() > 0 || (hadPendingOperations && frameCount > 0);
      propagator.applyPendingFailures();
      // Under the lock, so that the shutdown never finds a finished operation in neither's hands.
      notifier.notifyOnCallbackThreads();
      return advanced
          ? PollOutcome.ADVANCED
          : frameCount > 0 ? PollOutcome.DRAINED : PollOutcome.IDLE;
    } catch (RuntimeException | Error e) {
      failureQueue.onInternalError(e);
      return PollOutcome.IDLE;
    } finally {
      lock.release();
    }
  }

  /**
   * Ends a critical section that may have finished operations: applies the queued failures,
   * releases the lock, and then notifies the listeners on the current thread.
   */
  void releaseAndComplete() {
    Operation finished;
    try {
      propagator.applyPendingFailures();
      finished = notifier.collect();
    } finally {
      lock.release();
    }
    notifier.notifyListeners(finished);
  }

  /** Stops all polling. Needs the lock. */
  void close() {
    closed = true;
  }

  private int pollUntilCompletion(boolean maintainIfIdle) {
    // A job's first polls are interpreted and slow, and the JIT compiler needs the core meanwhile.
    long maxIdlePolls = oversubscribed ? 0 : waitCount / WAITS_PER_IDLE_POLL;
    long finishedCount = operations.finishedCount();
    int totalWorkCount = 0;
    for (int polls = 0; polls < MAX_POLLS_PER_LOCK_HOLD; polls++) {
      int workCount = pollTransport();
      totalWorkCount += workCount;
      if (operations.finishedCount() != finishedCount
          || lock.hasWaiters()
          || (workCount == 0 && polls >= maxIdlePolls)) {
        break;
      }
    }
    return maintenanceDue || (maintainIfIdle && totalWorkCount == 0)
        ? totalWorkCount + runMaintenance()
        : totalWorkCount;
  }

  private int pollTransport() {
    return closed ? 0 : dutyCycle.doWork();
  }

  private int runMaintenance() {
    maintenanceDue = false;
    return closed ? 0 : maintenance.doWork();
  }
}
