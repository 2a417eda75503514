package dev.tutti.memory;

import dev.tutti.shaded.agrona.BitUtil;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Two thread-local native buffers for operands, aligned for any type. */
public record StagingBuffers(MemoryRegion left, MemoryRegion right) {
  /** Small enough for both buffers to stay in the L1 cache, along with the streamed data. */
  private static final long DEFAULT_CAPACITY = 8 * 1024;

  /** Returns the size of a staged chunk: a positive multiple of {@code unitBytes}. */
  public static long getChunkBytes(long unitBytes) {
    return Math.max(unitBytes, DEFAULT_CAPACITY - DEFAULT_CAPACITY % unitBytes);
  }

  /** Returns this thread's buffers in {@code holder}, of at least {@code bytes} bytes each. */
  public static StagingBuffers getForCurrentThread(ThreadLocal<StagingBuffers> holder, long bytes) {
    StagingBuffers buffers = holder.get();
    if (buffers == null || buffers.left.bytes() < bytes) {
      long capacity = Math.max(bytes, DEFAULT_CAPACITY);
      buffers = new StagingBuffers(allocate(capacity), allocate(capacity));
      holder.set(buffers);
    }
    return buffers;
  }

  private static MemoryRegion allocate(long bytes) {
    MemorySegment segment = Arena.ofAuto().allocate(bytes, BitUtil.CACHE_LINE_LENGTH);
    return new MemoryRegion(null, segment.address(), bytes, segment, false);
  }
}
