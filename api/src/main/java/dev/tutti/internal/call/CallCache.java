package dev.tutti.internal.call;

import java.util.LinkedHashMap;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A bounded cache of compilation results. Thread-safe; keys must be immutable.
 *
 * <p>A direct-mapped array in front of an LRU map serves repeated calls with one look-up and no
 * lock. A hit in the array does not update the LRU order. Threads that miss at the same time may
 * each compile the value.
 */
public final class CallCache<K, V> {
  /** Immutable, so that a data race publishes it safely. */
  private record CacheEntry<K, V>(K key, V value) {}

  private final @Nullable CacheEntry<K, V>[] recentEntries;
  private final LinkedHashMap<K, CacheEntry<K, V>> entries = new LinkedHashMap<>(4, 0.75f, true);
  private final long maxWeight;
  private final ToLongFunction<V> weigher;
  private long totalWeight;

  /** Creates a cache of at most {@code capacity} values. */
  public CallCache(int capacity) {
    this(capacity, capacity, _ -> 1);
  }

  /**
   * Creates a cache whose values weigh at most {@code maxWeight} in total, unless it has only one.
   */
  @SuppressWarnings({"unchecked", "rawtypes"}) // Java cannot create an array of a generic type.
  CallCache(int arrayLength, long maxWeight, ToLongFunction<V> weigher) {
    recentEntries = new CacheEntry[arrayLength];
    this.maxWeight = maxWeight;
    this.weigher = weigher;
  }

  /** Returns the value of {@code key}, or null if it is not cached. */
  public @Nullable V get(K key) {
    CacheEntry<K, V> entry = recentEntries[computeIndex(key)];
    return entry != null && key.equals(entry.key) ? entry.value : getFromMap(key);
  }

  /** Stores and returns {@code value}, and evicts the least recently used values as needed. */
  public synchronized V put(K key, V value) {
    var entry = new CacheEntry<>(key, value);
    recentEntries[computeIndex(key)] = entry;
    CacheEntry<K, V> replaced = entries.put(key, entry);
    totalWeight +=
        weigher.applyAsLong(value) - (replaced == null ? 0 : weigher.applyAsLong(replaced.value));
    while (totalWeight > maxWeight && entries.size() > 1) {
      evictEldest();
    }
    return value;
  }

  private synchronized @Nullable V getFromMap(K key) {
    CacheEntry<K, V> entry = entries.get(key);
    if (entry == null) {
      return null;
    }
    recentEntries[computeIndex(key)] = entry;
    return entry.value;
  }

  @SuppressWarnings("ReferenceEquality") // The array and the map share their entries.
  private void evictEldest() {
    CacheEntry<K, V> eldest = entries.pollFirstEntry().getValue();
    totalWeight -= weigher.applyAsLong(eldest.value);
    int index = computeIndex(eldest.key);
    if (recentEntries[index] == eldest) {
      recentEntries[index] = null;
    }
  }

  /** Fibonacci hashing, scaled to the array's length. */
  private int computeIndex(K key) {
    return (int)
        ((Integer.toUnsignedLong(key.hashCode() * 0x9E3779B9) * recentEntries.length)
            >>> Integer.SIZE);
  }
}
