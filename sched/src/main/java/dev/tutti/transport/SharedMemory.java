package dev.tutti.transport;

import org.jspecify.annotations.Nullable;

/** Native memory that the other ranks of a host can read directly. Thread-safe. */
public interface SharedMemory {
  /** The handle of memory that a peer cannot read. */
  long PRIVATE = -1;

  /**
   * Returns the address of uninitialized memory, aligned to 64 bytes. It is private if shared
   * memory is exhausted, and stays mapped until it is freed, even after the transport has closed.
   *
   * @throws OutOfMemoryError if private memory is exhausted too
   */
  long allocate(long byteCount);

  void free(long address);

  /**
   * Returns the handle by which {@code peer} can read a range. Allocates nothing.
   *
   * @return {@link #PRIVATE} unless the whole range is in shared memory that {@code peer} can read
   */
  long getHandle(int peer, long address, long byteCount);

  /**
   * Returns the local address of a peer's range, which is readable until the transport closes.
   * Allocates nothing.
   *
   * @return 0 unless the whole range is in memory that {@code peer} has shared
   */
  long resolveHandle(int peer, long handle, long byteCount);

  /** Returns this rank's table, whose readers delay {@link #free}, or null if it has none. */
  default @Nullable RegionTable getLocalRegionTable() {
    return null;
  }

  /** Returns null unless {@code peer} shares this rank's JVM and class loader. */
  default @Nullable RegionTable getRegionTable(int peer) {
    return null;
  }
}
