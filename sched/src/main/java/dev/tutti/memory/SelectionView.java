package dev.tutti.memory;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Blocks of equal size that are selected from a parent region. A check visits either the blocks or
 * the parent's sources, whichever are fewer: a parent may have far more sources than the view has
 * bytes, and exponentially many if selections of one span are concatenated repeatedly.
 */
abstract sealed class SelectionView extends MemoryView permits StridedView, IndexedView {
  final MemoryRegion parent;
  final long blockBytes;

  SelectionView(long bytes, MemoryRegion parent, long blockBytes) {
    super(bytes, parent.getViewDepth() + 1, parent.getSourceCount(), parent.hasSegments());
    this.parent = parent;
    this.blockBytes = blockBytes;
  }

  /** Returns the offset in the parent of the byte at {@code offset}. */
  abstract long getParentOffset(long offset);

  /** Like {@link #forEachFootprint}, without visiting the blocks. */
  abstract void forEachEnclosingFootprint(
      long offset, long length, boolean exact, FootprintConsumer consumer);

  @Override
  final void forEachFootprint(long offset, long length, boolean exact, FootprintConsumer consumer) {
    if (!hasFewBlocks(length)) {
      forEachEnclosingFootprint(offset, length, exact, consumer);
      return;
    }
    for (long end = offset + length; offset < end; offset += countBytes(offset, end)) {
      parent.forEachFootprint(getParentOffset(offset), countBytes(offset, end), exact, consumer);
    }
  }

  @Override
  final @Nullable MemoryRegion findSegmentRegion(
      long offset, long length, Predicate<MemoryRegion> condition) {
    if (!hasFewBlocks(length)) {
      return parent.findSegmentRegion(condition);
    }
    MemoryRegion found = null;
    for (long end = offset + length;
        found == null && offset < end;
        offset += countBytes(offset, end)) {
      found = parent.findSegmentRegion(getParentOffset(offset), countBytes(offset, end), condition);
    }
    return found;
  }

  /** Returns the number of bytes from {@code offset} to the end of its block, or to {@code end}. */
  final long countBytes(long offset, long end) {
    return Math.min(end - offset, blockBytes - offset % blockBytes);
  }

  private boolean hasFewBlocks(long length) {
    return sourceCount > 1 && length / blockBytes <= sourceCount;
  }
}
