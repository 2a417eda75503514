package dev.tutti.engine.protocol;

import dev.tutti.engine.buffer.BufferPool;
import dev.tutti.engine.state.Operation;
import dev.tutti.hash.Hashes;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.shaded.agrona.collections.Hashing;
import dev.tutti.shaded.agrona.collections.Long2ObjectHashMap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The operations that are pending, and those whose listeners have yet to be notified. */
public final class OperationRegistry {
  private final BufferPool buffers;
  private static final int INITIAL_CAPACITY = 64;

  /** Its iterators are not cached, so that they may nest. */
  private final Long2ObjectHashMap<Operation> pending =
      new Long2ObjectHashMap<>(INITIAL_CAPACITY, Hashing.DEFAULT_LOAD_FACTOR, false);

  private final DeferredFrees deferredFrees = new DeferredFrees(pending.values());
  private @Nullable Operation latestFinished;
  private long startedCount;
  private long finishedCount;
  private boolean anyArenaClosed;

  public OperationRegistry(BufferPool buffers) {
    this.buffers = buffers;
  }

  public void begin(Operation operation) {
    operation.reset();
    operation.startIndex = startedCount++;
    if (anyArenaClosed && operation.hasClosedMemory()) {
      guardClosedSlots(operation.slots);
    }

    if (operation.observer != null) {
      // The sequence number that it is about to take, by which a trace pairs it across ranks.
      operation.sequence = operation.context.nextSequence;
      operation.observer.onStart(operation);
    }
  }

  /**
   * An arena can close between a call's argument checks and the start of its operation, such as the
   * second of a composite call. Its memory may be reused by then, so every access must fail.
   */
  private static void guardClosedSlots(MemoryRegion[] slots) {
    for (int i = 0; i < slots.length; i++) {
      slots[i] = slots[i].guardIfClosed();
    }
  }

  public void register(Operation operation, long key) {
    operation.key = key;
    operation.registered = true;
    pending.put(key, operation);
  }

  /** Registers it under a key that no message has, unless it is registered or complete. */
  public void registerWithoutSequence(Operation operation) {
    if (!operation.registered && !operation.isComplete()) {
      register(operation, Hashes.mix(0, operation.startIndex));
    }
  }

  public @Nullable Operation find(long key) {
    return pending.get(key);
  }

  public int count() {
    return pending.size();
  }

  public long finishedCount() {
    return finishedCount;
  }

  /** A copy, oldest first. */
  public List<Operation> listByAge() {
    List<Operation> list = new ArrayList<>(pending.values());
    list.sort(Comparator.comparingLong(operation -> operation.startIndex));
    return list;
  }

  /** A view, which costs nothing but must not be used while anything finishes. */
  public Iterable<Operation> viewPending() {
    return pending.values();
  }

  /** From here on the engine never touches the operation's memory. */
  public void finish(Operation operation) {
    if (operation.registered) {
      operation.registered = false;
      pending.remove(operation.key);
    }
    if (operation.scratchAddress != 0) {
      buffers.release(operation.scratchAddress, operation.schedule.getScratchBytes());
      operation.scratchAddress = 0;
    }
    if (operation.observer != null) {
      operation.observer.onFinish(operation);
    }
    finishedCount++;
    if (operation.listener != null) {
      operation.nextFinished = latestFinished;
      latestFinished = operation;
    }
    operation.markComplete();
  }

  /** Unlinks the finished operations that have listeners, and returns the earliest. */
  public @Nullable Operation takeFinished() {
    Operation earliest = null;
    while (latestFinished != null) {
      Operation operation = latestFinished;
      latestFinished = operation.nextFinished;
      operation.nextFinished = earliest;
      earliest = operation;
    }
    return earliest;
  }

  public void runWhenMemoryIsUnused(long address, long byteCount, Runnable action) {
    anyArenaClosed = true;
    deferredFrees.add(address, byteCount, action);
  }

  /** Shrinks the table after a burst. */
  public void trim() {
    if (pending.capacity() > Math.max(INITIAL_CAPACITY, 16L * pending.size())) {
      pending.compact();
    }
  }

  public void freeUnusedMemory() {
    deferredFrees.freeUnreferenced();
  }
}
