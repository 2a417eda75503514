package dev.tutti.verify.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Maps address ranges to labels, at a cost that is independent of their length. */
public final class IntervalMap<T> {
  /** The half-open range from {@code start} to {@code end}; the label is null if it is unmapped. */
  public record LabeledInterval<T>(long start, long end, @Nullable T label) {
    public long bytes() {
      return end - start;
    }
  }

  /** Each label applies from its key up to the next key. */
  private final TreeMap<Long, @Nullable T> boundaries = new TreeMap<>();

  public void put(long start, long end, T label) {
    if (start < end) {
      boundaries.put(end, getLabel(end));
      boundaries.put(start, label);
      for (long key; (key = boundaries.higherKey(start)) < end; ) {
        boundaries.remove(key);
      }
    }
  }

  /** Returns the intervals that partition the range from {@code start} to {@code end}, in order. */
  public List<LabeledInterval<T>> get(long start, long end) {
    List<LabeledInterval<T>> ranges = new ArrayList<>(2);
    T label = getLabel(start);
    while (start < end) {
      Map.Entry<Long, @Nullable T> next = boundaries.higherEntry(start);
      long stop = next == null ? end : Math.min(end, next.getKey());
      ranges.add(new LabeledInterval<>(start, stop, label));
      label = next == null ? null : next.getValue();
      start = stop;
    }
    return ranges;
  }

  private @Nullable T getLabel(long address) {
    Map.Entry<Long, @Nullable T> entry = boundaries.floorEntry(address);
    return entry == null ? null : entry.getValue();
  }
}
