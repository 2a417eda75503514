package dev.tutti.kernel;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.SplittableRandom;

/** Unoptimized reference implementations of the ops and conversions. */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here is a whole array.
final class ReferenceArithmetic {
  private static final double[] SPECIAL_VALUES = {
    0.0, -0.0, 1, -1, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
  };

  private ReferenceArithmetic() {}

  static ByteBuffer allocateBuffer(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.nativeOrder());
  }

  /** Returns random bit patterns, mixed with boundary values. */
  static ByteBuffer createRandomValues(ScalarType scalar, int count, SplittableRandom random) {
    var values = allocateBuffer(count * scalar.bytes());
    random.nextBytes(values.array());
    for (int i = 0; i < count; i++) {
      if (random.nextInt(3) == 0) {
        if (scalar.isFloatingPoint()) {
          putFloat(values, i, scalar, SPECIAL_VALUES[random.nextInt(SPECIAL_VALUES.length)]);
        } else {
          putBits(
              values,
              i,
              scalar,
              (long) random.nextInt(-1, 2) << random.nextInt(8 * scalar.bytes()));
        }
      }
    }
    return values;
  }

  static ByteBuffer reduce(
      BuiltinOp operator, ScalarType scalar, ByteBuffer left, ByteBuffer right) {
    var result = allocateBuffer(left.capacity());
    for (int i = 0; i < left.capacity() / scalar.bytes(); i++) {
      if (scalar.isFloatingPoint()) {
        putFloat(
            result,
            i,
            scalar,
            apply(operator, getFloat(left, i, scalar), getFloat(right, i, scalar)));
      } else {
        putBits(
            result,
            i,
            scalar,
            apply(operator, getInteger(left, i, scalar), getInteger(right, i, scalar)).longValue());
      }
    }
    return result;
  }

  static BigInteger getInteger(ByteBuffer values, int i, ScalarType scalar) {
    var value =
        BigInteger.valueOf(
            switch (scalar.bytes()) {
              case 1 -> values.get(i);
              case 2 -> values.getShort(2 * i);
              case 4 -> values.getInt(4 * i);
              default -> values.getLong(8 * i);
            });
    return scalar.name().startsWith("U")
        ? value.mod(BigInteger.TWO.pow(8 * scalar.bytes()))
        : value;
  }

  static double getFloat(ByteBuffer values, int i, ScalarType scalar) {
    return switch (scalar) {
      case FLOAT16 -> Float.float16ToFloat(values.getShort(2 * i));
      case BFLOAT16 -> Float.intBitsToFloat(values.getShort(2 * i) << 16);
      case FLOAT32 -> values.getFloat(4 * i);
      default -> values.getDouble(8 * i);
    };
  }

  static void putBits(ByteBuffer values, int i, ScalarType scalar, long bits) {
    switch (scalar.bytes()) {
      case 1 -> values.put(i, (byte) bits);
      case 2 -> values.putShort(2 * i, (short) bits);
      case 4 -> values.putInt(4 * i, (int) bits);
      default -> values.putLong(8 * i, bits);
    }
  }

  static void putFloat(ByteBuffer values, int i, ScalarType scalar, double value) {
    value = Double.isNaN(value) ? Double.NaN : value;
    long bits =
        switch (scalar) {
          case FLOAT16 -> Float.floatToFloat16(round(value, 11, -14));
          case BFLOAT16 -> Float.floatToIntBits(round(value, 8, -126)) >> 16;
          case FLOAT32 -> Float.floatToIntBits((float) value);
          default -> Double.doubleToLongBits(value);
        };
    putBits(values, i, scalar, bits);
  }

  private static float round(double value, int precision, int minExponent) {
    int ulpExponent = Math.max(Math.getExponent(value), minExponent) - precision + 1;
    return (float) Math.scalb(Math.rint(Math.scalb(value, -ulpExponent)), ulpExponent);
  }

  private static double apply(BuiltinOp operator, double a, double b) {
    return switch (operator) {
      case SUM -> a + b;
      case PRODUCT -> a * b;
      case MIN -> Math.min(a, b);
      default -> Math.max(a, b);
    };
  }

  private static BigInteger apply(BuiltinOp operator, BigInteger a, BigInteger b) {
    return switch (operator) {
      case SUM -> a.add(b);
      case PRODUCT -> a.multiply(b);
      case MIN, MIN_LOC -> a.min(b);
      case MAX, MAX_LOC -> a.max(b);
      case LOGICAL_AND -> BigInteger.valueOf(a.signum() != 0 && b.signum() != 0 ? 1 : 0);
      case LOGICAL_OR -> BigInteger.valueOf(a.signum() != 0 || b.signum() != 0 ? 1 : 0);
      case LOGICAL_XOR -> BigInteger.valueOf((a.signum() != 0) != (b.signum() != 0) ? 1 : 0);
      case BIT_AND -> a.and(b);
      case BIT_OR -> a.or(b);
      case BIT_XOR -> a.xor(b);
    };
  }
}
