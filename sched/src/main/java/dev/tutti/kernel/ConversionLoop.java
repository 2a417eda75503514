package dev.tutti.kernel;

import static java.lang.invoke.MethodHandles.lookup;

import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * The {@link ClassSpecializer} template of a converter. The intermediate value is exact: a rounded
 * double and a remainder.
 */
final class ConversionLoop extends TypeConverter {
  private static final ScalarType TARGET =
      ClassSpecializer.getConstant(lookup(), 0, ScalarType.class);
  private static final ScalarType SOURCE =
      ClassSpecializer.getConstant(lookup(), 1, ScalarType.class);

  private static final WordAccessor TARGET_WORD = TARGET.getAccessor();
  private static final WordAccessor SOURCE_WORD = SOURCE.getAccessor();
  private static final long SOURCE_MASK = SOURCE.getValueMask();
  private static final FloatFormat TARGET_FORMAT = TARGET.getFloatFormat();
  private static final FloatFormat SOURCE_FORMAT = SOURCE.getFloatFormat();
  private static final boolean TO_FLOAT = TARGET.isFloatingPoint();
  private static final boolean FROM_FLOAT = SOURCE.isFloatingPoint();

  /** The maximum of an integer target type; for UINT64, its bit pattern. */
  private static final long MAX_VALUE =
      -1L >>> (64 - 8 * TARGET.bytes() + (TARGET.isUnsigned() ? 0 : 1));

  private static final long MIN_VALUE = TARGET.isUnsigned() ? 0 : ~MAX_VALUE;

  ConversionLoop() {
    super(TARGET, SOURCE);
  }

  @Override
  void convertChunk(
      @Nullable Object targetBase,
      long target,
      @Nullable Object sourceBase,
      long source,
      int count) {
    for (int i = 0; i < count; i++) {
      convertValue(target + (long) i * TARGET.bytes(), source + (long) i * SOURCE.bytes());
    }
  }

  private static void convertValue(long target, long source) {
    long bits = SOURCE_WORD.load(null, source) & SOURCE_MASK;
    if (SOURCE == ScalarType.DOUBLE_DOUBLE) {
      storeSum(target, SOURCE_FORMAT.decode(bits), DoubleDouble.loadLow(null, source));
    } else if (FROM_FLOAT) {
      store(target, SOURCE_FORMAT.decode(bits), 0);
    } else if (!TO_FLOAT) {
      TARGET_WORD.store(null, target, bits);
    } else if (SOURCE_WORD != WordAccessor.LONG) {
      store(target, (double) bits, 0);
    } else {
      long upperHalf = SOURCE == ScalarType.UINT64 ? bits >>> 32 : bits >> 32;
      storeSum(target, upperHalf * 0x1p32, (double) (bits & 0xffffffffL));
    }
  }

  private static void storeSum(long target, double a, double b) {
    double sum = b == 0 ? a : a + b;
    store(target, sum, Double.isFinite(sum) ? DoubleDouble.computeSumError(a, b, sum) : 0);
  }

  private static void store(long target, double value, double remainder) {
    if (TARGET == ScalarType.DOUBLE_DOUBLE) {
      DoubleDouble.store(null, target, value, remainder);
    } else if (TO_FLOAT) {
      TARGET_WORD.store(null, target, roundToNearest(value, remainder));
    } else {
      TARGET_WORD.store(
          null, target, remainder == 0 ? truncate(value) : truncate(value, remainder));
    }
  }

  /** Intermediate conversions round to odd, which prevents double rounding errors. */
  private static long roundToNearest(double value, double remainder) {
    if (TARGET == ScalarType.FLOAT64) {
      return TARGET_FORMAT.encode(value);
    }
    if (remainder != 0 && (Double.doubleToRawLongBits(value) & 1) == 0) {
      value = remainder > 0 ? Math.nextUp(value) : Math.nextDown(value);
    }
    float single = (float) value;
    if (TARGET != ScalarType.FLOAT32
        && single != value
        && (Float.floatToRawIntBits(single) & 1) == 0) {
      single = Math.nextAfter(single, value);
    }
    return TARGET_FORMAT.encode(single);
  }

  private static long truncate(double value) {
    if (TARGET != ScalarType.UINT64) {
      return Math.clamp((long) value, MIN_VALUE, MAX_VALUE);
    }
    return value >= 0x1p63 ? (long) (value - 0x1p63) | Long.MIN_VALUE : Math.max((long) value, 0);
  }

  private static long truncate(double value, double remainder) {
    BigInteger truncated = new BigDecimal(value).add(new BigDecimal(remainder)).toBigInteger();
    BigInteger maxValue = new BigInteger(Long.toUnsignedString(MAX_VALUE));
    return truncated.max(BigInteger.valueOf(MIN_VALUE)).min(maxValue).longValue();
  }
}
