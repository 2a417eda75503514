package dev.tutti.internal.future;

import dev.tutti.shaded.agrona.collections.Long2LongCounterMap;
import org.jspecify.annotations.Nullable;

/** Counts how often each key has occurred. Most instances see one key, which needs no map. */
final class OccurrenceCounter {
  private long firstKey;
  private long firstCount;
  private @Nullable Long2LongCounterMap otherCounts;

  long getAndIncrement(long key) {
    if (firstCount == 0 || key == firstKey) {
      firstKey = key;
      return firstCount++;
    }
    if (otherCounts == null) {
      otherCounts = new Long2LongCounterMap(0);
    }
    return otherCounts.getAndIncrement(key);
  }
}
