package dev.tutti.memory;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.tutti.shaded.agrona.UnsafeApi;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * {@link MemoryOps} for checked operands. Those whose arena may close concurrently are accessed
 * only through their segments, which check liveness; non-contiguous ones through {@link ViewOps}.
 */
final class CheckedMemoryOps {
  private static final ThreadLocal<StagingBuffers> STAGING_BUFFERS = new ThreadLocal<>();

  private CheckedMemoryOps() {}

  static void copy(
      MemoryRegion target, long targetOffset, MemoryRegion source, long sourceOffset, long bytes) {
    if (target.isContiguous() && source.isContiguous()) {
      copySegments(target, targetOffset, source, sourceOffset, bytes);
    } else {
      ViewOps.copy(target, targetOffset, source, sourceOffset, bytes);
    }
  }

  private static void copySegments(
      MemoryRegion target, long targetOffset, MemoryRegion source, long sourceOffset, long bytes) {
    MemorySegment to = getSegment(target);
    MemorySegment from = getSegment(source);
    long maxChunkBytes = MemoryOps.getChunkBytes(bytes);
    for (long offset = 0; offset < bytes; offset += maxChunkBytes) {
      long chunkBytes = Math.min(maxChunkBytes, bytes - offset);
      MemorySegment.copy(from, sourceOffset + offset, to, targetOffset + offset, chunkBytes);
    }
  }

  static void reduce(
      Reducer reducer,
      MemoryRegion target,
      long targetOffset,
      MemoryRegion left,
      long leftOffset,
      MemoryRegion right,
      long rightOffset,
      long bytes) {
    if (target.isContiguous() && left.isContiguous() && right.isContiguous()) {
      reduceStaged(reducer, target, targetOffset, left, leftOffset, right, rightOffset, bytes);
    } else {
      ViewOps.reduce(reducer, target, targetOffset, left, leftOffset, right, rightOffset, bytes);
    }
  }

  /** Reduces chunk by chunk, with each checked operand copied through a staging buffer. */
  static void reduceStaged(
      Reducer reducer,
      MemoryRegion target,
      long targetOffset,
      MemoryRegion left,
      long leftOffset,
      MemoryRegion right,
      long rightOffset,
      long bytes) {
    long maxChunkBytes = StagingBuffers.getChunkBytes(reducer.unitBytes());
    StagingBuffers buffers = StagingBuffers.getForCurrentThread(STAGING_BUFFERS, maxChunkBytes);
    MemoryRegion stagedLeft = left.checked() ? buffers.left() : left;
    MemoryRegion stagedRight = right.checked() ? buffers.right() : right;
    MemoryRegion result = target.checked() ? buffers.right() : target;
    for (long offset = 0; offset < bytes; offset += maxChunkBytes) {
      long chunkBytes = Math.min(maxChunkBytes, bytes - offset);
      long stagedLeftOffset = stageOperand(stagedLeft, left, leftOffset + offset, chunkBytes);
      long stagedRightOffset = stageOperand(stagedRight, right, rightOffset + offset, chunkBytes);
      long resultOffset = target.checked() ? 0 : targetOffset + offset;
      MemoryOps.reduce(
          reducer,
          result,
          resultOffset,
          stagedLeft,
          stagedLeftOffset,
          stagedRight,
          stagedRightOffset,
          chunkBytes);
      if (target.checked()) {
        copy(target, targetOffset + offset, result, 0, chunkBytes);
      }
    }
  }

  /** {@link ViewOps#transfer} for a contiguous region. */
  static void transfer(
      boolean packs,
      MemoryRegion region,
      long offset,
      @Nullable Object packedBase,
      long packed,
      long bytes) {
    MemorySegment segment = region.asSegment();
    if (bytes == Long.BYTES && packs) {
      UnsafeApi.putLongUnaligned(packedBase, packed, segment.get(JAVA_LONG_UNALIGNED, offset));
    } else if (bytes == Long.BYTES) {
      segment.set(JAVA_LONG_UNALIGNED, offset, UnsafeApi.getLongUnaligned(packedBase, packed));
    } else {
      var other = new MemoryRegion(packedBase, packed, bytes, null, false);
      copySegments(
          packs ? other : region,
          packs ? 0 : offset,
          packs ? region : other,
          packs ? offset : 0,
          bytes);
    }
  }

  static void unpackReduce(
      Reducer reducer,
      MemoryRegion target,
      long targetOffset,
      MemoryRegion source,
      long sourceOffset,
      IndexedItems items) {
    long itemBytes = items.itemBytes();
    for (int index : items.indices()) {
      long item = targetOffset + index * itemBytes;
      reduce(reducer, target, item, target, item, source, sourceOffset, itemBytes);
      sourceOffset += itemBytes;
    }
  }

  /**
   * Copies {@code operand} to {@code buffer} if it is checked. Returns the offset of the data: in
   * {@code buffer} if copied, else in {@code operand}.
   */
  private static long stageOperand(
      MemoryRegion buffer, MemoryRegion operand, long offset, long bytes) {
    if (!operand.checked()) {
      return offset;
    }
    copy(buffer, 0, operand, offset, bytes);
    return 0;
  }

  /** An unchecked region remains valid even if its segment's arena is closed or confined. */
  private static MemorySegment getSegment(MemoryRegion memory) {
    return memory.checked() ? memory.asSegment() : memory.asUncheckedSegment();
  }
}
