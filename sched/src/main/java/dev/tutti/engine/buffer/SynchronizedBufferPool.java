package dev.tutti.engine.buffer;

import dev.tutti.memory.BufferAllocator;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.transport.SharedMemory;

/**
 * Buffers that are filled before an operation starts, or read after it ends. They have their own
 * lock, so they are available both under the engine's and outside it. Only large ones are shared
 * with peers, since a send from shared memory waits for its receive.
 */
public final class SynchronizedBufferPool implements BufferAllocator {
  private final BufferPool buffers;
  private boolean closed;

  public SynchronizedBufferPool(SharedMemory shared, long eagerBytes) {
    // A buffer grows by doubling, and is then rounded up to its size class.
    buffers = new BufferPool(shared, 3 * eagerBytes);
  }

  @Override
  public synchronized MemoryRegion allocate(long byteCount) {
    return MemoryRegion.ofAddress(buffers.acquire(byteCount), byteCount);
  }

  @Override
  public synchronized void free(MemoryRegion buffer) {
    buffers.release(buffer.address(), buffer.bytes());
    if (closed) {
      buffers.close();
    }
  }

  public synchronized void trim() {
    buffers.trim();
  }

  public synchronized void close() {
    closed = true;
    buffers.close();
  }
}
