package dev.tutti.aeron.shm;

import static dev.tutti.shaded.agrona.BitUtil.CACHE_LINE_LENGTH;
import static java.util.Objects.requireNonNull;

import dev.tutti.shaded.agrona.BitUtil;
import dev.tutti.shaded.agrona.UnsafeApi;
import dev.tutti.transport.RegionTable;
import dev.tutti.transport.SharedMemory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Allocates from this rank's region of the {@link SharedMemoryFile}. A handle is an offset in a
 * region.
 *
 * <p>A region's header starts with its <em>extent</em>: how much of it has been used, which bounds
 * what peers may read, or 0 if its owner could not map the file. An entry for each peer follows,
 * with the position up to which the owner has read that peer's ring buffer.
 */
public final class SharedMemoryAllocator implements SharedMemory, AutoCloseable {

  private final @Nullable SharedMemoryFile file;
  private final long localRegionAddress;
  private final int headerBytes;

  /** By rank: the read-only address of its region, or 0. */
  private final long[] regionAddresses;

  /** By rank: the offset of its entry in the other regions' headers. */
  private final int[] entryOffsets;

  private final int localEntryOffset;
  private final @Nullable RegionAllocator allocator;
  private final Map<Long, Long> sharedBytesByAddress = new HashMap<>();
  private final @Nullable JvmRegionTables jvmTables;
  private final @Nullable RegionTable localTable;
  private volatile long extent;

  private boolean closed;

  private SharedMemoryAllocator(
      @Nullable SharedMemoryFile file,
      @Nullable JvmRegionTables jvmTables,
      int rank,
      int rankCount,
      int[] localRanks) {
    this.file = file;
    this.jvmTables = jvmTables;
    localTable = jvmTables == null ? null : jvmTables.getTable(rank);
    localRegionAddress = file == null ? 0 : file.getLocalRegionAddress();
    headerBytes = SharedMemoryFile.computeHeaderBytes(localRanks.length);
    regionAddresses = new long[rankCount];
    entryOffsets = new int[rankCount];
    allocator = file == null ? null : new RegionAllocator(file, headerBytes);
    if (file != null) {
      for (int index = 0; index < localRanks.length; index++) {
        regionAddresses[localRanks[index]] = file.getReadableRegionAddress(index);
        entryOffsets[localRanks[index]] = (1 + index) * SharedMemoryFile.ENTRY_BYTES;
      }
      extendTo(headerBytes);
    }
    localEntryOffset = entryOffsets[rank];
  }

  public static SharedMemoryAllocator createUnshared(int rankCount) {
    return new SharedMemoryAllocator(null, null, 0, rankCount, new int[0]);
  }

  /** Shares nothing if the file cannot be mapped, as under a limit on address space. */
  public static SharedMemoryAllocator mapFile(
      Path path, int rank, int rankCount, int[] localRanks, Path fileSystem, long reservedBytes) {
    try {
      int index = Arrays.binarySearch(localRanks, rank);
      var file = new SharedMemoryFile(path, index, localRanks.length, fileSystem, reservedBytes);
      return new SharedMemoryAllocator(
          file, JvmRegionTables.register(path, rank, rankCount), rank, rankCount, localRanks);
    } catch (IOException e) {
      return createUnshared(rankCount);
    }
  }

  @Override
  public long allocate(long byteCount) {
    if (byteCount < 0 || byteCount > Long.MAX_VALUE / 2) {
      throw new OutOfMemoryError("Cannot allocate " + byteCount + " bytes");
    }
    long rounded = BitUtil.align(Math.max(byteCount, 1), CACHE_LINE_LENGTH);
    long shared = allocateShared(rounded);
    if (shared != 0) {
      return shared;
    }
    long block = UnsafeApi.allocateMemory(rounded + CACHE_LINE_LENGTH);
    long address = (block + CACHE_LINE_LENGTH) & -CACHE_LINE_LENGTH;
    UnsafeApi.putLong(address - Long.BYTES, block);
    return address;
  }

  private synchronized long allocateShared(long byteCount) {
    long offset = allocator == null || closed ? FreeList.NONE : allocator.allocate(byteCount);
    if (offset == FreeList.NONE) {
      return 0;
    }
    if (offset + byteCount > extent) {
      extendTo(BitUtil.align(offset + byteCount, SharedMemoryFile.GRANULE_BYTES));
    }
    sharedBytesByAddress.put(localRegionAddress + offset, byteCount);
    return localRegionAddress + offset;
  }

  /** As {@link SharedMemoryFile#allocateFrameBuffer}. */
  public synchronized int allocateFrameBuffer(int localIndex) {
    return file == null || closed
        ? SharedMemoryFile.NO_FRAME_BUFFER
        : file.allocateFrameBuffer(localIndex);
  }

  /** Returns 0 if {@code bufferIndex} is out of range. */
  public long getFrameBufferAddress(long bufferIndex) {
    return file == null ? 0 : file.getFrameBufferAddress(bufferIndex);
  }

  /** Whether both ranks have mapped the file. */
  public boolean isSharedWith(int peer) {
    return getExtent(peer) > 0;
  }

  /** The free space that the host's ranks can still share. */
  public long getSpareBytes() {
    return file == null ? 0 : file.getSpareBytes();
  }

  private void extendTo(long end) {
    extent = end;
    UnsafeApi.putLongRelease(null, localRegionAddress, end);
  }

  @Override
  public void free(long address) {
    if (localTable == null) {
      freeBlock(address);
    } else {
      localTable.runAfterReaders(() -> freeBlock(address));
    }
  }

  private synchronized void freeBlock(long address) {
    var byteCount = sharedBytesByAddress.remove(address);
    if (byteCount == null) {
      UnsafeApi.freeMemory(UnsafeApi.getLong(address - Long.BYTES));
    } else {
      requireNonNull(allocator).free(address - localRegionAddress, byteCount);
      unmapIfUnused();
    }
  }

  /** As {@link RegionAllocator#releaseIdlePages}. */
  public void releaseIdlePages(long nowNs) {
    if (allocator != null && allocator.isReleaseDue(nowNs)) {
      synchronized (this) {
        if (!closed) {
          allocator.releaseIdlePages(nowNs);
        }
      }
    }
  }

  @Override
  public long getHandle(int peer, long address, long byteCount) {
    long offset = address - localRegionAddress;
    return isWithinExtent(extent, offset, byteCount) && isSharedWith(peer) ? offset : PRIVATE;
  }

  @Override
  public long resolveHandle(int peer, long handle, long byteCount) {
    return isWithinExtent(getExtent(peer), handle, byteCount) ? regionAddresses[peer] + handle : 0;
  }

  @Override
  public @Nullable RegionTable getLocalRegionTable() {
    return localTable;
  }

  @Override
  public @Nullable RegionTable getRegionTable(int peer) {
    return jvmTables == null ? null : jvmTables.getTable(peer);
  }

  /** Publishes that the ring buffer from {@code peer} has been read up to {@code position}. */
  public void acknowledgePosition(int peer, long position) {
    UnsafeApi.putLongRelease(null, localRegionAddress + entryOffsets[peer], position);
  }

  public long getAcknowledgedPosition(int peer) {
    return UnsafeApi.getLongAcquire(null, regionAddresses[peer] + localEntryOffset);
  }

  private long getExtent(int peer) {
    return regionAddresses[peer] == 0 ? 0 : UnsafeApi.getLongAcquire(null, regionAddresses[peer]);
  }

  private boolean isWithinExtent(long extent, long offset, long byteCount) {
    return offset >= headerBytes && byteCount >= 0 && byteCount <= extent - offset;
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      Arrays.fill(regionAddresses, 0);
      if (jvmTables != null) {
        jvmTables.release();
      }
      unmapIfUnused();
    }
  }

  private void unmapIfUnused() {
    if (closed && file != null && sharedBytesByAddress.isEmpty()) {
      file.close();
    }
  }
}
