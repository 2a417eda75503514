package dev.tutti.data;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The count and displacement of each rank's block in a span, in elements. Immutable, since the
 * arrays are copied, and compared by value.
 */
public final class Layout {
  private final long[] counts;
  private final long[] offsets;
  private final long total;
  private final long extent;
  private final boolean overlapping;
  private final int hash;

  private Layout(long[] counts, long[] offsets) {
    if (counts.length != offsets.length) {
      throw new IllegalArgumentException(
          "counts has %d entries, but displacements has %d"
              .formatted(counts.length, offsets.length));
    }
    long total = 0;
    long extent = 0;
    int hash = 0;
    boolean ascending = true;
    for (int rank = 0; rank < counts.length; rank++) {
      long count = requireNonNegative("counts", counts, rank);
      long offset = requireNonNegative("displacements", offsets, rank);
      total += count;
      if (total < 0 || offset + count < 0) {
        throw new IllegalArgumentException(
            "counts[%d] is %d, so the layout exceeds 2^63 - 1 elements".formatted(rank, count));
      }
      if (count > 0) {
        ascending &= offset >= extent;
        extent = Math.max(extent, offset + count);
      }
      hash = 31 * (31 * hash + Long.hashCode(count)) + Long.hashCode(offset);
    }
    this.counts = counts;
    this.offsets = offsets;
    this.total = total;
    this.extent = extent;
    this.hash = hash;
    overlapping = !ascending && hasOverlap(counts, offsets);
  }

  /** Blocks that follow each other in rank order, with no gaps. */
  public static Layout of(int[] counts) {
    return createPacked(widen(counts));
  }

  /** Blocks that follow each other in rank order, with no gaps. */
  public static Layout of(long[] counts) {
    return createPacked(counts.clone());
  }

  /** Blocks that start at their displacements, in any order. */
  public static Layout of(int[] counts, int[] displacements) {
    return new Layout(widen(counts), widen(displacements));
  }

  /** Blocks that start at their displacements, in any order. */
  public static Layout of(long[] counts, long[] displacements) {
    return new Layout(counts.clone(), displacements.clone());
  }

  /**
   * Blocks that divide {@code total} elements with no gaps. Their counts differ by at most one, and
   * the larger ones come first.
   */
  public static Layout ofBalanced(long total, int rankCount) {
    if (total < 0 || rankCount < 1) {
      throw new IllegalArgumentException(
          "total is %d and rankCount is %d, but total must be at least 0 and rankCount at least 1"
              .formatted(total, rankCount));
    }
    long[] counts = new long[rankCount];
    Arrays.setAll(counts, rank -> total / rankCount + (rank < total % rankCount ? 1 : 0));
    return createPacked(counts);
  }

  /** The number of blocks. */
  public int ranks() {
    return counts.length;
  }

  public long count(int rank) {
    return counts[rank];
  }

  public long offset(int rank) {
    return offsets[rank];
  }

  /** The sum of the counts. */
  public long total() {
    return total;
  }

  /** The maximum end offset of a non-empty block, which is the minimum element count of a span. */
  public long extent() {
    return extent;
  }

  /** Whether any two blocks overlap. */
  public boolean overlapping() {
    return overlapping;
  }

  private static Layout createPacked(long[] counts) {
    long[] offsets = new long[counts.length];
    for (int rank = 1; rank < counts.length; rank++) {
      offsets[rank] = offsets[rank - 1] + counts[rank - 1];
    }
    return new Layout(counts, offsets);
  }

  private static long[] widen(int[] values) {
    long[] wide = new long[values.length];
    for (int i = 0; i < values.length; i++) {
      wide[i] = values[i];
    }
    return wide;
  }

  private static long requireNonNegative(String argument, long[] values, int rank) {
    if (values[rank] < 0) {
      throw new IllegalArgumentException(
          "%s[%d] is %d, but must not be negative".formatted(argument, rank, values[rank]));
    }
    return values[rank];
  }

  /** Blocks are disjoint if and only if their separately sorted starts and ends alternate. */
  private static boolean hasOverlap(long[] counts, long[] offsets) {
    long[] starts = new long[counts.length];
    long[] ends = new long[counts.length];
    for (int rank = 0; rank < counts.length; rank++) {
      starts[rank] = counts[rank] == 0 ? 0 : offsets[rank];
      ends[rank] = starts[rank] + counts[rank];
    }
    Arrays.sort(starts);
    Arrays.sort(ends);
    for (int i = 1; i < starts.length; i++) {
      if (starts[i] < ends[i - 1]) {
        return true;
      }
    }
    return false;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Layout that
            && hash == that.hash
            && Arrays.equals(counts, that.counts)
            && Arrays.equals(offsets, that.offsets));
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    return "counts " + Arrays.toString(counts) + " at " + Arrays.toString(offsets);
  }
}
