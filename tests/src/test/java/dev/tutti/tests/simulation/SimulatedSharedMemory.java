package dev.tutti.tests.simulation;

import dev.tutti.shaded.agrona.UnsafeApi;
import dev.tutti.transport.RegionTable;
import dev.tutti.transport.SharedMemory;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Shared memory for simulated ranks. Blocks are poisoned on allocation and free, and never reused.
 */
final class SimulatedSharedMemory implements AutoCloseable {
  static final byte POISON = (byte) 0xA5;

  private static final class SimulatedBlock {
    int owner;
    long byteCount;
    boolean freed;
  }

  private final TreeMap<Long, SimulatedBlock> blocks = new TreeMap<>();

  private final Map<Integer, RegionTable> regionTables = new HashMap<>();

  SharedMemory createView(int rank, IntPredicate sharesHost, IntPredicate sharesJvm) {
    regionTables.put(rank, new RegionTable());
    return new SharedMemory() {
      @Override
      public long allocate(long bytes) {
        long address = UnsafeApi.allocateMemory(bytes);
        UnsafeApi.setMemory(address, bytes, POISON);
        var block = new SimulatedBlock();
        block.owner = rank;
        block.byteCount = bytes;
        blocks.put(address, block);
        return address;
      }

      @Override
      public void free(long address) {
        SimulatedBlock block = blocks.get(address);
        if (block.freed) {
          throw new AssertionError("freed twice");
        }
        block.freed = true;
        UnsafeApi.setMemory(address, block.byteCount, POISON);
      }

      @Override
      public long getHandle(int peer, long address, long bytes) {
        return sharesHost.test(peer) && isInBlockOf(rank, address, bytes) ? address : PRIVATE;
      }

      @Override
      public long resolveHandle(int peer, long handle, long bytes) {
        return isInBlockOf(peer, handle, bytes) ? handle : 0;
      }

      @Override
      public RegionTable getLocalRegionTable() {
        return regionTables.get(rank);
      }

      @Override
      public RegionTable getRegionTable(int peer) {
        return sharesHost.test(peer) && sharesJvm.test(peer) ? regionTables.get(peer) : null;
      }
    };
  }

  long countLiveBlocks(int rank) {
    return blocks.values().stream().filter(block -> block.owner == rank && !block.freed).count();
  }

  boolean hasExportedRegions(int rank) {
    return IntStream.range(0, RegionTable.CAPACITY)
        .anyMatch(index -> regionTables.get(rank).getRegion(index) != null);
  }

  private boolean isInBlockOf(int owner, long address, long bytes) {
    Map.Entry<Long, SimulatedBlock> entry = blocks.floorEntry(address);
    return entry != null
        && entry.getValue().owner == owner
        && address + bytes <= entry.getKey() + entry.getValue().byteCount;
  }

  @Override
  public void close() {
    blocks.keySet().forEach(UnsafeApi::freeMemory);
  }
}
