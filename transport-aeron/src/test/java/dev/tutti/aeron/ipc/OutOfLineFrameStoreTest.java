package dev.tutti.aeron.ipc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.tutti.aeron.SharedMemoryTempDirFactory;
import dev.tutti.aeron.common.RankDirectory;
import dev.tutti.aeron.shm.SharedMemoryAllocator;
import dev.tutti.aeron.shm.SharedMemoryFile;
import dev.tutti.shaded.agrona.UnsafeApi;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutOfLineFrameStoreTest {
  private static final int RANK_COUNT = 3;

  @TempDir(factory = SharedMemoryTempDirFactory.class)
  Path root;

  private final List<SharedMemoryAllocator> memories = new ArrayList<>();
  private final List<OutOfLineFrameStore> stores = new ArrayList<>();
  private final Arena arena = Arena.ofShared();
  private RankDirectory directory;

  private record SentFrame(
      int source, int destination, long address, MemorySegment pointer, int bytes, long fill) {}

  @BeforeEach
  void createFile() throws IOException {
    directory = new RankDirectory(root);
    SharedMemoryFile.create(directory.getPath().resolve("memory"), RANK_COUNT);
  }

  private void mapFile(long reservedBytes) {

    int[] all = IntStream.range(0, RANK_COUNT).toArray();
    for (int rank : all) {
      var memory =
          SharedMemoryAllocator.mapFile(
              directory.getPath().resolve("memory"), rank, RANK_COUNT, all, root, reservedBytes);
      memories.add(memory);

      stores.add(new OutOfLineFrameStore(memory, RANK_COUNT, RANK_COUNT));
    }
  }

  private void mapWithSpare(long byteCount) {
    long usable = root.toFile().getUsableSpace();
    assumeThat(usable).isGreaterThan(byteCount);
    mapFile(usable - byteCount);
  }

  @AfterEach
  void close() {
    stores.forEach(OutOfLineFrameStore::close);
    memories.forEach(SharedMemoryAllocator::close);
    directory.close();
    arena.close();
  }

  @Test
  void sendReusesLastReceivedBuffer() {
    mapFile(0);
    long read = receive(send(0, 1, 1000, 1));
    assertThat(send(1, 2, 5000, 2).address).isEqualTo(read);
  }

  @Test
  void unreadFramesAreNeverOverwrittenUnderRandomTraffic() {
    mapFile(0);
    var random = new SplittableRandom(1);
    var inFlight = new ArrayDeque<SentFrame>();
    for (int phase = 0; phase < 60; phase++) {

      int senders = random.nextInt(RANK_COUNT) + 1;
      int backlog = 1 << random.nextInt(9);
      for (int step = 0; step < 400; step++) {
        int source = (phase + random.nextInt(senders)) % RANK_COUNT;
        int destination = (source + random.nextInt(1, senders == 1 ? 2 : RANK_COUNT)) % RANK_COUNT;
        int byteCount =
            random.nextInt(FrameRingBuffer.computeMaxFrameBytes(RANK_COUNT) >> random.nextInt(6))
                + 1;
        SentFrame frame = send(source, destination, byteCount, random.nextLong());
        if (frame != null) {
          inFlight.add(frame);
        }
        if (frame == null || inFlight.size() > backlog) {
          receive(inFlight.remove());
        }
      }
    }
    inFlight.forEach(this::receive);
  }

  @Test
  void fullRingAppliesBackPressureUntilFrameIsReleased() {
    mapWithSpare(16 << 20);
    var inFlight = new ArrayDeque<SentFrame>();
    for (SentFrame frame; (frame = send(0, 1, 16 << 10, inFlight.size())) != null; ) {
      inFlight.add(frame);
    }
    assertThat(inFlight).hasSize(15);
    receive(inFlight.remove());
    inFlight.add(send(0, 1, 16 << 10, -1));
    inFlight.forEach(this::receive);
  }

  @Test
  void pooledBuffersAreNotAllocatedWhenSpaceIsLow() {
    mapWithSpare(16 << 20);
    long read = receive(send(0, 1, 1000, 1));
    assertThat(send(1, 2, 1000, 2).address).isNotEqualTo(read);
  }

  @Test
  void fullFileSystemFallsBackToInlineFrames() {
    mapFile(Long.MAX_VALUE / 2);
    assertThat(stores.getFirst().claim(1, 1000)).isEqualTo(OutOfLineFrameStore.UNSHARED);
  }

  @Test
  void corruptPointerResolvesToZero() {
    mapFile(0);
    long pointer = send(0, 1, 1000, 1).pointer.address();
    OutOfLineFrameStore reader = stores.get(1);
    for (int byteCount : new int[] {-1, SharedMemoryFile.FRAME_BUFFER_BYTES, Integer.MAX_VALUE}) {
      assertThat(reader.resolvePointer(0, pointer, byteCount)).isZero();
    }
    for (long bufferIndex :
        new long[] {-1, RANK_COUNT * SharedMemoryFile.FRAME_BUFFERS_PER_RANK, 1L << 32}) {
      UnsafeApi.putLong(pointer, bufferIndex);
      assertThat(reader.resolvePointer(0, pointer, 1000)).isZero();
    }
  }

  /** Returns null under back pressure. */
  private SentFrame send(int source, int destination, int byteCount, long fill) {
    long address = stores.get(source).claim(destination, byteCount);
    if (address == 0) {
      return null;
    }
    UnsafeApi.setMemory(address, byteCount, (byte) fill);
    MemorySegment pointer = arena.allocate(32, 8);
    stores.get(source).commit(pointer.address());
    return new SentFrame(source, destination, address, pointer, byteCount, fill);
  }

  /** Verifies and releases the frame, and returns its address. */
  private long receive(SentFrame frame) {
    OutOfLineFrameStore store = stores.get(frame.destination);
    long address = store.resolvePointer(frame.source, frame.pointer.address(), frame.bytes);
    int matchingBytes = 0;
    while (matchingBytes < frame.bytes
        && UnsafeApi.getByte(address + matchingBytes) == (byte) frame.fill) {
      matchingBytes++;
    }
    assertThat(matchingBytes).isEqualTo(frame.bytes);

    store.release(frame.source, frame.pointer.address());
    return address;
  }
}
