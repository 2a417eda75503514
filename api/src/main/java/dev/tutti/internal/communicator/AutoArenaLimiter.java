package dev.tutti.internal.communicator;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment.Scope;
import java.lang.ref.WeakReference;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Bounds the unreachable memory of automatic arenas, which only a garbage collection frees. The
 * collector does not see that memory, so this requests collections, as the JDK does for its own.
 *
 * <p>A collection is due once as much has been allocated as survived the last one, on the heap and
 * off it. That keeps its cost proportional to the cost of zeroing the allocations.
 */
final class AutoArenaLimiter {
  private static final long MIN_HEADROOM_BYTES = 64L << 20;
  private static final long CLEANER_TIMEOUT_NS = TimeUnit.SECONDS.toNanos(1);

  /** No method of an arena tells whether it is automatic, but its scope's class does. */
  private static final Class<?> AUTO_SCOPE_CLASS = Arena.ofAuto().scope().getClass();

  private final Set<Reservation> reservations = new HashSet<>();
  private long reservedBytes;
  private long limitBytes = MIN_HEADROOM_BYTES;

  private record Reservation(WeakReference<Scope> scope, long byteCount) {}

  /** Accounts for an allocation, and returns the action to run once it has been freed. */
  Runnable reserve(Arena arena, long byteCount) {
    Scope scope = arena.scope();
    return scope.getClass() == AUTO_SCOPE_CLASS ? reserveAutomatic(scope, byteCount) : () -> {};
  }

  private synchronized Runnable reserveAutomatic(Scope scope, long byteCount) {
    if (reservedBytes >= limitBytes) {
      collectGarbage();
    }
    var reservation = new Reservation(new WeakReference<>(scope), byteCount);
    reservations.add(reservation);
    reservedBytes += byteCount;
    return () -> release(reservation);
  }

  private synchronized void release(Reservation reservation) {
    reservations.remove(reservation);
    reservedBytes -= reservation.byteCount();
    limitBytes = Math.min(limitBytes, computeLimit(reservedBytes));
    notifyAll();
  }

  private void collectGarbage() {
    System.gc();
    long reachableBytes =
        reservations.stream()
            .filter(reservation -> !reservation.scope().refersTo(null))
            .mapToLong(Reservation::byteCount)
            .sum();
    limitBytes = computeLimit(reachableBytes);
    // The JDK's cleaner thread frees the others, and this allocation should reuse their memory.
    long deadlineNs = System.nanoTime() + CLEANER_TIMEOUT_NS;
    try {
      while (reservedBytes > reachableBytes && deadlineNs - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadlineNs - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static long computeLimit(long reachableBytes) {
    Runtime runtime = Runtime.getRuntime();
    long usedHeapBytes = runtime.totalMemory() - runtime.freeMemory();
    return reachableBytes + Math.max(MIN_HEADROOM_BYTES, reachableBytes + usedHeapBytes);
  }
}
