package dev.tutti.tests.reference;

import static dev.tutti.data.Datatype.BFLOAT16;
import static dev.tutti.data.Datatype.DOUBLE_DOUBLE;
import static dev.tutti.data.Datatype.FLOAT16;
import static dev.tutti.data.Datatype.FLOAT32;
import static dev.tutti.data.Datatype.FLOAT64;
import static dev.tutti.data.Datatype.INT16;
import static dev.tutti.data.Datatype.INT32;
import static dev.tutti.data.Datatype.INT64;
import static dev.tutti.data.Datatype.INT8;
import static dev.tutti.data.Datatype.UINT16;
import static dev.tutti.data.Datatype.UINT32;
import static dev.tutti.data.Datatype.UINT64;
import static dev.tutti.data.Datatype.UINT8;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleToLongFunction;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/**
 * A type and an op, with a value generator and a reference implementation. Floating-point values
 * are small integers, so that every evaluation order gives the same bits.
 *
 * @param encoding the memory representation of a value
 * @param generator maps random bits to a test value
 * @param combine {@code left ∘ right}
 */
public record ReferenceReduction(
    Datatype type,
    Op op,
    ValueEncoding encoding,
    LongUnaryOperator generator,
    LongBinaryOperator combine) {
  /** Writes one value of {@code bytes} bytes. An element of {@code times(n)} holds n of them. */
  public record ValueEncoding(int bytes, LongUnaryOperator low, LongUnaryOperator high) {
    static ValueEncoding of(int bytes, LongUnaryOperator bits) {
      return new ValueEncoding(bytes, bits, _ -> 0);
    }

    void write(byte[] bytesOut, int offset, long value) {
      long bits = low.applyAsLong(value);
      for (int i = 0; i < bytes; i++, bits >>>= 8) {
        if (i == Long.BYTES) {
          bits = high.applyAsLong(value);
        }
        bytesOut[offset + i] = (byte) bits;
      }
    }
  }

  public static final ReferenceReduction LONG_SUM =
      createIntegerReduction(INT64, 8, Op.SUM, Long::sum);
  public static final ReferenceReduction DOUBLE_SUM =
      createFloatReduction(FLOAT64, Op.SUM, 8, 1 << 20, Double::doubleToLongBits, Double::sum);

  /** Composes affine maps {@code x → ax + b}, which detects swapped operands. */
  public static final ReferenceReduction ORDERED =
      createIntegerReduction(
          INT64,
          8,
          Op.ordered(
              "compose",
              (left, right, count) -> {
                for (long i = 0; i < count; i++) {
                  long both =
                      compose(left.getAtIndex(JAVA_LONG, i), right.getAtIndex(JAVA_LONG, i));
                  right.setAtIndex(JAVA_LONG, i, both);
                }
              }),
          ReferenceReduction::compose);

  /** Counts its applications, which detects an extra zero operand. */
  public static final ReferenceReduction COMMUTATIVE =
      createIntegerReduction(
          INT32,
          4,
          Op.commutative(
              "successor of sum",
              (left, right, count) -> {
                for (long i = 0; i < count; i++) {
                  int sum = left.getAtIndex(JAVA_INT, i) + right.getAtIndex(JAVA_INT, i);
                  right.setAtIndex(JAVA_INT, i, sum + 1);
                }
              }),
          (a, b) -> a + b + 1);

  /** Three-byte records, for collectives without a reduction. */
  public static final ReferenceReduction OPAQUE =
      createIntegerReduction(Datatype.bytes(3), 3, null, null);

  /** Every built-in type with its ops, multi-component types, and user-defined ops. */
  public static final List<ReferenceReduction> ALL =
      Stream.of(
              createIntegerReductions(INT8, UINT8, 1),
              createIntegerReductions(INT16, UINT16, 2),
              createIntegerReductions(INT32, UINT32, 4),
              createIntegerReductions(INT64, UINT64, 8),
              createFloatReductions(FLOAT16, 2, 15, x -> Float.floatToFloat16((float) x)),
              createFloatReductions(BFLOAT16, 2, 3, x -> Float.floatToIntBits((float) x) >>> 16),
              createFloatReductions(FLOAT32, 4, 1 << 12, x -> Float.floatToIntBits((float) x)),
              createFloatReductions(FLOAT64, 8, 1 << 20, Double::doubleToLongBits),
              List.of(
                  createFloatReduction(
                      DOUBLE_DOUBLE, Op.SUM, 16, 1 << 20, Double::doubleToLongBits, Double::sum),
                  createLocatingReduction(Op.MIN_LOC, Comparator.naturalOrder()),
                  createLocatingReduction(Op.MAX_LOC, Comparator.reverseOrder()),
                  DOUBLE_SUM.times(3),
                  createIntegerReduction(INT16, 2, Op.SUM, Long::sum).times(5),
                  ORDERED,
                  COMMUTATIVE))
          .flatMap(List::stream)
          .toList();

  @Override
  public String toString() {
    return op == null ? type.toString() : type + " " + op;
  }

  private ReferenceReduction times(int n) {
    return new ReferenceReduction(type.times(n), op, encoding, generator, combine);
  }

  /**
   * A map is encoded with a in the high half, its lowest bit implicitly set, and b in the low half.
   */
  private static long compose(long first, long second) {
    int scale = (int) (second >>> 32) | 1;
    int a = ((int) (first >>> 32) | 1) * scale;
    int b = (int) first * scale + (int) second;
    return (long) a << 32 | Integer.toUnsignedLong(b);
  }

  private static ReferenceReduction createIntegerReduction(
      Datatype type, int bytes, Op op, LongBinaryOperator combine) {
    return new ReferenceReduction(type, op, ValueEncoding.of(bytes, x -> x), bits -> bits, combine);
  }

  private ReferenceReduction withGenerator(LongUnaryOperator values) {
    return new ReferenceReduction(type, op, encoding, values, combine);
  }

  private static List<ReferenceReduction> createIntegerReductions(
      Datatype signed, Datatype unsigned, int bytes) {
    int unused = Long.SIZE - bytes * Byte.SIZE;
    var all = new ArrayList<ReferenceReduction>();
    for (Datatype type : List.of(signed, unsigned)) {
      long flip = type == signed ? 0 : Long.MIN_VALUE;
      LongUnaryOperator order = x -> (x << unused) ^ flip;
      LongBinaryOperator min = (a, b) -> order.applyAsLong(a) < order.applyAsLong(b) ? a : b;
      all.addAll(
          List.of(
              createIntegerReduction(type, bytes, Op.SUM, Long::sum),
              createIntegerReduction(type, bytes, Op.PRODUCT, (a, b) -> a * b)
                  .withGenerator(bits -> bits | 1),
              createIntegerReduction(type, bytes, Op.MIN, min),
              createIntegerReduction(type, bytes, Op.MAX, (a, b) -> a ^ b ^ min.applyAsLong(a, b)),
              createIntegerReduction(type, bytes, Op.BIT_AND, (a, b) -> a & b)
                  .withGenerator(x -> x | x >> 8 | x >> 16),
              createIntegerReduction(type, bytes, Op.BIT_OR, (a, b) -> a | b)
                  .withGenerator(x -> x & x >> 8 & x >> 16),
              createIntegerReduction(type, bytes, Op.BIT_XOR, (a, b) -> a ^ b),
              createIntegerReduction(type, bytes, Op.LOGICAL_AND, (a, b) -> a & b)
                  .withGenerator(x -> Math.min(x & 7, 1)),
              createIntegerReduction(type, bytes, Op.LOGICAL_OR, (a, b) -> a | b)
                  .withGenerator(x -> (x & 7) / 7),
              createIntegerReduction(type, bytes, Op.LOGICAL_XOR, (a, b) -> a ^ b)
                  .withGenerator(x -> x & 1)));
    }
    return all;
  }

  private static List<ReferenceReduction> createFloatReductions(
      Datatype type, int bytes, int bound, DoubleToLongFunction encoding) {
    return List.of(
        createFloatReduction(type, Op.SUM, bytes, bound, encoding, Double::sum),
        createFloatReduction(type, Op.MIN, bytes, bound, encoding, Math::min),
        createFloatReduction(type, Op.MAX, bytes, bound, encoding, Math::max),
        createFloatReduction(type, Op.PRODUCT, bytes, bound, encoding, (a, b) -> a * b)
            .withGenerator(x -> (x & 2) - 1));
  }

  private static ReferenceReduction createFloatReduction(
      Datatype type,
      Op op,
      int bytes,
      int bound,
      DoubleToLongFunction encoding,
      DoubleBinaryOperator combine) {
    return new ReferenceReduction(
        type,
        op,
        ValueEncoding.of(bytes, x -> encoding.applyAsLong((double) x)),
        bits -> bits % (bound + 1),
        (a, b) -> (long) combine.applyAsDouble((double) a, (double) b));
  }

  /** The two lowest bits are the value, so ties are common; the rest are the index. */
  private static ReferenceReduction createLocatingReduction(Op op, Comparator<Long> valueOrder) {
    var order = Comparator.comparing((Long x) -> x & 3, valueOrder).thenComparingLong(x -> x >>> 2);
    return new ReferenceReduction(
        FLOAT64.located(),
        op,
        new ValueEncoding(16, x -> Double.doubleToLongBits((double) (x & 3)), x -> x >>> 2),
        bits -> bits,
        (a, b) -> order.compare(a, b) <= 0 ? a : b);
  }
}
