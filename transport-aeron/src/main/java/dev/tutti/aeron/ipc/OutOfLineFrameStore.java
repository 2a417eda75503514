package dev.tutti.aeron.ipc;

import dev.tutti.aeron.shm.SharedMemoryAllocator;
import dev.tutti.aeron.shm.SharedMemoryFile;
import dev.tutti.shaded.agrona.CloseHelper;
import dev.tutti.shaded.agrona.UnsafeApi;
import org.jspecify.annotations.Nullable;

/**
 * Stores the frames that are too large for a log, which then holds a <em>pointer</em> to them. A
 * frame uses the {@link FrameBufferPool} if this rank holds a buffer, and otherwise the {@link
 * FrameRingBuffer} to its destination.
 */
final class OutOfLineFrameStore implements AutoCloseable {
  /** Returned by {@link #claim} if shared memory is exhausted, so the frame must be sent inline. */
  static final long UNSHARED = -1;

  // A pointer holds a buffer index and POOLED, or a handle and the frame's end position in its
  // ring.
  private static final int HANDLE_OFFSET = 0;
  private static final int END_POSITION_OFFSET = 8;
  private static final long POOLED = -1;

  private final SharedMemoryAllocator memory;
  private final int localRankCount;

  private final FrameBufferPool bufferPool;
  private final @Nullable FrameRingBuffer[] rings;

  /** Null if the claimed frame is in a pooled buffer. */
  private @Nullable FrameRingBuffer claimedRing;

  private int claimedBytes;

  OutOfLineFrameStore(SharedMemoryAllocator memory, int rankCount, int localRankCount) {
    this.memory = memory;
    this.localRankCount = localRankCount;
    bufferPool = new FrameBufferPool(memory);
    rings = new FrameRingBuffer[rankCount];
  }

  /** Returns the address for a frame, 0 under back pressure, or {@link #UNSHARED}. */
  long claim(int peer, int byteCount) {
    claimedBytes = byteCount;
    if (memory.isSharedWith(peer) && bufferPool.ensureAvailable()) {
      claimedRing = null;
      return memory.getFrameBufferAddress(bufferPool.peekBuffer()) + FrameRingBuffer.FRAME_OFFSET;
    }
    FrameRingBuffer ring = getRing(peer);
    if (!ring.isShared()) {
      return UNSHARED;
    }
    claimedRing = ring;
    return ring.hasCapacity(byteCount) ? ring.getNextFrameAddress(byteCount) : 0;
  }

  int getClaimedBytes() {
    return claimedBytes;
  }

  /** Commits the claimed frame, and writes its pointer at the address {@code pointer}. */
  void commit(long pointer) {
    FrameRingBuffer ring = claimedRing;
    if (ring == null) {
      UnsafeApi.putLong(pointer + HANDLE_OFFSET, bufferPool.acquireBuffer());
      UnsafeApi.putLong(pointer + END_POSITION_OFFSET, POOLED);
    } else {
      UnsafeApi.putLong(pointer + HANDLE_OFFSET, ring.commitFrame(claimedBytes));
      UnsafeApi.putLong(pointer + END_POSITION_OFFSET, ring.getPosition());
    }
  }

  /** The address of a frame from {@code peer}, or 0 if its pointer is corrupt. */
  long resolvePointer(int peer, long pointer, int byteCount) {
    long handle = UnsafeApi.getLong(pointer + HANDLE_OFFSET);
    if (UnsafeApi.getLong(pointer + END_POSITION_OFFSET) != POOLED) {
      return memory.resolveHandle(peer, handle, byteCount);
    }
    long bufferAddress = memory.getFrameBufferAddress(handle);
    return bufferAddress == 0
            || byteCount < 0
            || byteCount > SharedMemoryFile.FRAME_BUFFER_BYTES - FrameRingBuffer.FRAME_OFFSET
        ? 0
        : bufferAddress + FrameRingBuffer.FRAME_OFFSET;
  }

  /** Frees the storage of a frame that has been read. */
  void release(int peer, long pointer) {
    long endPosition = UnsafeApi.getLong(pointer + END_POSITION_OFFSET);
    if (endPosition == POOLED) {
      bufferPool.releaseBuffer((int) UnsafeApi.getLong(pointer + HANDLE_OFFSET));
    } else {
      memory.acknowledgePosition(peer, endPosition);
    }
  }

  private FrameRingBuffer getRing(int peer) {
    FrameRingBuffer ring = rings[peer];
    if (ring == null) {
      ring = new FrameRingBuffer(memory, peer, localRankCount);
      rings[peer] = ring;
    }
    return ring;
  }

  @Override
  public void close() {
    CloseHelper.closeAll(rings);
  }
}
