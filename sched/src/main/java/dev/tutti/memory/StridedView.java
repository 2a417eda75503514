package dev.tutti.memory;

import org.jspecify.annotations.Nullable;

/**
 * The bytes of a parent region, which has exactly the shape's extent, at the offsets of a shape.
 */
final class StridedView extends SelectionView {
  final StridedShape shape;

  StridedView(MemoryRegion parent, StridedShape shape) {
    super(shape.bytes(), parent, shape.getRunBytes());
    this.shape = shape;
  }

  @Override
  void transfer(boolean packs, long offset, @Nullable Object packedBase, long packed, long length) {
    transferAxis(packs, shape, 0, offset, packedBase, packed, length);
  }

  /** Transfers a range of {@code axis}, which starts at {@code origin} in the parent. */
  private void transferAxis(
      boolean packs,
      StridedShape axis,
      long origin,
      long offset,
      @Nullable Object packedBase,
      long packed,
      long length) {
    StridedShape block = axis.block();
    if (block == null) {
      ViewOps.transfer(packs, parent, origin + offset, packedBase, packed, length);
      return;
    }
    long blockBytes = block.bytes();
    if (offset != 0) {
      origin += offset / blockBytes * axis.stride();
      offset %= blockBytes;
    }
    while (length > 0) {
      long blockCount = 1;
      long movedBytes = Math.min(length, blockBytes - offset);
      if (movedBytes == blockBytes && block.block() == null && !parent.checked()) {
        blockCount = length == axis.bytes() ? axis.count() : length / blockBytes;
        movedBytes *= blockCount;
        long address = parent.address() + origin;
        if (packs) {
          StridedKernels.copy(
              packedBase,
              packed,
              blockBytes,
              parent.base(),
              address,
              axis.stride(),
              blockCount,
              blockBytes);
        } else {
          StridedKernels.copy(
              parent.base(),
              address,
              axis.stride(),
              packedBase,
              packed,
              blockBytes,
              blockCount,
              blockBytes);
        }
      } else {
        transferAxis(packs, block, origin, offset, packedBase, packed, movedBytes);
      }
      origin += blockCount * axis.stride();
      offset = 0;
      packed += movedBytes;
      length -= movedBytes;
    }
  }

  @Override
  void findRun(long offset, long maxBytes, MemoryRun run) {
    run.find(parent, shape.getOffset(offset), countBytes(offset, offset + maxBytes));
  }

  @Override
  long getParentOffset(long offset) {
    return shape.getOffset(offset);
  }

  @Override
  void forEachEnclosingFootprint(
      long offset, long length, boolean exact, FootprintConsumer consumer) {
    shape.forEachPiece(
        offset,
        length,
        0,
        (piece, origin) -> {
          if (parent.isContiguous()) {
            consumer.accept(parent.base(), parent.address() + origin, piece, exact);
          } else {
            parent.forEachFootprint(origin, piece.extent(), false, consumer);
          }
        });
  }

  @Override
  boolean computeHasRepeats() {
    return shape.hasRepeats() || (Overlaps.hasRepeats(parent) && super.computeHasRepeats());
  }

  @Override
  String explainRepeat(long firstOffset, long secondOffset, long elementBytes) {
    return shape.hasRepeats()
        ? " (stride %d is less than blockLength %d)"
            .formatted(shape.stride() / elementBytes, blockBytes / elementBytes)
        : "";
  }
}
