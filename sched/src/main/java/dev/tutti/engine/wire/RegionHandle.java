package dev.tutti.engine.wire;

import dev.tutti.transport.RegionTable;
import dev.tutti.transport.SharedMemory;

/**
 * The handle in an RTS for memory in the sender's {@link RegionTable}: an entry's index and an
 * offset in its region. It is below {@link SharedMemory#PRIVATE}, unlike a handle of shared memory.
 */
public final class RegionHandle {
  private static final long FIRST_HANDLE = SharedMemory.PRIVATE - 1;

  private RegionHandle() {}

  public static long encode(int index, long offset) {
    return FIRST_HANDLE - (offset * RegionTable.CAPACITY + index);
  }

  public static boolean isRegionHandle(long handle) {
    return handle <= FIRST_HANDLE;
  }

  public static int getIndex(long handle) {
    return (int) ((FIRST_HANDLE - handle) % RegionTable.CAPACITY);
  }

  public static long getOffset(long handle) {
    return (FIRST_HANDLE - handle) / RegionTable.CAPACITY;
  }
}
