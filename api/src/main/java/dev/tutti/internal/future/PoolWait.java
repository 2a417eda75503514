package dev.tutti.internal.future;

import dev.tutti.engine.Engine;
import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.Waitable;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RejectedExecutionException;

/**
 * A wait on a worker of a {@link ForkJoinPool}. If it lasts, the pool starts a spare thread, since
 * a task that is queued behind this one may be what the other ranks wait for.
 */
final class PoolWait implements ForkJoinPool.ManagedBlocker {
  private static final long SPARE_THREAD_DELAY_NS = 1_000_000;

  private final Engine engine;
  private final Waitable waitable;
  private final boolean interruptible;
  private long remainingNs;

  PoolWait(Engine engine, Waitable waitable, boolean interruptible) {
    this.engine = engine;
    this.waitable = waitable;
    this.interruptible = interruptible;
  }

  void await(long timeoutNs) {
    if (engine.await(waitable, Math.min(timeoutNs, SPARE_THREAD_DELAY_NS), interruptible)
        || timeoutNs <= SPARE_THREAD_DELAY_NS) {
      return;
    }
    remainingNs = timeoutNs == Operation.NO_TIMEOUT ? timeoutNs : timeoutNs - SPARE_THREAD_DELAY_NS;
    try {
      ForkJoinPool.managedBlock(this);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      block();
    } catch (RejectedExecutionException _) {
      block(); // The pool has as many spare threads as it allows.
    }
  }

  @Override
  public boolean block() {
    engine.await(waitable, remainingNs, interruptible);
    return true;
  }

  @Override
  public boolean isReleasable() {
    return waitable.isComplete();
  }
}
