package dev.tutti.kernel;

import dev.tutti.memory.Reducer;

/** Creates the built-in reducers. */
public final class Reducers {
  private static final ClassSpecializer SCALAR_LOOP = new ClassSpecializer(ScalarLoop.class);

  private Reducers() {}

  /**
   * Requires an op that supports the type. A locating op takes located values. Each call defines a
   * class, so callers must cache the result.
   */
  public static Reducer create(BuiltinOp operator, ScalarType scalar) {
    return (Reducer) SCALAR_LOOP.specialize(operator, scalar);
  }

  /** Returns an {@link InPlaceConversion} between FLOAT32 and a 16-bit float. */
  public static Reducer createConversion(ScalarType target, ScalarType source, long valueCount) {
    return new InPlaceConversion(target, source, valueCount);
  }

  /** Returns an {@link InPlaceDivision} of FLOAT32, FLOAT64 or DOUBLE_DOUBLE values. */
  public static Reducer createDivision(ScalarType scalar, float divisor) {
    return new InPlaceDivision(scalar, divisor);
  }
}
