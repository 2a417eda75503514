package dev.tutti.memory;

import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A regular sequence of byte offsets that starts at 0: one run of adjacent bytes, or {@code count}
 * copies of a block. Its size depends only on its number of axes.
 *
 * @param stride the distance between the starts of two blocks; less than the block's extent only if
 *     the block is a run
 * @param block null for a run
 * @param bytes the length of the sequence
 * @param extent the largest offset, plus one
 */
public record StridedShape(
    long count, long stride, @Nullable StridedShape block, long bytes, long extent) {
  public static StridedShape ofRun(long bytes) {
    return new StridedShape(1, bytes, null, bytes, bytes);
  }

  /** Returns one or more copies of this shape, merging runs and axes that are adjacent. */
  public StridedShape repeat(long copyCount, long copyStride) {
    if (copyCount == 1) {
      return this;
    }
    if (copyStride == count * stride) {
      return block == null ? ofRun(copyCount * bytes) : block.repeat(copyCount * count, stride);
    }
    return new StridedShape(
        copyCount, copyStride, this, copyCount * bytes, (copyCount - 1) * copyStride + extent);
  }

  /** Whether its blocks overlap each other. */
  boolean hasRepeats() {
    return block != null && stride < block.extent;
  }

  long getRunBytes() {
    return block == null ? bytes : block.getRunBytes();
  }

  /** Returns the offset of byte {@code index} of the sequence. */
  long getOffset(long index) {
    return block == null
        ? index
        : index / block.bytes * stride + block.getOffset(index % block.bytes);
  }

  /**
   * Splits {@code length} bytes of the sequence, from {@code index}, into at most two shapes per
   * axis, and passes each with its offset plus {@code origin}.
   */
  void forEachPiece(long index, long length, long origin, ObjLongConsumer<StridedShape> action) {
    if (block == null || length == bytes) {
      action.accept(length == bytes ? this : ofRun(length), origin + index);
      return;
    }
    long blockOrigin = origin + index / block.bytes * stride;
    long skippedBytes = index % block.bytes;
    if (skippedBytes > 0) {
      long headBytes = Math.min(length, block.bytes - skippedBytes);
      block.forEachPiece(skippedBytes, headBytes, blockOrigin, action);
      length -= headBytes;
      blockOrigin += stride;
    }
    long blockCount = length / block.bytes;
    if (blockCount > 0) {
      action.accept(block.repeat(blockCount, stride), blockOrigin);
    }
    if (length % block.bytes > 0) {
      block.forEachPiece(0, length % block.bytes, blockOrigin + blockCount * stride, action);
    }
  }

  /**
   * Whether this shape shares an offset with {@code other}, which starts {@code distance} bytes
   * later. Two boxes of one array take a few steps per axis; other shapes at most one per run.
   */
  boolean intersects(StridedShape other, long distance) {
    if (distance >= extent || -distance >= other.extent) {
      return false;
    }
    StridedShape otherBlock = other.hasRepeats() ? null : other.block;
    if (block == null || hasRepeats()) {
      return otherBlock == null || other.intersects(this, -distance);
    }
    if (otherBlock != null && other.stride > stride) {
      return other.intersects(this, -distance);
    }
    // With equal strides, only the difference between the indices of two blocks matters.
    boolean hasSameStride = otherBlock != null && other.stride == stride;
    StridedShape compared = otherBlock != null && hasSameStride ? otherBlock : other;
    long first =
        Math.max(
            hasSameStride ? 1 - other.count : 0,
            Math.floorDiv(distance - block.extent, stride) + 1);
    long last = Math.min(count - 1, Math.floorDiv(distance + compared.extent - 1, stride));
    for (long index = first; index <= last; index++) {
      if (block.intersects(compared, distance - index * stride)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Returns the shape of the offsets that {@code selection} takes from this sequence, starting at
   * byte {@code index}; or null if they are not regular. Neither shape may have repeats.
   */
  @Nullable StridedShape compose(StridedShape selection, long index) {
    if (block == null) {
      return selection;
    }
    long skippedBytes = index % block.bytes;
    if (skippedBytes + selection.extent <= block.bytes) {
      return block.compose(selection, skippedBytes);
    }
    StridedShape selectedBlock = selection.block;
    if (selectedBlock == null) {
      boolean coversWholeBlocks = skippedBytes == 0 && selection.bytes % block.bytes == 0;
      return coversWholeBlocks ? block.repeat(selection.bytes / block.bytes, stride) : null;
    }
    // The selection must repeat with a period that is a whole number of this shape's blocks.
    long period = Math.max(1, block.bytes / selection.stride);
    if (period * selection.stride % block.bytes != 0
        || selection.count % period != 0
        || selection.count == period) {
      return null;
    }
    StridedShape composed = compose(selectedBlock.repeat(period, selection.stride), index);
    return composed == null
        ? null
        : composed.repeat(
            selection.count / period, period * selection.stride / block.bytes * stride);
  }
}
