package dev.tutti.engine;

import dev.tutti.shaded.agrona.concurrent.BackoffIdleStrategy;
import dev.tutti.shaded.agrona.concurrent.IdleStrategy;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Gives the engine one owner at a time. Releasing is a plain store and wakes no thread. A thread
 * that only polls yields the lock to one that waits for it.
 */
final class EngineLock {
  private static final int MAX_SPINS = 200;
  private static final int MAX_YIELDS = 1_800;
  private static final long PARK_NS = 50_000;

  private final AtomicLong ownerThreadId = new AtomicLong();
  private final AtomicInteger waiterCount = new AtomicInteger();
  private boolean ownerWasInterrupted;

  void acquire() {
    if (!compareAndAcquire()) {
      acquireContended();
    }
  }

  private void acquireContended() {
    if (ownerThreadId.get() == Thread.currentThread().threadId()) {
      throw new IllegalStateException("An op's kernel must not call Tutti");
    }
    IdleStrategy idleStrategy = new BackoffIdleStrategy(MAX_SPINS, MAX_YIELDS, PARK_NS, PARK_NS);
    waiterCount.incrementAndGet();
    while (ownerThreadId.get() != 0 || !compareAndAcquire()) {
      idleStrategy.idle();
    }
    waiterCount.decrementAndGet();
  }

  boolean tryAcquire() {
    return !hasWaiters() && ownerThreadId.get() == 0 && compareAndAcquire();
  }

  boolean hasWaiters() {
    return waiterCount.get() > 0;
  }

  void release() {
    boolean interrupted = ownerWasInterrupted;
    ownerThreadId.setRelease(0);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean compareAndAcquire() {
    if (!ownerThreadId.compareAndSet(0, Thread.currentThread().threadId())) {
      return false;
    }
    // An interrupt would close the transport's channels, so it is restored on release.
    ownerWasInterrupted = Thread.interrupted();
    return true;
  }
}
