package dev.tutti.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.memory.MemoryRegion;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

@SuppressWarnings("ByteBufferBackingArray") // Every buffer here is a whole array.
class TypeConverterTest {
  private static final int COUNT = 150;

  private static ByteBuffer convert(ScalarType to, ScalarType from, ByteBuffer source) {
    var target = ReferenceArithmetic.allocateBuffer(source.capacity() / from.bytes() * to.bytes());
    TypeConverter.getConverter(to, from)
        .convert(
            MemoryRegion.of(MemorySegment.ofArray(target.array())),
            MemoryRegion.of(MemorySegment.ofArray(source.array())));
    return target;
  }

  @Test
  void allTypePairsMatchReferenceDirectlyAndViaDoubleDouble() {
    var random = new SplittableRandom(3);
    var scalars = EnumSet.complementOf(EnumSet.of(ScalarType.DOUBLE_DOUBLE));
    for (ScalarType from : scalars) {
      var source = ReferenceArithmetic.createRandomValues(from, COUNT, random);
      var pairs = convert(ScalarType.DOUBLE_DOUBLE, from, source);
      for (ScalarType to : scalars) {
        assertThat(convert(to, from, source).array())
            .as("%s to %s", from, to)
            .isEqualTo(computeExpected(to, from, source, from.isFloatingPoint()));
        assertThat(convert(to, ScalarType.DOUBLE_DOUBLE, pairs).array())
            .as("%s via DOUBLE_DOUBLE to %s", from, to)
            .isEqualTo(computeExpected(to, from, source, true));
      }
    }
  }

  private static byte[] computeExpected(
      ScalarType to, ScalarType from, ByteBuffer source, boolean saturating) {
    var expected = ReferenceArithmetic.allocateBuffer(COUNT * to.bytes());
    for (int i = 0; i < COUNT; i++) {
      double real =
          from.isFloatingPoint()
              ? ReferenceArithmetic.getFloat(source, i, from)
              : ReferenceArithmetic.getInteger(source, i, from).doubleValue();
      BigInteger truncated =
          from.isFloatingPoint()
              ? new BigDecimal(Double.isNaN(real) ? 0 : Math.clamp(real, -1e30, 1e30))
                  .toBigInteger()
              : ReferenceArithmetic.getInteger(source, i, from);
      if (to.isFloatingPoint()) {
        ReferenceArithmetic.putFloat(expected, i, to, real);
      } else {
        var limit = BigInteger.TWO.pow(8 * to.bytes() - (to.isUnsigned() ? 0 : 1));
        var clamped =
            truncated
                .min(limit.subtract(BigInteger.ONE))
                .max(to.isUnsigned() ? BigInteger.ZERO : limit.negate());
        ReferenceArithmetic.putBits(
            expected, i, to, (saturating ? clamped : truncated).longValue());
      }
    }
    return expected.array();
  }

  /** A NaN makes its chunk take the scalar loop, so this converts values with and without one. */
  @Test
  void arrayLoopsOf16BitFloatsMatchTheGeneralConversion() {
    var random = new SplittableRandom(4);
    for (ScalarType narrow : EnumSet.of(ScalarType.FLOAT16, ScalarType.BFLOAT16)) {
      for (int round = 0; round < 200; round++) {
        int count = 1 + random.nextInt(5000);
        var floats = ReferenceArithmetic.allocateBuffer(count * Float.BYTES);
        var narrows = ReferenceArithmetic.allocateBuffer(count * Short.BYTES);
        for (int i = 0; i < count; i++) {
          // Clearing low bits gives ties, and clearing an exponent bit gives finite values.
          int bits = random.nextInt() & (-1 << random.nextInt(17));
          floats.putInt(i * Float.BYTES, bits & ~(1 << random.nextInt(23, 31)));
          narrows.putShort(
              i * Short.BYTES, (short) (random.nextInt() & ~(1 << random.nextInt(10, 15))));
        }
        int[] specialFloats = {0x7f80_0000, 0x7f80_0001, -1};
        floats.putInt(random.nextInt(count) * Float.BYTES, specialFloats[round % 3]);
        int infinity = narrow == ScalarType.FLOAT16 ? 0x7c00 : 0x7f80;
        narrows.putShort(random.nextInt(count) * Short.BYTES, (short) (infinity + round % 2));
        assertSameAsViaFloat64(narrow, ScalarType.FLOAT32, floats);
        assertSameAsViaFloat64(ScalarType.FLOAT32, narrow, narrows);
      }
    }
  }

  private static void assertSameAsViaFloat64(ScalarType to, ScalarType from, ByteBuffer source) {
    var expected = convert(to, ScalarType.FLOAT64, convert(ScalarType.FLOAT64, from, source));
    assertThat(Arrays.mismatch(convert(to, from, source).array(), expected.array()))
        .as("%s to %s", from, to)
        .isEqualTo(-1);
    // Arrays of a type's own width are not staged.
    MemorySegment input = allocateArraySlice(from, source.capacity() / from.bytes());
    MemorySegment output = allocateArraySlice(to, source.capacity() / from.bytes());
    input.copyFrom(MemorySegment.ofArray(source.array()));
    TypeConverter.getConverter(to, from).convert(MemoryRegion.of(output), MemoryRegion.of(input));
    assertThat(output.mismatch(MemorySegment.ofArray(expected.array()))).isEqualTo(-1);
  }

  private static MemorySegment allocateArraySlice(ScalarType scalar, int count) {
    MemorySegment array =
        scalar.is16BitFloat()
            ? MemorySegment.ofArray(new short[count + 1])
            : MemorySegment.ofArray(new float[count + 1]);
    return array.asSlice(scalar.bytes());
  }

  @Test
  void valueNearTieIsRoundedOnce() {
    var aboveHalfTie = ReferenceArithmetic.allocateBuffer(8).putDouble(0, 2049 + 0x1p-30);
    assertThat(
            ReferenceArithmetic.getFloat(
                convert(ScalarType.FLOAT16, ScalarType.FLOAT64, aboveHalfTie),
                0,
                ScalarType.FLOAT16))
        .isEqualTo(2050);
    var aboveFloatTie =
        ReferenceArithmetic.allocateBuffer(8).putLong(0, (1L << 62) + (1L << 38) + 1);
    assertThat(convert(ScalarType.FLOAT32, ScalarType.INT64, aboveFloatTie).getFloat(0))
        .isEqualTo(Math.nextUp(0x1p62f));
    var aboveBfloatTie =
        ReferenceArithmetic.allocateBuffer(8).putLong(0, (1L << 63) + (1L << 55) + 1);
    assertThat(
            ReferenceArithmetic.getFloat(
                convert(ScalarType.BFLOAT16, ScalarType.UINT64, aboveBfloatTie),
                0,
                ScalarType.BFLOAT16))
        .isEqualTo(0x1p63 + 0x1p56);
    var justUnderThree =
        ReferenceArithmetic.allocateBuffer(16).putDouble(0, 3).putDouble(8, -1e-30);
    assertThat(convert(ScalarType.INT32, ScalarType.DOUBLE_DOUBLE, justUnderThree).getInt(0))
        .isEqualTo(2);
  }
}
