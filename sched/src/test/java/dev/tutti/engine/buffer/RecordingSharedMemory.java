package dev.tutti.engine.buffer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.shaded.agrona.UnsafeApi;
import dev.tutti.transport.RegionTable;
import dev.tutti.transport.SharedMemory;
import java.util.HashMap;
import java.util.Map;

/** Memory that every rank of a test can read, with a record of the blocks that are allocated. */
public final class RecordingSharedMemory implements SharedMemory {
  public final Map<Long, Long> byteCountsByAddress = new HashMap<>();
  private final RegionTable regionTable;

  public RecordingSharedMemory() {
    this(null);
  }

  /** With a {@code regionTable}, the ranks share a JVM. */
  public RecordingSharedMemory(RegionTable regionTable) {
    this.regionTable = regionTable;
  }

  @Override
  public RegionTable getLocalRegionTable() {
    return regionTable;
  }

  @Override
  public RegionTable getRegionTable(int peer) {
    return regionTable;
  }

  @Override
  public long allocate(long byteCount) {
    long address = UnsafeApi.allocateMemory(byteCount);
    byteCountsByAddress.put(address, byteCount);
    return address;
  }

  @Override
  public void free(long address) {
    assertThat(byteCountsByAddress.remove(address)).as("a block that is allocated").isNotNull();
    UnsafeApi.freeMemory(address);
  }

  @Override
  public long getHandle(int peer, long address, long byteCount) {
    boolean shared =
        byteCountsByAddress.entrySet().stream()
            .anyMatch(block ->
                address >= block.getKey()
                    && address + byteCount <= block.getKey() + block.getValue());
    return shared ? address : PRIVATE;
  }

  @Override
  public long resolveHandle(int peer, long handle, long byteCount) {
    return handle;
  }
}
