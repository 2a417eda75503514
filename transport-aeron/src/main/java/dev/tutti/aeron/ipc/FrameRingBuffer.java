package dev.tutti.aeron.ipc;

import static dev.tutti.shaded.agrona.BitUtil.CACHE_LINE_LENGTH;

import dev.tutti.aeron.shm.SharedMemoryAllocator;
import dev.tutti.shaded.agrona.BitUtil;
import dev.tutti.transport.SharedMemory;

/**
 * Holds the large frames for one peer, in the sender's shared memory. Unlike an Aeron log it is
 * never zeroed, and needs no driver to free its space.
 */
final class FrameRingBuffer implements AutoCloseable {
  /** The engine's frame header, which is offset so that the payload starts a cache line. */
  static final int HEADER_BYTES = 32;

  static final int FRAME_OFFSET = CACHE_LINE_LENGTH - HEADER_BYTES;
  private static final int MIN_BYTES = 64 << 10;
  private static final int MAX_BYTES = 256 << 10;
  private static final int BYTES_PER_RANK = 2 << 20;

  private final SharedMemoryAllocator memory;
  private final int peer;

  private final int capacity;
  private final long base;
  private final long baseHandle;
  private long position;
  private long limit;

  FrameRingBuffer(SharedMemoryAllocator memory, int peer, int localRankCount) {
    this.memory = memory;
    this.peer = peer;
    capacity = computeCapacity(localRankCount);
    base = memory.allocate(capacity);
    baseHandle = memory.getHandle(peer, base, capacity);
    limit = capacity;
  }

  /** A quarter of a ring, so that the sender can stay ahead. */
  static int computeMaxFrameBytes(int localRankCount) {
    return computeCapacity(localRankCount) / 4 - FRAME_OFFSET;
  }

  private static int computeCapacity(int localRankCount) {
    return Math.clamp(Integer.highestOneBit(BYTES_PER_RANK / localRankCount), MIN_BYTES, MAX_BYTES);
  }

  /** Whether the peer can read the ring, which it cannot if shared memory was exhausted. */
  boolean isShared() {
    return baseHandle != SharedMemory.PRIVATE;
  }

  boolean hasCapacity(int byteCount) {
    long end = computeStartPosition(byteCount) + computeSlotBytes(byteCount);
    if (end > limit) {
      limit = memory.getAcknowledgedPosition(peer) + capacity;
    }
    return end <= limit;
  }

  /** The address of the next frame. Requires {@link #hasCapacity}. */
  long getNextFrameAddress(int byteCount) {
    return base + (computeStartPosition(byteCount) & (capacity - 1)) + FRAME_OFFSET;
  }

  /** Advances past the frame at {@link #getNextFrameAddress}, and returns its handle. */
  long commitFrame(int byteCount) {
    long handle = baseHandle + (getNextFrameAddress(byteCount) - base);
    position = computeStartPosition(byteCount) + computeSlotBytes(byteCount);
    return handle;
  }

  /** The position that the peer acknowledges once it has read the last committed frame. */
  long getPosition() {
    return position;
  }

  /** A frame never wraps. */
  private long computeStartPosition(int byteCount) {
    long remaining = capacity - (position & (capacity - 1));
    return computeSlotBytes(byteCount) <= remaining ? position : position + remaining;
  }

  private static int computeSlotBytes(int byteCount) {
    return BitUtil.align(FRAME_OFFSET + byteCount, CACHE_LINE_LENGTH);
  }

  @Override
  public void close() {
    memory.free(base);
  }
}
