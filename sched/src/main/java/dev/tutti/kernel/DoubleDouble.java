package dev.tutti.kernel;

import static dev.tutti.shaded.agrona.UnsafeApi.getLongUnaligned;
import static dev.tutti.shaded.agrona.UnsafeApi.putLongUnaligned;

import org.jspecify.annotations.Nullable;

/**
 * Arithmetic on the unevaluated sum of two doubles, high part first, with about 104 bits of
 * precision. Based on the error-free sum and product of Knuth and Dekker. Every operation on two
 * pairs is bitwise commutative.
 */
final class DoubleDouble {
  private DoubleDouble() {}

  static double loadLow(@Nullable Object base, long address) {
    return Double.longBitsToDouble(getLongUnaligned(base, address + Double.BYTES));
  }

  static void add(
      @Nullable Object base, long target, double aHigh, double aLow, double bHigh, double bLow) {
    double highs = aHigh + bHigh;
    double lows = aLow + bLow;
    double middle = computeSumError(aHigh, bHigh, highs) + lows;
    double high = highs + middle;
    double low = (middle - (high - highs)) + computeSumError(aLow, bLow, lows);
    storeNormalized(base, target, high, low, highs);
  }

  static void multiply(
      @Nullable Object base, long target, double aHigh, double aLow, double bHigh, double bLow) {
    double high = aHigh * bHigh;
    double low = Math.fma(aHigh, bHigh, -high) + (aHigh * bLow + aLow * bHigh);
    storeNormalized(base, target, high, low, high);
  }

  static void divide(@Nullable Object base, long target, double high, double low, double divisor) {
    double quotient = high / divisor;
    double remainder = Math.fma(-quotient, divisor, high) + low;
    storeNormalized(base, target, quotient, remainder / divisor, quotient);
  }

  /** Stores the lesser operand if {@code sign} is 1, and the greater if it is −1. */
  static void storeExtremum(
      double sign,
      @Nullable Object base,
      long target,
      double aHigh,
      double aLow,
      double bHigh,
      double bLow) {
    double high = sign * Math.min(sign * aHigh, sign * bHigh);
    double low =
        aHigh == bHigh ? sign * Math.min(sign * aLow, sign * bLow) : high == aHigh ? aLow : bLow;
    store(base, target, high, Double.isNaN(high) ? 0 : low);
  }

  static void store(@Nullable Object base, long target, double high, double low) {
    putLongUnaligned(base, target, Double.doubleToLongBits(high));
    putLongUnaligned(base, target + Double.BYTES, Double.doubleToLongBits(low));
  }

  /** Returns the rounding error of {@code sum}, which is {@code a + b}. */
  static double computeSumError(double a, double b, double sum) {
    double bRounded = sum - a;
    return (a - (sum - bRounded)) + (b - bRounded);
  }

  /**
   * Renormalizes and stores {@code high + low}.
   *
   * @param highOnlyResult the result for the high parts alone, which preserves the infinities and
   *     the sign of zero that the error terms lose
   */
  private static void storeNormalized(
      @Nullable Object base, long target, double high, double low, double highOnlyResult) {
    double sum = high + low;
    if (sum != 0 && Double.isFinite(sum)) {
      store(base, target, sum, low - (sum - high));
    } else if (highOnlyResult == 0 || !Double.isFinite(highOnlyResult)) {
      store(base, target, highOnlyResult, 0);
    } else {
      store(base, target, sum == 0 ? 0 : highOnlyResult * Double.POSITIVE_INFINITY, 0);
    }
  }
}
