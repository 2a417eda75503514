package dev.tutti.compile;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Maps each byte of each slot to a value or null. */
final class RangeMap<V> {
  /** A range whose bytes all map to {@code value}. */
  record ValueRange<V>(Extent extent, @Nullable V value) {}

  /** By slot, then by start offset. Each value applies up to the next start offset. */
  private final Map<Integer, TreeMap<Long, @Nullable V>> slots = new HashMap<>();

  /** Returns the ranges that partition {@code extent}, in ascending order. */
  List<ValueRange<V>> get(Extent extent) {
    if (extent.isEmpty()) {
      return List.of();
    }
    TreeMap<Long, @Nullable V> starts = slots.get(extent.slot());
    if (starts == null) {
      return List.of(new ValueRange<>(extent, null));
    }
    List<ValueRange<V>> runs = new ArrayList<>(2);
    for (long offset = extent.offset(); offset < extent.end(); ) {
      Long next = starts.higherKey(offset);
      long end = next == null ? extent.end() : Math.min(next, extent.end());
      runs.add(
          new ValueRange<>(
              new Extent(extent.slot(), offset, end - offset), getValueAt(starts, offset)));
      offset = end;
    }
    return Collections.unmodifiableList(runs);
  }

  void put(Extent extent, @Nullable V value) {
    TreeMap<Long, @Nullable V> starts = slots.get(extent.slot());
    if (extent.isEmpty() || (starts == null && value == null)) {
      return;
    }
    if (starts == null) {
      starts = new TreeMap<>();
      slots.put(extent.slot(), starts);
    }
    Long start = extent.offset();
    starts.put(extent.end(), getValueAt(starts, extent.end()));
    starts.put(start, value);
    for (Long next; (next = starts.higherKey(start)) != null && next < extent.end(); ) {
      starts.remove(next);
    }
  }

  private @Nullable V getValueAt(NavigableMap<Long, @Nullable V> starts, long offset) {
    var entry = starts.floorEntry(offset);
    return entry == null ? null : entry.getValue();
  }
}
