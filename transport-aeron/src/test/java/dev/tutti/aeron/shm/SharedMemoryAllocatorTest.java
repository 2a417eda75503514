package dev.tutti.aeron.shm;

import static dev.tutti.transport.SharedMemory.PRIVATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.aeron.SharedMemoryTempDirFactory;
import dev.tutti.aeron.common.RankDirectory;
import dev.tutti.shaded.agrona.UnsafeApi;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ranks 0 and 2 share a host, and rank 1 is elsewhere. */
class SharedMemoryAllocatorTest {
  @TempDir(factory = SharedMemoryTempDirFactory.class)
  Path root;

  RankDirectory directory;
  SharedMemoryAllocator owner;
  SharedMemoryAllocator reader;

  @BeforeEach
  void mapFile() throws IOException {
    directory = new RankDirectory(root);
    SharedMemoryFile.create(directory.getPath().resolve("memory"), 2);
    owner = mapFile(2, 0);
    reader = mapFile(0, 0);
  }

  private SharedMemoryAllocator mapFile(int rank, long reservedBytes) {

    return SharedMemoryAllocator.mapFile(
        directory.getPath().resolve("memory"), rank, 3, new int[] {0, 2}, root, reservedBytes);
  }

  @AfterEach
  void close() {
    owner.close();
    reader.close();
    directory.close();
  }

  @Test
  void ranksOfOneJvmFindEachOthersRegionTables() {
    assertThat(reader.getRegionTable(2)).isNotNull().isSameAs(owner.getLocalRegionTable());
    assertThat(owner.getRegionTable(0)).isNotNull().isSameAs(reader.getLocalRegionTable());
    assertThat(owner.getRegionTable(1)).isNull();
  }

  @Test
  void blockIsNotReusedWhileAViewIsBeingRead() {
    long address = owner.allocate(4096);
    reader.getRegionTable(2).addReader();
    owner.free(address);
    long duringRead = owner.allocate(4096);
    reader.getRegionTable(2).removeReader();
    long afterRead = owner.allocate(4096);
    assertThat(duringRead).isNotEqualTo(address);
    assertThat(afterRead).isEqualTo(address);
    owner.free(duringRead);
    owner.free(afterRead);
  }

  @Test
  void peerReadsSharedAllocation() {
    long address = owner.allocate(3 << 20);
    long last = address + (3 << 20) - 8;
    UnsafeApi.putLong(last, 42);
    assertThat(UnsafeApi.getLong(reader.resolveHandle(2, owner.getHandle(0, last, 8), 8)))
        .isEqualTo(42);
    assertThat(owner.getHandle(1, last, 8)).isEqualTo(PRIVATE);
    assertThat(owner.getHandle(0, last, 1 << 20)).isEqualTo(PRIVATE);
    owner.free(address);
  }

  @Test
  void invalidHandlesResolveToZero() {
    long address = owner.allocate(100);
    long handle = owner.getHandle(0, address, 100);
    for (long invalidHandle : new long[] {PRIVATE, 0, 1 << 20, Long.MAX_VALUE, Long.MIN_VALUE}) {
      assertThat(reader.resolveHandle(2, invalidHandle, 8)).isZero();
    }
    for (long byteCount : new long[] {-1, 1 << 20, Long.MAX_VALUE, Long.MIN_VALUE}) {
      assertThat(reader.resolveHandle(2, handle, byteCount)).isZero();
    }
    assertThat(reader.resolveHandle(1, handle, 8)).isZero();
    owner.free(address);
  }

  @Test
  void memoryIsPrivateWhenTheFileSystemIsFull() {
    try (var exhausted = mapFile(2, Long.MAX_VALUE)) {
      long address = exhausted.allocate(1000);
      UnsafeApi.setMemory(address, 1000, (byte) 1);
      assertThat(address % 64).isZero();
      assertThat(exhausted.getHandle(0, address, 1000)).isEqualTo(PRIVATE);
      exhausted.free(address);
    }
    assertThatThrownBy(() -> owner.allocate(1L << 60)).isInstanceOf(OutOfMemoryError.class);
  }

  @Test
  void memoryOutlivesTheTransport() {
    long address = owner.allocate(8);
    UnsafeApi.putLong(address, 7);
    owner.close();
    assertThat(UnsafeApi.getLong(address)).isEqualTo(7);
    owner.free(address);
    owner.free(owner.allocate(8));
  }

  @Test
  void blocksNeverOverlapAndFreedSpaceIsReused() {
    var random = new SplittableRandom(1);
    var live = new TreeMap<Long, Long>();
    var order = new ArrayList<Long>();
    for (int step = 0; step < 20_000; step++) {
      long byteCount = random.nextLong(1L << random.nextInt(1, 18));
      long address = owner.allocate(byteCount);
      assertThat(address % 64).isZero();
      assertThat(owner.getHandle(0, address, byteCount)).isBetween(0L, 8L << 20);
      assertThat(live.subMap(address, address + byteCount + (byteCount == 0 ? 1 : 0))).isEmpty();
      assertThat(live.lowerKey(address) == null ? 0 : live.lowerEntry(address).getValue())
          .isLessThanOrEqualTo(address);
      live.put(address, address + byteCount);
      order.add(address);
      if (order.size() > 50) {
        long freedAddress = order.remove(random.nextInt(order.size()));
        live.remove(freedAddress);
        owner.free(freedAddress);
      }
    }
    order.forEach(owner::free);
    long largeBlock = owner.allocate(16 << 20);
    assertThat(owner.getHandle(0, largeBlock, 16 << 20))
        .isEqualTo(SharedMemoryFile.computeHeaderBytes(2));
    owner.free(largeBlock);
  }
}
