package dev.tutti.memory;

import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Creates regions that select or concatenate bytes of others, each in its simplest form: one run is
 * a contiguous region, and a regular selection of a regular selection is a single view. The caller
 * must have checked the bounds, and that sizes fit in a long.
 */
public final class Views {
  /** Bounds the recursion of a view's methods. */
  private static final int MAX_DEPTH = 64;

  private Views() {}

  /** Returns the bytes of {@code parent} at {@code origin} plus each offset of {@code shape}. */
  public static MemoryRegion selectShape(MemoryRegion parent, long origin, StridedShape shape) {
    if (shape.block() == null) {
      return parent.slice(origin, shape.bytes());
    }
    MemoryRegion bounds = parent.slice(origin, shape.extent());
    if (bounds.base() instanceof StridedView outer
        && !outer.shape.hasRepeats()
        && !shape.hasRepeats()) {
      StridedShape composed = outer.shape.compose(shape, bounds.address());
      if (composed != null) {
        return selectShape(outer.parent, outer.shape.getOffset(bounds.address()), composed);
      }
    }
    return toRegion(new StridedView(bounds, shape));
  }

  /** Returns the items of {@code parent}. The result shares their index list. */
  public static MemoryRegion selectItems(MemoryRegion parent, IndexedItems items) {
    return toRegion(new IndexedView(parent, items));
  }

  /** Returns the arrays end to end. They have one primitive type, and none is null. */
  public static MemoryRegion concatRows(Object[] rows, long elementBytes) {
    Object[] nonEmptyRows = new Object[rows.length];
    long[] offsets = new long[rows.length + 1];
    int count = 0;
    for (Object row : rows) {
      long rowBytes = Array.getLength(row) * elementBytes;
      if (rowBytes > 0) {
        nonEmptyRows[count] = row;
        offsets[count + 1] = Math.addExact(offsets[count], rowBytes);
        count++;
      }
    }
    if (count < rows.length) {
      nonEmptyRows = Arrays.copyOf(nonEmptyRows, count);
      offsets = Arrays.copyOf(offsets, count + 1);
    }
    return count == 0 ? MemoryRegion.EMPTY : toRegion(new RowsView(nonEmptyRows, offsets));
  }

  /** Returns the regions end to end. */
  public static MemoryRegion concat(List<MemoryRegion> regions) {
    List<MemoryRegion> parts = new ArrayList<>(regions.size());
    for (MemoryRegion region : regions) {
      if (region.base() instanceof ConcatView nested) {
        nested.forEachPart(region.address(), region.bytes(), part -> appendPart(parts, part));
      } else if (region.bytes() > 0) {
        appendPart(parts, region);
      }
    }
    return switch (parts.size()) {
      case 0 -> MemoryRegion.EMPTY;
      case 1 -> parts.getFirst();
      default -> toRegion(ConcatView.of(parts));
    };
  }

  private static void appendPart(List<MemoryRegion> parts, MemoryRegion part) {
    MemoryRegion merged = parts.isEmpty() ? null : tryMerge(parts.getLast(), part);
    if (merged == null) {
      parts.add(part);
    } else {
      parts.set(parts.size() - 1, merged);
    }
  }

  /** Returns one region for two that are adjacent, and have one lifetime and access mode. */
  private static @Nullable MemoryRegion tryMerge(MemoryRegion first, MemoryRegion second) {
    if (first.base() != second.base()
        || first.address() + first.bytes() != second.address()
        || first.checked() != second.checked()) {
      return null;
    }
    long bytes = first.bytes() + second.bytes();
    MemorySegment segment = first.segment();
    MemorySegment next = second.segment();
    if (segment == null && next == null) {
      return new MemoryRegion(first.base(), first.address(), bytes, null, first.checked());
    }
    if (segment == null
        || next == null
        || segment.isReadOnly() != next.isReadOnly()
        || (segment.isNative() && !segment.scope().equals(next.scope()))) {
      return null;
    }
    MemorySegment merged =
        segment.isNative()
            ? segment.reinterpret(bytes)
            : new MemoryRegion(first.base(), first.address(), bytes, null, false).asSegment();
    return new MemoryRegion(
        first.base(),
        first.address(),
        bytes,
        segment.isReadOnly() ? merged.asReadOnly() : merged,
        first.checked());
  }

  private static MemoryRegion toRegion(MemoryView view) {
    if (view.depth > MAX_DEPTH) {
      throw new IllegalArgumentException(
          "the span would consist of %d nested selections, but the limit is %d"
              .formatted(view.depth, MAX_DEPTH));
    }
    return view.slice(0, view.bytes);
  }
}
