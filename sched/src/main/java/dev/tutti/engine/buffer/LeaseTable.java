package dev.tutti.engine.buffer;

import dev.tutti.memory.MemoryRegion;
import dev.tutti.shaded.agrona.UnsafeApi;
import dev.tutti.shaded.agrona.collections.IntArrayList;
import dev.tutti.transport.RegionTable;
import dev.tutti.transport.SharedMemory;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Lets a sender revoke access to memory that a peer may be reading, as it must when its call fails.
 *
 * <p>A lease is a word of shared memory, and an RTS carries its current value, the generation. The
 * reader checks the generation <em>after</em> it has read. Only a revocation writes the word, so
 * the check is a cache hit.
 */
public final class LeaseTable {
  public static final int NONE = -1;

  private static final int CAPACITY = RegionTable.CAPACITY;
  private static final long FIRST_GENERATION = 0x5EED_1EA5_E000_0001L;

  private final SharedMemory shared;
  private final IntArrayList freeLeases = new IntArrayList();
  private final @Nullable RegionTable exportedRegions;
  private long tableAddress;

  public LeaseTable(SharedMemory shared) {
    this.shared = shared;
    exportedRegions = shared.getLocalRegionTable();
  }

  /** Returns {@link #NONE} if all are taken, or if the peer could not see one. */
  public int acquire(int peer) {
    if (tableAddress == 0) {
      tableAddress = shared.allocate((long) CAPACITY * Long.BYTES);
      for (int lease = CAPACITY - 1; lease >= 0; lease--) {
        UnsafeApi.putLong(getAddress(lease), FIRST_GENERATION);
        freeLeases.addInt(lease);
      }
    }
    return freeLeases.isEmpty() || getHandle(peer, 0) == SharedMemory.PRIVATE
        ? NONE
        : freeLeases.popInt();
  }

  public long getHandle(int peer, int lease) {
    return shared.getHandle(peer, getAddress(lease), Long.BYTES);
  }

  public long getGeneration(int lease) {
    return UnsafeApi.getLong(getAddress(lease));
  }

  /** Lets the ranks of this JVM read {@code memory} until the lease is released or revoked. */
  public void exportRegion(int lease, MemoryRegion memory) {
    Objects.requireNonNull(exportedRegions).setRegion(lease, memory);
  }

  public void release(int lease) {
    if (exportedRegions != null) {
      exportedRegions.setRegion(lease, null);
    }
    freeLeases.addInt(lease);
  }

  public void revoke(int lease) {
    UnsafeApi.getAndAddLong(null, getAddress(lease), 1);
    release(lease);
  }

  /** Whether all that this rank has read so far was read under the peer's lease. */
  public boolean isValid(int peer, long handle, long generation) {
    VarHandle.acquireFence();
    long word = shared.resolveHandle(peer, handle, Long.BYTES);
    return word != 0
        && word % Long.BYTES == 0
        && UnsafeApi.getLongVolatile(null, word) == generation;
  }

  public void close() {
    if (tableAddress != 0) {
      shared.free(tableAddress);
    }
  }

  private long getAddress(int lease) {
    return tableAddress + (long) lease * Long.BYTES;
  }
}
