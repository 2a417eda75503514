package dev.tutti.kernel;

import static java.lang.invoke.MethodHandles.lookup;
import static jdk.incubator.vector.VectorOperators.GE;
import static jdk.incubator.vector.VectorOperators.GT;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LSHR;
import static jdk.incubator.vector.VectorOperators.NE;
import static jdk.incubator.vector.VectorOperators.OR;
import static jdk.incubator.vector.VectorOperators.UMIN;

import dev.tutti.memory.StorageType;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.function.Function;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.Vector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;
import org.jspecify.annotations.Nullable;

/**
 * The {@link ClassSpecializer} template of a vector loop for one op, scalar type and combination of
 * storage types. Its results are bit-identical to those of {@link ScalarLoop}.
 *
 * <p>The loop must remain one method: the Vector API exhausts the JIT's inlining budget, and a
 * vector that is passed to a method that was not inlined is allocated on the heap.
 */
final class VectorLoop extends AbstractVectorLoop {
  private static final BuiltinOp OPERATOR =
      ClassSpecializer.getConstant(lookup(), 0, BuiltinOp.class);
  private static final ScalarType SCALAR =
      ClassSpecializer.getConstant(lookup(), 1, ScalarType.class);
  private static final StorageType TARGET =
      ClassSpecializer.getConstant(lookup(), 2, StorageType.class);
  private static final StorageType LEFT =
      ClassSpecializer.getConstant(lookup(), 3, StorageType.class);
  private static final StorageType RIGHT =
      ClassSpecializer.getConstant(lookup(), 4, StorageType.class);

  private static final Function<@Nullable Object, MemorySegment> TARGET_SEGMENT =
      TARGET.getSegmentFactory();
  private static final Function<@Nullable Object, MemorySegment> LEFT_SEGMENT =
      LEFT.getSegmentFactory();
  private static final Function<@Nullable Object, MemorySegment> RIGHT_SEGMENT =
      RIGHT.getSegmentFactory();
  private static final long TARGET_ORIGIN = TARGET.baseOffset();
  private static final long LEFT_ORIGIN = LEFT.baseOffset();
  private static final long RIGHT_ORIGIN = RIGHT.baseOffset();

  private static final ByteOrder ORDER = ByteOrder.nativeOrder();
  private static final VectorSpecies<Number> SPECIES = VectorApiMapping.getSpecies(SCALAR);
  private static final VectorSpecies<Number> TARGET_SPECIES =
      VectorApiMapping.getSpecies(TARGET, SCALAR);
  private static final VectorSpecies<Number> LEFT_SPECIES =
      VectorApiMapping.getSpecies(LEFT, SCALAR);
  private static final VectorSpecies<Number> RIGHT_SPECIES =
      VectorApiMapping.getSpecies(RIGHT, SCALAR);
  private static final int VECTOR_BYTES = SPECIES.vectorByteSize();
  private static final VectorOperators.Binary OPERATION =
      VectorApiMapping.getOperation(OPERATOR, SCALAR);
  private static final VectorSpecies<Number> BITS =
      VectorApiMapping.getSpecies(
          SCALAR == ScalarType.FLOAT64 ? ScalarType.INT64 : ScalarType.INT32);
  private static final long NAN = SCALAR.getFloatFormat().encode(Double.NaN);
  private static final boolean FLOATING = SCALAR.isFloatingPoint();
  private static final boolean IS_16_BIT_FLOAT = SCALAR.is16BitFloat();
  private static final boolean LOGICAL = !OPERATOR.isArithmetic() && !OPERATOR.isBitwise();

  private static final int SIGN = 0x8000_0000;
  private static final int EXPONENT = 0x7f80_0000;
  private static final int UPPER_HALF = 0xffff_0000;

  /** FLOAT16 has three exponent bits fewer than FLOAT32, so its bias is smaller by 112. */
  private static final int EXPONENT_WIDTH_DIFFERENCE = 3;

  private static final float REBIAS = 0x1p112f;
  private static final int FLOAT16_INFINITY = 0x7c00_0000 >>> EXPONENT_WIDTH_DIFFERENCE;
  private static final int FLOAT16_OVERFLOW = Float.floatToRawIntBits(0x1p16f);
  private static final int FLOAT16_MIN_NORMAL = Float.floatToRawIntBits(0x1p-14f);
  private static final int NAN_HALF = (int) NAN << Short.SIZE;

  @Override
  int reduce(
      @Nullable Object targetBase,
      long target,
      @Nullable Object leftBase,
      long left,
      @Nullable Object rightBase,
      long right,
      int bytes) {
    MemorySegment targets = TARGET_SEGMENT.apply(targetBase);
    MemorySegment lefts = LEFT_SEGMENT.apply(leftBase);
    MemorySegment rights = RIGHT_SEGMENT.apply(rightBase);
    // The empty calls of VectorLoopWarmup stay out of the loop's profile, which decides unrolling.
    // They do create the segments, since the JIT does not inline calls that are rare.
    if (bytes < VECTOR_BYTES) {
      return 0;
    }
    long targetOffset = target - TARGET_ORIGIN;
    long leftOffset = left - LEFT_ORIGIN;
    long rightOffset = right - RIGHT_ORIGIN;
    int vectorizedBytes = bytes & -VECTOR_BYTES;
    for (int offset = 0; offset < vectorizedBytes; offset += VECTOR_BYTES) {
      Vector<Number> a =
          LEFT_SPECIES
              .fromMemorySegment(lefts, leftOffset + offset, ORDER)
              .reinterpretShape(SPECIES, 0);
      Vector<Number> b =
          RIGHT_SPECIES
              .fromMemorySegment(rights, rightOffset + offset, ORDER)
              .reinterpretShape(SPECIES, 0);
      Vector<?> result;
      if (IS_16_BIT_FLOAT) {
        // Each int lane holds two values. Each is shifted to the upper half and widened to a float.
        IntVector packed = IntVector.zero(IntVector.SPECIES_PREFERRED);
        for (int shift = 0; shift <= Short.SIZE; shift += Short.SIZE) {
          IntVector x = a.reinterpretAsInts().lanewise(LSHL, shift).and(UPPER_HALF);
          IntVector y = b.reinterpretAsInts().lanewise(LSHL, shift).and(UPPER_HALF);
          if (SCALAR == ScalarType.FLOAT16) {
            IntVector xMagnitude = x.and(~SIGN).lanewise(LSHR, EXPONENT_WIDTH_DIFFERENCE);
            IntVector yMagnitude = y.and(~SIGN).lanewise(LSHR, EXPONENT_WIDTH_DIFFERENCE);
            x =
                x.and(SIGN)
                    .or(xMagnitude)
                    .reinterpretAsFloats()
                    .mul(REBIAS)
                    .reinterpretAsInts()
                    .lanewise(OR, EXPONENT, xMagnitude.compare(GE, FLOAT16_INFINITY));
            y =
                y.and(SIGN)
                    .or(yMagnitude)
                    .reinterpretAsFloats()
                    .mul(REBIAS)
                    .reinterpretAsInts()
                    .lanewise(OR, EXPONENT, yMagnitude.compare(GE, FLOAT16_INFINITY));
          }
          IntVector wide =
              x.reinterpretAsFloats()
                  .lanewise(OPERATION, y.reinterpretAsFloats())
                  .reinterpretAsInts();
          IntVector magnitude = wide.and(~SIGN);
          IntVector narrow;
          if (SCALAR == ScalarType.FLOAT16) {
            // Adding and subtracting 2^(exponent + 13) rounds off the 13 excess significand bits.
            IntVector bounded = magnitude.min(FLOAT16_OVERFLOW);
            FloatVector roundingAddend =
                bounded.and(EXPONENT).max(FLOAT16_MIN_NORMAL).reinterpretAsFloats().mul(0x1p13f);
            FloatVector rounded =
                bounded.reinterpretAsFloats().add(roundingAddend).sub(roundingAddend);
            narrow =
                rounded
                    .mul(1 / REBIAS)
                    .reinterpretAsInts()
                    .lanewise(LSHL, EXPONENT_WIDTH_DIFFERENCE)
                    .or(wide.and(SIGN));
          } else {
            narrow = wide.add(0x7fff).add(wide.lanewise(LSHR, Short.SIZE).and(1)).and(UPPER_HALF);
          }
          packed =
              packed.or(
                  narrow.blend(NAN_HALF, magnitude.compare(GT, EXPONENT)).lanewise(LSHR, shift));
        }
        result = packed;
      } else if (FLOATING) {
        Vector<Number> raw = a.lanewise(OPERATION, b);
        result = raw.blend(BITS.broadcast(NAN).reinterpretShape(SPECIES, 0), raw.compare(NE, raw));
      } else if (LOGICAL) {
        result = a.lanewise(UMIN, 1).lanewise(OPERATION, b.lanewise(UMIN, 1));
      } else {
        result = a.lanewise(OPERATION, b);
      }
      result
          .reinterpretShape(TARGET_SPECIES, 0)
          .intoMemorySegment(targets, targetOffset + offset, ORDER);
    }
    return vectorizedBytes;
  }
}
