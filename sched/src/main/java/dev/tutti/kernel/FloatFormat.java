package dev.tutti.kernel;

/** The encodings of floating-point numbers in the words of a {@link WordAccessor}. */
enum FloatFormat {
  FLOAT16 {
    @Override
    double decode(long bits) {
      return Float.float16ToFloat((short) bits);
    }

    @Override
    long encode(double value) {
      return Double.isNaN(value) ? 0x7e00 : Float.floatToFloat16((float) value);
    }
  },
  BFLOAT16 {
    @Override
    double decode(long bits) {
      return Float.intBitsToFloat((int) bits << 16);
    }

    @Override
    long encode(double value) {
      long bits = Float.floatToIntBits((float) value);
      return (bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
    }
  },
  FLOAT32 {
    @Override
    double decode(long bits) {
      return Float.intBitsToFloat((int) bits);
    }

    @Override
    long encode(double value) {
      return Float.floatToIntBits((float) value);
    }
  },
  FLOAT64 {
    @Override
    double decode(long bits) {
      return Double.longBitsToDouble(bits);
    }

    @Override
    long encode(double value) {
      return Double.doubleToLongBits(value);
    }
  };

  /** Returns the exact value of {@code bits}. */
  abstract double decode(long bits);

  /**
   * Rounds to nearest even, via {@code float} for the 16-bit formats. For a sum or a product that
   * equals a single rounding, since each format has more than twice the precision of the next.
   *
   * <p>Every NaN is canonicalized: the payload that an addition propagates depends on the JIT, so
   * it would change during warm-up.
   */
  abstract long encode(double value);
}
