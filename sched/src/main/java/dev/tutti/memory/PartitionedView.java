package dev.tutti.memory;

import java.util.Arrays;

/** A view that consists of non-empty parts, end to end. */
abstract sealed class PartitionedView extends MemoryView permits ConcatView, RowsView {
  /** The offset of each part, followed by the view's size. */
  final long[] offsets;

  PartitionedView(long[] offsets, int depth, long sourceCount, boolean hasSegments) {
    super(offsets[offsets.length - 1], depth, sourceCount, hasSegments);
    this.offsets = offsets;
  }

  /** Returns the index of the part that contains {@code offset}, at once if parts have one size. */
  final int findPart(long offset) {
    int estimate = (int) Math.min(offset / offsets[1], offsets.length - 2);
    if (offsets[estimate] <= offset && offset < offsets[estimate + 1]) {
      return estimate;
    }
    int index = Arrays.binarySearch(offsets, offset);
    return index >= 0 ? index : -index - 2;
  }

  /** Returns how many bytes of {@code part} lie between {@code offset} and {@code end}. */
  final long countBytes(int part, long offset, long end) {
    return Math.min(end, offsets[part + 1]) - offset;
  }
}
