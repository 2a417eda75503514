package dev.tutti.kernel;

import org.jspecify.annotations.Nullable;

/** The supertype of {@link VectorLoop}, for code that must link without the Vector API. */
abstract class AbstractVectorLoop {
  /** Reduces as many whole vectors as fit in {@code bytes}, and returns their size. */
  abstract int reduce(
      @Nullable Object targetBase,
      long target,
      @Nullable Object leftBase,
      long left,
      @Nullable Object rightBase,
      long right,
      int bytes);
}
