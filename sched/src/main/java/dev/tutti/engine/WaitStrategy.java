package dev.tutti.engine;

import dev.tutti.engine.census.WaitRegistry;
import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.Waitable;
import java.util.concurrent.locks.LockSupport;

/** How a caller waits once the first few microseconds of polling have not been enough. */
final class WaitStrategy {
  /** Until then a caller yields, and so notices a message within a microsecond. */
  private static final long PARK_AFTER_NS = 5_000_000;

  private static final ParkPolicy PARK_POLICY = new ParkPolicy(16, 0, 10_000_000);

  /** A caller that has not polled for this long is parked, or is running a callback. */
  private static final long MAX_POLL_GAP_NS = 50_000;

  /** On an oversubscribed host most waits end within this many yields, and need no clock. */
  private static final int UNTIMED_YIELD_COUNT = 8;

  /** A yield that takes longer has let another thread run. */
  private static final long MAX_UNCONTENDED_YIELD_NS = 3_000;

  private static final int CONTENDED_YIELDS_BEFORE_PARK = 16;

  private final ProgressLoop progressLoop;
  private final WaitRegistry waitRegistry;
  private final boolean oversubscribed;
  private volatile long lastPollNs = System.nanoTime() - MAX_POLL_GAP_NS;

  // These are only heuristics, so threads update them without synchronization.
  private int contendedYieldCount;
  private long oversubscribedYieldCount;
  private long yieldCountAtLastCheck;
  private boolean yielding;

  WaitStrategy(ProgressLoop progressLoop, WaitRegistry waitRegistry, boolean oversubscribed) {
    this.progressLoop = progressLoop;
    this.waitRegistry = waitRegistry;
    this.oversubscribed = oversubscribed;
  }

  /** For the progress thread only. A caller that has yielded since its last check is runnable. */
  boolean isCallerWaiting() {
    boolean runnable = yielding && oversubscribedYieldCount != yieldCountAtLastCheck;
    yieldCountAtLastCheck = oversubscribedYieldCount;
    return runnable || System.nanoTime() - lastPollNs < MAX_POLL_GAP_NS;
  }

  /** As {@link Engine#await}. */
  boolean await(Waitable waitable, long timeoutNs, boolean interruptible) {
    for (int i = 0;
        oversubscribed && timeoutNs == Operation.NO_TIMEOUT && i < UNTIMED_YIELD_COUNT;
        i++) {
      yieldOversubscribedCore();
      progressLoop.pollBriefly(false);
      if (waitable.isComplete()) {
        return true;
      }
    }
    return awaitWithClock(waitable, timeoutNs, interruptible);
  }

  private boolean awaitWithClock(Waitable waitable, long timeoutNs, boolean interruptible) {
    long startNs = System.nanoTime();
    long lastWorkNs = startNs;
    boolean interrupted = false;
    WaitRegistry.WaitEntry entry = null;
    try {
      for (long nowNs = startNs; !waitable.isComplete(); nowNs = System.nanoTime()) {
        // Cleared, since an interrupted thread cannot park.
        interrupted |= Thread.interrupted();
        if (nowNs - startNs >= timeoutNs || (interrupted && interruptible)) {
          return false;
        }
        lastPollNs = nowNs;
        if (entry != null) {
          entry.lastPollNs = nowNs;
        } else if (nowNs - startNs > PARK_AFTER_NS && timeoutNs == Operation.NO_TIMEOUT) {
          entry = waitRegistry.beginWait(waitable, nowNs);
        }
        boolean parks = nowNs - lastWorkNs >= PARK_AFTER_NS;
        if ((parks ? progressLoop.pollOnce(false) : progressLoop.pollBriefly(true)) > 0) {
          lastWorkNs = System.nanoTime();
        } else if (!waitable.isComplete()) {
          idle(nowNs - lastWorkNs);
        }
      }
      return true;
    } finally {
      lastPollNs = startNs - MAX_POLL_GAP_NS;
      if (entry != null) {
        waitRegistry.endWait(entry);
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void idle(long idleNs) {
    if (idleNs >= PARK_AFTER_NS) {
      PARK_POLICY.park(idleNs);
    } else if (oversubscribed) {
      yieldOversubscribedCore();
    } else {
      yieldOwnCore();
    }
  }

  private void yieldOversubscribedCore() {
    oversubscribedYieldCount++;
    yielding = true;
    Thread.yield();
    yielding = false;
  }

  /**
   * Yielding is free if the core is this rank's own; if a peer or the JIT compiler shares it,
   * spinning would starve them. Linux is slow to migrate two threads that keep yielding to each
   * other, but it wakes a parked thread on an idle core.
   */
  private void yieldOwnCore() {
    long startNs = System.nanoTime();
    Thread.yield();
    contendedYieldCount =
        System.nanoTime() - startNs > MAX_UNCONTENDED_YIELD_NS ? contendedYieldCount + 1 : 0;
    if (contendedYieldCount >= CONTENDED_YIELDS_BEFORE_PARK) {
      contendedYieldCount = 0;
      LockSupport.parkNanos(1);
    }
  }
}
