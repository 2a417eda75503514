package dev.tutti.transport;

import dev.tutti.memory.MemoryRegion;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The memory that one rank's sends have exported to the other ranks of its JVM, which read it by
 * reference: arrays and views. An entry belongs to the lease with the same index. Thread-safe.
 *
 * <p>A reader may outlast a revoked lease. The garbage collector keeps an array valid for it. A
 * view may also contain blocks of {@link SharedMemory}, so its reader is counted, and no block is
 * freed meanwhile.
 */
public final class RegionTable {
  public static final int CAPACITY = 1024;

  private final AtomicReferenceArray<@Nullable MemoryRegion> regions =
      new AtomicReferenceArray<>(CAPACITY);
  private final AtomicInteger readerCount = new AtomicInteger();
  private final Queue<Runnable> deferredActions = new ConcurrentLinkedQueue<>();

  /** Called by the owner; null removes the entry. */
  public void setRegion(int index, @Nullable MemoryRegion region) {
    regions.setRelease(index, region);
  }

  public @Nullable MemoryRegion getRegion(int index) {
    return regions.getAcquire(index);
  }

  /** Call it before checking the lease, and {@link #removeReader} after the read. */
  public void addReader() {
    readerCount.incrementAndGet();
  }

  public void removeReader() {
    readerCount.decrementAndGet();
    runDeferredActions();
  }

  /** Runs {@code action} once the current readers have finished: now, or on a reader's thread. */
  public void runAfterReaders(Runnable action) {
    deferredActions.add(action);
    runDeferredActions();
  }

  private void runDeferredActions() {
    // The count is read after the action is found, so it includes each reader that preceded it.
    for (Runnable action; (action = deferredActions.peek()) != null && readerCount.get() == 0; ) {
      if (deferredActions.remove(action)) {
        action.run();
      }
    }
  }
}
