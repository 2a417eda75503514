package dev.tutti.aeron.ipc;

import dev.tutti.aeron.shm.SharedMemoryAllocator;
import dev.tutti.aeron.shm.SharedMemoryFile;
import dev.tutti.shaded.agrona.collections.IntArrayList;

/**
 * Single-frame buffers whose ownership passes to the receiver. It reuses the buffer for its next
 * send, so each cache line moves between cores once per frame; those of a {@link FrameRingBuffer}
 * move twice.
 *
 * <p>Empty buffers are never returned, so a rank that sends more than it receives runs out.
 */
final class FrameBufferPool {
  /** With less free space than this, spans and rings take priority. */
  private static final long MIN_SPARE_BYTES = 32 << 20;

  private final SharedMemoryAllocator memory;

  /** A stack, since the last buffer read is the most likely to be cached. */
  private final IntArrayList freeBuffers = new IntArrayList();

  private int unallocatedCount = SharedMemoryFile.FRAME_BUFFERS_PER_RANK;

  FrameBufferPool(SharedMemoryAllocator memory) {
    this.memory = memory;
  }

  boolean ensureAvailable() {
    return !freeBuffers.isEmpty() || allocateBuffer();
  }

  /** The index of the next buffer to fill. Requires {@link #ensureAvailable}. */
  int peekBuffer() {
    return freeBuffers.getInt(freeBuffers.size() - 1);
  }

  int acquireBuffer() {
    return freeBuffers.popInt();
  }

  void releaseBuffer(int bufferIndex) {
    freeBuffers.pushInt(bufferIndex);
  }

  private boolean allocateBuffer() {
    int bufferIndex =
        unallocatedCount == 0 || memory.getSpareBytes() < MIN_SPARE_BYTES
            ? SharedMemoryFile.NO_FRAME_BUFFER
            : memory.allocateFrameBuffer(--unallocatedCount);
    if (bufferIndex == SharedMemoryFile.NO_FRAME_BUFFER) {
      unallocatedCount = 0;
      return false;
    }
    releaseBuffer(bufferIndex);
    return true;
  }
}
