package dev.tutti.data;

import dev.tutti.memory.MemoryOps;
import dev.tutti.memory.Reducer;
import dev.tutti.memory.StagingBuffers;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Runs a user-defined kernel on copies of its operands. Copying within the cache is cheap, and the
 * kernel receives only aligned native segments: its call sites stay monomorphic, and a kernel that
 * retains a segment or indexes out of bounds cannot access the transport's buffers.
 */
final class UserOpReducer implements Reducer {
  private static final ThreadLocal<StagingBuffers> STAGING_BUFFERS = new ThreadLocal<>();

  private final Op.Kernel kernel;
  private final long elementBytes;
  private final long maxChunkBytes;

  /** The most recent segments, so that a repeated call allocates nothing. Data races are benign. */
  private @Nullable StagedOperands cachedOperands;

  private record StagedOperands(StagingBuffers buffers, MemorySegment left, MemorySegment right) {}

  UserOpReducer(Op.Kernel kernel, long elementBytes) {
    this.kernel = kernel;
    this.elementBytes = elementBytes;
    maxChunkBytes = StagingBuffers.getChunkBytes(elementBytes);
  }

  @Override
  public long unitBytes() {
    return elementBytes;
  }

  @Override
  public void reduce(
      @Nullable Object targetBase,
      long target,
      @Nullable Object leftBase,
      long left,
      @Nullable Object rightBase,
      long right,
      long bytes) {
    StagingBuffers buffers = StagingBuffers.getForCurrentThread(STAGING_BUFFERS, maxChunkBytes);
    for (long offset = 0; offset < bytes; offset += maxChunkBytes) {
      long chunkBytes = Math.min(maxChunkBytes, bytes - offset);
      MemoryOps.copy(null, buffers.left().address(), leftBase, left + offset, chunkBytes);
      MemoryOps.copy(null, buffers.right().address(), rightBase, right + offset, chunkBytes);
      StagedOperands operands = getOperands(buffers, chunkBytes);
      kernel.apply(operands.left, operands.right, chunkBytes / elementBytes);
      MemoryOps.copy(targetBase, target + offset, null, buffers.right().address(), chunkBytes);
    }
  }

  private StagedOperands getOperands(StagingBuffers buffers, long bytes) {
    StagedOperands operands = cachedOperands;
    if (operands == null || operands.buffers != buffers || operands.right.byteSize() != bytes) {
      MemorySegment left = buffers.left().asSegment().asSlice(0, bytes).asReadOnly();
      operands = new StagedOperands(buffers, left, buffers.right().asSegment().asSlice(0, bytes));
      cachedOperands = operands;
    }
    return operands;
  }
}
