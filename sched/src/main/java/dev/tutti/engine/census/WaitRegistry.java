package dev.tutti.engine.census;

import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.Waitable;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The threads that are in an untimed wait on one engine, and that engine's state as the {@link
 * ThreadCensus} needs it. Thread-safe, since any engine of the JVM may take a census.
 */
public final class WaitRegistry {
  private static final Set<WaitRegistry> OPEN_REGISTRIES = ConcurrentHashMap.newKeySet();
  private static final long MAX_STATE_AGE_NS = TimeUnit.SECONDS.toNanos(1);

  /** Tells the ranks of one job from those of another job in the same JVM. */
  public record EngineId(int rank, long nonce) {}

  /** One untimed wait. */
  public static final class WaitEntry {
    final Waitable awaited;
    final long startNs;

    /** Stops advancing while the thread runs a callback inside its wait. */
    public volatile long lastPollNs;

    private @Nullable WaitEntry enclosing;

    private WaitEntry(Waitable waitable, long startNs) {
      this.awaited = waitable;
      this.startNs = startNs;
      lastPollNs = startNs;
    }
  }

  public final EngineId engineId;

  private final Map<Long, WaitEntry> entriesByThreadId = new ConcurrentHashMap<>();
  private volatile boolean hasPendingOperations;
  private volatile boolean quiescent;
  private volatile long publishedNs = System.nanoTime();

  public WaitRegistry(int rank) {
    engineId = new EngineId(rank, ThreadLocalRandom.current().nextLong());
  }

  static Collection<WaitRegistry> getOpenRegistries() {
    return OPEN_REGISTRIES;
  }

  public void open() {
    OPEN_REGISTRIES.add(this);
  }

  public void close() {
    OPEN_REGISTRIES.remove(this);
  }

  public WaitEntry beginWait(Waitable waitable, long startNs) {
    var entry = new WaitEntry(waitable, startNs);
    entry.enclosing = entriesByThreadId.put(Thread.currentThread().threadId(), entry);
    return entry;
  }

  public void endWait(WaitEntry entry) {
    long threadId = Thread.currentThread().threadId();
    if (entry.enclosing == null) {
      entriesByThreadId.remove(threadId);
    } else {
      entriesByThreadId.put(threadId, entry.enclosing);
    }
  }

  Map<Long, WaitEntry> getEntriesByThreadId() {
    return entriesByThreadId;
  }

  public int getWaiterCount() {
    return entriesByThreadId.size();
  }

  public boolean hasWaitLongerThan(long durationNs) {
    long nowNs = System.nanoTime();
    return entriesByThreadId.values().stream().anyMatch(e -> nowNs - e.startNs >= durationNs);
  }

  /** Whether a thread waits for this operation itself, and not for a stage that depends on it. */
  public boolean isDirectlyAwaited(Operation operation) {
    return entriesByThreadId.values().stream()
        .anyMatch(e -> e.awaited.equals(operation) || e.awaited.equals(operation.listener));
  }

  /** With {@code isQuiescent}, only a message can complete any of the pending operations. */
  public void publishState(boolean hasPending, boolean isQuiescent) {
    hasPendingOperations = hasPending;
    quiescent = isQuiescent;
    publishedNs = System.nanoTime();
  }

  /** Whether a message to this engine could resume a thread or run a callback. */
  boolean awaitsMessages() {
    return hasPendingOperations || !entriesByThreadId.isEmpty();
  }

  /** The state is stale while the engine's owner is in an op's kernel. */
  boolean isQuiescent() {
    return quiescent && System.nanoTime() - publishedNs < MAX_STATE_AGE_NS;
  }
}
