package dev.tutti.memory;

import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** The items of a parent region that an index list names. */
final class IndexedView extends SelectionView {
  /** Up to this many items of the parent per index, a bit set is smaller than a sorted copy. */
  private static final long MAX_BIT_SET_SPARSITY = 64;

  private final IndexedItems items;

  IndexedView(MemoryRegion parent, IndexedItems items) {
    super(items.getByteCount(), parent, items.itemBytes());
    this.items = items;
  }

  @Override
  void transfer(boolean packs, long offset, @Nullable Object packedBase, long packed, long length) {
    long itemBytes = items.itemBytes();
    int item = (int) (offset / itemBytes);
    long skippedBytes = offset % itemBytes;
    while (length > 0) {
      int itemCount = 1;
      long movedBytes = Math.min(length, itemBytes - skippedBytes);
      if (movedBytes == itemBytes && !parent.checked()) {
        itemCount = (int) (length / itemBytes);
        movedBytes *= itemCount;
        if (packs) {
          PackKernels.pack(
              packedBase, packed, parent.base(), parent.address(), items, item, item + itemCount);
        } else {
          PackKernels.unpack(
              parent.base(), parent.address(), packedBase, packed, items, item, item + itemCount);
        }
      } else {
        long parentOffset = items.indices()[item] * itemBytes + skippedBytes;
        ViewOps.transfer(packs, parent, parentOffset, packedBase, packed, movedBytes);
      }
      item += itemCount;
      skippedBytes = 0;
      packed += movedBytes;
      length -= movedBytes;
    }
  }

  @Override
  void findRun(long offset, long maxBytes, MemoryRun run) {
    int[] indices = items.indices();
    long itemBytes = items.itemBytes();
    int item = (int) (offset / itemBytes);
    long skippedBytes = offset % itemBytes;
    long runBytes = itemBytes - skippedBytes;
    for (int next = item + 1;
        runBytes < maxBytes && indices[next] == indices[next - 1] + 1;
        next++) {
      runBytes += itemBytes;
    }
    run.find(parent, indices[item] * itemBytes + skippedBytes, Math.min(maxBytes, runBytes));
  }

  @Override
  long getParentOffset(long offset) {
    return items.indices()[(int) (offset / blockBytes)] * blockBytes + offset % blockBytes;
  }

  @Override
  void forEachEnclosingFootprint(
      long offset, long length, boolean exact, FootprintConsumer consumer) {
    parent.forEachFootprint(0, parent.bytes(), false, consumer);
  }

  @Override
  boolean computeHasRepeats() {
    return hasDuplicateIndex() || (Overlaps.hasRepeats(parent) && super.computeHasRepeats());
  }

  private boolean hasDuplicateIndex() {
    int[] indices = items.indices();
    long parentItemCount = parent.bytes() / items.itemBytes();
    if (parentItemCount > MAX_BIT_SET_SPARSITY * indices.length) {
      int[] sorted = indices.clone();
      Arrays.sort(sorted);
      int n = 1;
      while (n < sorted.length && sorted[n] != sorted[n - 1]) {
        n++;
      }
      return n < sorted.length;
    }
    var listed = new BitSet((int) Math.min(parentItemCount, Integer.MAX_VALUE));
    for (int index : indices) {
      listed.set(index);
    }
    return listed.cardinality() < indices.length;
  }

  @Override
  String explainRepeat(long firstOffset, long secondOffset, long elementBytes) {
    int index = items.indices()[(int) (firstOffset / items.itemBytes())];
    return index == items.indices()[(int) (secondOffset / items.itemBytes())]
        ? " (indices has %d twice)".formatted(index)
        : "";
  }
}
