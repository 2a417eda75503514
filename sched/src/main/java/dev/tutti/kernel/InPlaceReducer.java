package dev.tutti.kernel;

import dev.tutti.memory.Reducer;
import org.jspecify.annotations.Nullable;

/** A unary function, which a schedule runs as {@code buffer = buffer ∘ buffer}. */
abstract class InPlaceReducer implements Reducer {
  @Override
  public final void reduce(
      @Nullable Object targetBase,
      long target,
      @Nullable Object leftBase,
      long left,
      @Nullable Object rightBase,
      long right,
      long bytes) {
    apply(targetBase, target, bytes);
  }

  abstract void apply(@Nullable Object base, long address, long bytes);
}
