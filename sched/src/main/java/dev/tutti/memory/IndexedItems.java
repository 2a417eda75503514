package dev.tutti.memory;

import org.jspecify.annotations.Nullable;

/**
 * The items of a field that a pack or unpack accesses. The arrays are shared, and never modified.
 *
 * @param indices item indices, relative to the address of the step's field operand
 * @param itemBytes the size of an item
 * @param runEnds the exclusive end, in {@code indices}, of each run of consecutive indices; null if
 *     items are copied individually
 */
@SuppressWarnings("ArrayRecordComponent") // Millions of indices must not be boxed or copied.
public record IndexedItems(int[] indices, long itemBytes, int @Nullable [] runEnds) {
  /** The mean run length from which one copy per run is faster than one per item. */
  private static final int MIN_MEAN_RUN_LENGTH = 12;

  public IndexedItems(int[] indices, long itemBytes) {
    this(indices, itemBytes, null);
  }

  public long getByteCount() {
    return indices.length * itemBytes;
  }

  /** Returns these items with {@code runEnds} if the runs are long, as on a grid's faces. */
  public IndexedItems coalesceRuns() {
    int maxRunCount = indices.length / MIN_MEAN_RUN_LENGTH;
    int runCount = 1;
    for (int n = 1; n < indices.length && runCount <= maxRunCount; n++) {
      int gap = indices[n] - indices[n - 1] - 1;
      // Without a branch, which scattered indices would mispredict.
      runCount += (gap | -gap) >>> (Integer.SIZE - 1);
    }
    if (runCount > maxRunCount) {
      return this;
    }
    int[] ends = new int[runCount];
    for (int n = 1, run = 0; n <= indices.length; n++) {
      if (n == indices.length || indices[n] != indices[n - 1] + 1) {
        ends[run++] = n;
      }
    }
    return new IndexedItems(indices, itemBytes, ends);
  }
}
