package dev.tutti.internal.codec;

import com.sun.management.ThreadMXBean;
import dev.tutti.Codec;
import dev.tutti.TuttiException;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;

/** The fuzz target: any input is decoded or rejected, with allocation proportional to its size. */
public final class DecoderFuzzTarget {
  enum SampleColor {
    RED,
    GREEN {
      @Override
      public String toString() {
        return "green";
      }
    }
  }

  record SamplePrimitives(
      boolean z, byte b, char c, short s, int i, long j, float f, double d, Integer boxed) {}

  @SuppressWarnings("ArrayRecordComponent")
  record SampleTree(
      String name,
      SampleColor colour,
      SamplePrimitives primitives,
      double[] weights,
      boolean[] flags,
      char[][] rows,
      List<String>[] notes,
      List<List<SampleTree>> children) {}

  static final Codec<SampleTree> TREE_CODEC = Codec.ofRecord(SampleTree.class);

  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  /** Allows for the stack traces of exceptions. */
  private static final long FIXED_BYTES = 1 << 20;

  private DecoderFuzzTarget() {}

  static SampleTree createSample() {
    @SuppressWarnings({"unchecked", "rawtypes"})
    List<String>[] notes = new List[] {Arrays.asList("é", null, ""), null};
    var primitives =
        new SamplePrimitives(
            true, (byte) -1, '\uffff', (short) -2, -3, Long.MIN_VALUE, 0.5f, -0.0, null);
    var leaf = new SampleTree(null, null, null, null, null, null, null, List.of());
    return new SampleTree(
        "root ☃",
        SampleColor.GREEN,
        primitives,
        new double[] {1, 2},
        new boolean[] {true, false},
        new char[][] {{'a'}, {}, null},
        notes,
        List.of(List.of(leaf, leaf)));
  }

  public static void fuzzerTestOneInput(byte[] input) {
    long maxAllocatedBytes = FIXED_BYTES + 1000L * input.length;
    if (measureDecodeAllocation(input) > maxAllocatedBytes) {
      // The first run may have loaded classes.
      long allocated = measureDecodeAllocation(input);
      if (allocated > maxAllocatedBytes) {
        throw new AssertionError(input.length + " bytes made the decoders allocate " + allocated);
      }
    }
  }

  private static long measureDecodeAllocation(byte[] input) {
    long before = THREADS.getCurrentThreadAllocatedBytes();
    byte[] framed = SerializerFixture.encode(input, new RawBytesCodec());
    for (Codec<?> codec : List.of(TREE_CODEC, Codec.STRING, Codec.LONGS)) {
      decode(framed, codec);
    }
    decode(input, TREE_CODEC);
    return THREADS.getCurrentThreadAllocatedBytes() - before;
  }

  /** A decoded value must be unchanged by another round trip. */
  private static <T> void decode(byte[] bytes, Codec<T> codec) {
    List<T> values;
    try {
      values = SerializerFixture.decodeAll(bytes, codec);
    } catch (TuttiException rejection) {
      if (rejection.getCause() instanceof Error
          || rejection.getCause() instanceof IndexOutOfBoundsException) {
        throw rejection;
      }
      return;
    }
    byte[] reencoded = SerializerFixture.encodeAll(values, codec);
    if (!Arrays.equals(
        reencoded,
        SerializerFixture.encodeAll(SerializerFixture.decodeAll(reencoded, codec), codec))) {
      throw new AssertionError("a decoded value changed in a round trip");
    }
  }
}
