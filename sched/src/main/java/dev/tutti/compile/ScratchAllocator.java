package dev.tutti.compile;

import dev.tutti.shaded.agrona.BitUtil;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/** Compacts the sparse scratch address space to the ranges that nodes still use. */
final class ScratchAllocator {
  private static final long SMALL_ALIGNMENT = 16;

  private ScratchAllocator() {}

  /** Relocates the scratch operands of {@code nodes}, and returns the scratch size in bytes. */
  static long compactScratch(List<IrNode> nodes) {
    TreeMap<Long, Long> ends = new TreeMap<>();
    for (IrNode node : nodes) {
      recordUse(ends, node.target);
      recordUse(ends, node.left);
      recordUse(ends, node.right);
    }
    TreeMap<Long, Long> shifts = new TreeMap<>();
    long shift = 0;
    long coveredEnd = 0;
    for (Map.Entry<Long, Long> usedRange : ends.entrySet()) {
      long start = usedRange.getKey();
      if (start >= coveredEnd) {
        boolean small = usedRange.getValue() - start < BitUtil.CACHE_LINE_LENGTH;
        long alignment = small ? SMALL_ALIGNMENT : BitUtil.CACHE_LINE_LENGTH;
        shift = BitUtil.align(coveredEnd + shift, alignment) - start;
        shifts.put(start, shift);
      }
      coveredEnd = Math.max(coveredEnd, usedRange.getValue());
    }
    for (IrNode node : nodes) {
      node.target = relocateExtent(shifts, node.target);
      node.left = relocateExtent(shifts, node.left);
      node.right = relocateExtent(shifts, node.right);
    }
    return coveredEnd + shift;
  }

  private static void recordUse(NavigableMap<Long, Long> ends, Extent extent) {
    if (extent.isScratch() && !extent.isEmpty()) {
      ends.put(extent.offset(), Math.max(extent.end(), ends.getOrDefault(extent.offset(), 0L)));
    }
  }

  private static Extent relocateExtent(NavigableMap<Long, Long> shifts, Extent extent) {
    if (!extent.isScratch()) {
      return extent;
    }
    if (extent.isEmpty()) {
      return Extent.NONE;
    }
    long shift = Objects.requireNonNull(shifts.floorEntry(extent.offset())).getValue();
    return extent.slice(shift, extent.bytes());
  }
}
