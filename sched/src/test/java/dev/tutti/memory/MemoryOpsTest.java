package dev.tutti.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.access.DataAccess;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MemoryOpsTest {
  private static final Reducer SUM = DataAccess.getReducer(Op.SUM, Datatype.INT8);

  /** Not commutative, so that swapped operands are detected. */
  private static final Reducer DIFFERENCE =
      DataAccess.getReducer(
          Op.ordered(
              "difference",
              (left, right, count) -> {
                for (long i = 0; i < count; i++) {
                  right.set(
                      JAVA_BYTE, i, (byte) (left.get(JAVA_BYTE, i) - right.get(JAVA_BYTE, i)));
                }
              }),
          Datatype.INT8);

  private final SplittableRandom random = new SplittableRandom(6);

  /** Returns random bytes in heap memory, or in checked or unchecked native memory. */
  private MemoryRegion createRandomRegion(int bytes) {
    byte[] content = new byte[bytes];
    random.nextBytes(content);
    if (random.nextInt(3) == 0) {
      return MemoryRegion.of(MemorySegment.ofArray(content));
    }
    var segment = Arena.ofAuto().allocateFrom(JAVA_BYTE, content);
    return new MemoryRegion(null, segment.address(), bytes, segment, random.nextBoolean());
  }

  private static byte[] getContents(MemoryRegion memory) {
    return memory.asSegment().toArray(JAVA_BYTE);
  }

  private static void assertContents(MemoryRegion memory, byte[] expected) {
    assertThat(Arrays.mismatch(getContents(memory), expected))
        .as("first mismatched byte of %s", memory)
        .isEqualTo(-1);
  }

  @Test
  void copiesMoveExactlyTheirBytes() {
    for (int bytes :
        IntStream.concat(
                IntStream.range(0, 140), IntStream.of(1 << 20, (2 << 20) + 3, (9 << 20) + 5))
            .toArray()) {
      for (int round = 0; round < 8; round++) {
        MemoryRegion target = createRandomRegion(bytes + 16);
        MemoryRegion source = createRandomRegion(bytes + 16);
        byte[] expected = getContents(target);
        System.arraycopy(getContents(source), 3, expected, round, bytes);
        MemoryOps.copy(target, round, source, 3, bytes);
        assertContents(target, expected);
      }
    }
  }

  @Test
  void reductionsKeepOperandOrderOnAnyMemory() {
    for (int round = 0; round < 200; round++) {
      int bytes = random.nextInt(round % 2 == 0 ? 20 : 20_000);
      MemoryRegion[] memory = {
        createRandomRegion(bytes + 8), createRandomRegion(bytes + 8), createRandomRegion(bytes + 8)
      };
      byte[][] expected = {getContents(memory[0]), getContents(memory[1]), getContents(memory[2])};
      int target = round % 3;
      for (int i = 0; i < bytes; i++) {
        expected[target][target + i] = (byte) (expected[0][i] - expected[1][1 + i]);
      }
      MemoryOps.reduce(DIFFERENCE, memory[target], target, memory[0], 0, memory[1], 1, bytes);
      for (int i = 0; i < 3; i++) {
        assertContents(memory[i], expected[i]);
      }
    }
  }

  @Test
  void itemsOfAnySizeArePackedUnpackedAndReduced() {
    for (int itemBytes : new int[] {1, 3, 4, 8, 12, 16, 24, 40, 100, 9000}) {
      for (int round = 0; round < 32; round++) {
        int[] indices = random.ints(random.nextInt(12), 0, 9).toArray();
        if (round >= 16) {
          indices = Arrays.stream(indices).flatMap(i -> IntStream.range(i, 2 * i + 12)).toArray();
        }
        var items = new IndexedItems(indices, itemBytes).coalesceRuns();
        MemoryRegion field = createRandomRegion(28 * itemBytes + 5);
        MemoryRegion packed = createRandomRegion(indices.length * itemBytes + 2);
        byte[] fieldBytes = getContents(field);
        byte[] packedBytes = getContents(packed);
        for (int offset = 0; offset < indices.length * itemBytes; offset++) {
          int inField = 5 + indices[offset / itemBytes] * itemBytes + offset % itemBytes;
          switch (round % 4) {
            case 0 -> packedBytes[2 + offset] = fieldBytes[inField];
            case 1 -> fieldBytes[inField] = packedBytes[2 + offset];
            case 2 -> fieldBytes[inField] += packedBytes[2 + offset];
            default -> fieldBytes[inField] -= packedBytes[2 + offset];
          }
        }
        switch (round % 4) {
          case 0 -> MemoryOps.pack(packed, 2, field, 5, items);
          case 1 -> MemoryOps.unpack(field, 5, packed, 2, items);
          default ->
              MemoryOps.unpackReduce(round % 4 == 2 ? SUM : DIFFERENCE, field, 5, packed, 2, items);
        }
        assertContents(field, fieldBytes);
        assertContents(packed, packedBytes);
      }
    }
  }

  @Test
  @SuppressWarnings("MustBeClosedChecker") // Another thread closes it.
  void concurrentlyClosedArenaThrows() throws InterruptedException {
    int bytes = 4 << 20;
    var arena = Arena.ofShared();
    MemoryRegion closing = MemoryRegion.of(arena.allocate(bytes));
    MemoryRegion other = MemoryRegion.of(MemorySegment.ofArray(new byte[bytes]));
    Thread closer = Thread.ofPlatform().start(arena::close);
    assertThatIllegalStateException()
        .isThrownBy(() -> {
          while (true) {
            MemoryOps.reduce(SUM, closing, 0, closing, 0, other, 0, bytes);
          }
        });
    closer.join();
    var items = new IndexedItems(new int[] {0}, 8);
    assertThatIllegalStateException().isThrownBy(() -> MemoryOps.copy(other, 0, closing, 0, 8));
    assertThatIllegalStateException().isThrownBy(() -> MemoryOps.pack(other, 0, closing, 0, items));
    assertThatIllegalStateException()
        .isThrownBy(() -> MemoryOps.unpack(closing, 0, other, 0, items));
    assertThatIllegalStateException()
        .isThrownBy(() -> MemoryOps.unpackReduce(SUM, closing, 0, other, 0, items));
  }
}
