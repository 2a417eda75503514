package dev.tutti.aeron.shm;

import java.util.TreeMap;
import java.util.TreeSet;

/** The free blocks of a region. Allocates by best fit, and coalesces adjacent blocks. */
final class FreeList {
  static final long NONE = -1;

  private final TreeMap<Long, FreeBlock> byOffset = new TreeMap<>();
  private final TreeSet<FreeBlock> bySize = new TreeSet<>();

  record FreeBlock(long offset, long byteCount) implements Comparable<FreeBlock> {
    long getEnd() {
      return offset + byteCount;
    }

    @Override
    public int compareTo(FreeBlock other) {
      return byteCount != other.byteCount
          ? Long.compare(byteCount, other.byteCount)
          : Long.compare(offset, other.offset);
    }
  }

  /** Returns the offset of {@code byteCount} bytes, or {@link #NONE}. */
  long allocate(long byteCount) {
    var block = bySize.ceiling(new FreeBlock(0, byteCount));
    if (block == null) {
      return NONE;
    }
    removeBlock(block);
    if (block.byteCount > byteCount) {
      addBlock(new FreeBlock(block.offset + byteCount, block.byteCount - byteCount));
    }
    return block.offset;
  }

  /** Returns the coalesced block that contains the freed range. */
  FreeBlock free(long offset, long byteCount) {
    long start = offset - getFreeBytesBefore(offset);
    long end = offset + byteCount;
    var before = byOffset.get(start);
    if (before != null) {
      removeBlock(before);
    }
    var after = byOffset.get(end);
    if (after != null) {
      removeBlock(after);
      end = after.getEnd();
    }
    var merged = new FreeBlock(start, end - start);
    addBlock(merged);
    return merged;
  }

  /** The length of the free block that ends at {@code end}, or 0. */
  private long getFreeBytesBefore(long end) {
    var entry = byOffset.lowerEntry(end);
    return entry != null && entry.getValue().getEnd() == end ? entry.getValue().byteCount : 0;
  }

  private void addBlock(FreeBlock block) {
    byOffset.put(block.offset, block);
    bySize.add(block);
  }

  private void removeBlock(FreeBlock block) {
    byOffset.remove(block.offset);
    bySize.remove(block);
  }
}
