package dev.tutti.engine.buffer;

import dev.tutti.shaded.agrona.UnsafeApi;
import dev.tutti.shaded.agrona.collections.Long2ObjectHashMap;
import dev.tutti.shaded.agrona.collections.LongArrayList;
import dev.tutti.transport.SharedMemory;

/**
 * Native memory for scratch and for messages that must wait. Freed buffers are kept while their
 * size is in use, since fresh pages cost more than the copy into them.
 */
public final class BufferPool {
  private static final long MIN_BUFFER_BYTES = 64;
  private static final long MAX_POOLED_BYTES = 256L << 20;

  private final SharedMemory shared;
  private final long minSharedBytes;
  private final Long2ObjectHashMap<SizeClass> sizeClasses = new Long2ObjectHashMap<>();
  private long pooledBytes;

  /** Buffers of at least {@code minSharedBytes} are shared, so that peers can read them. */
  public BufferPool(SharedMemory shared, long minSharedBytes) {
    this.shared = shared;
    this.minSharedBytes = minSharedBytes;
  }

  public long acquire(long byteCount) {
    long size = roundUp(byteCount);
    SizeClass sizeClass = sizeClasses.get(size);
    if (sizeClass == null || sizeClass.addresses.isEmpty()) {
      return size >= minSharedBytes ? shared.allocate(size) : UnsafeApi.allocateMemory(size);
    }
    pooledBytes -= size;
    long address = sizeClass.addresses.removeAt(sizeClass.addresses.size() - 1);
    sizeClass.unusedCount = Math.min(sizeClass.unusedCount, sizeClass.addresses.size());
    return address;
  }

  public void release(long address, long byteCount) {
    long size = roundUp(byteCount);
    if (pooledBytes + size > MAX_POOLED_BYTES) {
      free(address, size);
      return;
    }
    pooledBytes += size;
    sizeClasses.computeIfAbsent(size, (long key) -> new SizeClass(key)).addresses.addLong(address);
  }

  /** Frees the buffers that have not been used since the last call. */
  public void trim() {
    for (SizeClass sizeClass : sizeClasses.values()) {
      for (int i = 0; i < sizeClass.unusedCount; i++) {
        free(sizeClass.addresses.removeAt(sizeClass.addresses.size() - 1), sizeClass.size);
        pooledBytes -= sizeClass.size;
      }
      sizeClass.unusedCount = sizeClass.addresses.size();
    }
  }

  public void close() {
    trim();
    trim();
  }

  private void free(long address, long size) {
    if (size >= minSharedBytes) {
      shared.free(address);
    } else {
      UnsafeApi.freeMemory(address);
    }
  }

  /** Four size classes for each power of two waste at most a quarter. */
  private static long roundUp(long byteCount) {
    long grain = Math.max(MIN_BUFFER_BYTES, Long.highestOneBit(byteCount) / 4);
    return Math.max(MIN_BUFFER_BYTES, Math.addExact(byteCount, grain - 1) & -grain);
  }

  private static final class SizeClass {
    final long size;
    final LongArrayList addresses = new LongArrayList();
    int unusedCount;

    SizeClass(long size) {
      this.size = size;
    }
  }
}
