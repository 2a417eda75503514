package dev.tutti.internal.sum;

import dev.tutti.data.Datatype;
import dev.tutti.data.Span;
import dev.tutti.data.access.DataAccess;
import dev.tutti.memory.MemoryOps;
import dev.tutti.memory.MemoryRegion;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A superaccumulator: a sum of doubles as one fixed-point integer, in units of the least subnormal.
 *
 * <p>It is a {@code long[]} of 32-bit digits, least significant first, followed by counters for
 * special values. The spare bits allow up to 2³¹ accumulators to be merged by elementwise addition,
 * as an INT64 SUM does.
 */
public final class ExactSum {
  private static final int DIGIT_BITS = 32;
  private static final long DIGIT_MASK = (1L << DIGIT_BITS) - 1;

  /** Doubles span 2,098 bits; the rest holds the carries of 2⁶³ terms, and the sign. */
  private static final int DIGIT_COUNT = 68;

  private static final int NAN_COUNT = DIGIT_COUNT;
  private static final int POSITIVE_INFINITY_COUNT = DIGIT_COUNT + 1;
  private static final int NEGATIVE_INFINITY_COUNT = DIGIT_COUNT + 2;

  /** Counters that determine the sign of zero: as in IEEE 754, only a sum of −0.0s is −0.0. */
  private static final int ANY_TERMS = DIGIT_COUNT + 3;

  private static final int ANY_BUT_NEGATIVE_ZERO = DIGIT_COUNT + 4;
  private static final int LENGTH = DIGIT_COUNT + 5;

  private static final int FRACTION_BITS = Double.PRECISION - 1;
  private static final long FRACTION_MASK = (1L << FRACTION_BITS) - 1;
  private static final int NON_FINITE_EXPONENT = 0x7ff;

  /** A term adds at most 2⁵² to a digit, so this many fit between carries. */
  private static final int BATCH_TERMS = 1024;

  private ExactSum() {}

  /** Returns the accumulator of {@code terms}, whose length is constant. */
  public static long[] accumulate(Span terms) {
    if (!terms.type().equals(Datatype.FLOAT64)) {
      throw new IllegalArgumentException("terms must be FLOAT64, but is " + terms);
    }
    DataAccess.getMemory(terms).requireOpen("terms", false);
    long[] sum = new long[LENGTH];
    long[] batch = new long[(int) Math.min(terms.count(), BATCH_TERMS)];
    MemoryRegion staged = DataAccess.getMemory(Span.of(batch));
    for (long offset = 0; offset < terms.count(); offset += BATCH_TERMS) {
      long count = Math.min(terms.count() - offset, BATCH_TERMS);
      MemoryOps.copy(
          staged, 0, DataAccess.getMemory(terms), offset * Double.BYTES, count * Double.BYTES);
      addTerms(sum, batch, (int) count);
      propagateCarries(sum);
    }
    return sum;
  }

  /** Rounds an accumulator, merged or not, to the nearest double, with ties to even. */
  public static double round(long[] sum) {
    if (sum[NAN_COUNT] > 0
        || (sum[POSITIVE_INFINITY_COUNT] > 0 && sum[NEGATIVE_INFINITY_COUNT] > 0)) {
      return Double.NaN;
    }
    if (sum[POSITIVE_INFINITY_COUNT] > 0 || sum[NEGATIVE_INFINITY_COUNT] > 0) {
      return sum[POSITIVE_INFINITY_COUNT] > 0 ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY;
    }
    if (sum[ANY_TERMS] > 0 && sum[ANY_BUT_NEGATIVE_ZERO] == 0) {
      return -0.0;
    }
    BigInteger units = toInteger(sum);
    return Math.copySign(roundToNearest(units.abs()), units.signum());
  }

  private static void addTerms(long[] sum, long[] terms, int count) {
    long differenceFromNegativeZero = 0;
    for (int i = 0; i < count; i++) {
      long bits = terms[i];
      differenceFromNegativeZero |= bits ^ Long.MIN_VALUE;
      int exponent = (int) (bits >>> FRACTION_BITS) & NON_FINITE_EXPONENT;
      if (exponent == NON_FINITE_EXPONENT) {
        sum[
            (bits & FRACTION_MASK) != 0
                ? NAN_COUNT
                : bits < 0 ? NEGATIVE_INFINITY_COUNT : POSITIVE_INFINITY_COUNT]++;
        continue;
      }
      int leadingBit = Math.min(exponent, 1);
      int position = exponent - leadingBit;
      long sign = bits >> 63;
      long magnitude = (bits & FRACTION_MASK) | ((long) leadingBit << FRACTION_BITS);
      long significand = (magnitude ^ sign) - sign;
      int digit = position / DIGIT_BITS;
      int shift = position % DIGIT_BITS;
      sum[digit] += (significand << shift) & DIGIT_MASK;
      sum[digit + 1] += significand >> (DIGIT_BITS - shift);
    }
    sum[ANY_TERMS] = 1;
    sum[ANY_BUT_NEGATIVE_ZERO] |= differenceFromNegativeZero == 0 ? 0 : 1;
  }

  /** Leaves 32 unsigned bits in every digit but the last, which takes the sign. */
  private static void propagateCarries(long[] sum) {
    long carry = 0;
    for (int digit = 0; digit < DIGIT_COUNT - 1; digit++) {
      carry += sum[digit];
      sum[digit] = carry & DIGIT_MASK;
      carry >>= DIGIT_BITS;
    }
    sum[DIGIT_COUNT - 1] += carry;
  }

  private static BigInteger toInteger(long[] sum) {
    long[] digits = Arrays.copyOf(sum, DIGIT_COUNT);
    propagateCarries(digits);
    var bigEndian = ByteBuffer.allocate(DIGIT_COUNT * Integer.BYTES);
    for (int digit = DIGIT_COUNT - 1; digit >= 0; digit--) {
      bigEndian.putInt((int) digits[digit]);
    }
    return new BigInteger(bigEndian.array());
  }

  /** A significand's leading bit, and a carry out of rounding, add themselves to the exponent. */
  private static double roundToNearest(BigInteger units) {
    int droppedBitCount = Math.max(0, units.bitLength() - Double.PRECISION);
    if (droppedBitCount >= NON_FINITE_EXPONENT - 1) {
      return Double.POSITIVE_INFINITY;
    }
    long significand = units.shiftRight(droppedBitCount).longValue();
    boolean halfOrMore = droppedBitCount > 0 && units.testBit(droppedBitCount - 1);
    if (halfOrMore && (units.getLowestSetBit() < droppedBitCount - 1 || (significand & 1) == 1)) {
      significand++;
    }
    return Double.longBitsToDouble(((long) droppedBitCount << FRACTION_BITS) + significand);
  }
}
