package dev.tutti.dsl;

import dev.tutti.memory.IndexedItems;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An immutable sequence of item indices in a field: either a contiguous run, which needs no
 * packing, or an index list.
 */
public final class Picks {
  public static final Picks NONE = run(0, 0);

  private final long first;
  private final long count;
  private final long limit;
  private final int @Nullable [] indices;

  private Picks(long first, long count, long limit, int @Nullable [] indices) {
    this.first = first;
    this.count = count;
    this.limit = limit;
    this.indices = indices;
  }

  public static Picks run(long first, long count) {
    return new Picks(first, count, first + count, null);
  }

  /**
   * Returns a run if {@code indices} are consecutive, otherwise a list. The array is not copied, so
   * the caller must not modify it. Every index must be less than {@code limit}.
   */
  public static Picks of(int[] indices, int limit) {
    for (int i = 1; i < indices.length; i++) {
      if (indices[i] != indices[0] + i) {
        return list(indices, limit);
      }
    }
    return indices.length == 0 ? NONE : run(indices[0], indices.length);
  }

  private static Picks list(int[] indices, int limit) {
    return new Picks(0, indices.length, limit, indices);
  }

  public long count() {
    return count;
  }

  public boolean isRun() {
    return indices == null;
  }

  /** Returns the field index of the n-th item. */
  public long get(int n) {
    return indices == null ? first + n : indices[n];
  }

  /**
   * Returns an inclusive lower bound of the indices; {@link #limit} is the exclusive upper bound.
   */
  public long first() {
    return first;
  }

  public long limit() {
    return limit;
  }

  /** Converts an index list to the operand of a pack or unpack. */
  IndexedItems items(long itemBytes) {
    return new IndexedItems(Objects.requireNonNull(indices), itemBytes);
  }
}
