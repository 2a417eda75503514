package dev.tutti.kernel;

import static dev.tutti.kernel.BuiltinOp.BIT_AND;
import static dev.tutti.kernel.BuiltinOp.BIT_OR;
import static dev.tutti.kernel.BuiltinOp.LOGICAL_AND;
import static dev.tutti.kernel.BuiltinOp.LOGICAL_OR;
import static dev.tutti.kernel.BuiltinOp.LOGICAL_XOR;
import static dev.tutti.kernel.BuiltinOp.MAX;
import static dev.tutti.kernel.BuiltinOp.MIN;
import static dev.tutti.kernel.BuiltinOp.MIN_LOC;
import static dev.tutti.kernel.BuiltinOp.PRODUCT;
import static dev.tutti.kernel.BuiltinOp.SUM;
import static java.lang.invoke.MethodHandles.lookup;

import dev.tutti.memory.IndexedItems;
import dev.tutti.memory.Reducer;
import org.jspecify.annotations.Nullable;

/**
 * The {@link ClassSpecializer} template of a built-in reducer. It processes the elements that the
 * vector loop leaves.
 */
final class ScalarLoop implements Reducer {
  private static final BuiltinOp OPERATOR =
      ClassSpecializer.getConstant(lookup(), 0, BuiltinOp.class);
  private static final ScalarType SCALAR =
      ClassSpecializer.getConstant(lookup(), 1, ScalarType.class);

  private static final WordAccessor WORD = SCALAR.getAccessor();
  private static final long MASK = SCALAR.getValueMask();
  private static final FloatFormat FORMAT = SCALAR.getFloatFormat();
  private static final boolean FLOATING = SCALAR.isFloatingPoint();
  private static final boolean LOCATING = OPERATOR.isLocating();

  /** Flipping this bit makes the values compare as signed numbers do. */
  private static final long BIAS = SCALAR == ScalarType.UINT64 ? Long.MIN_VALUE : 0;

  private static final int UNIT_BYTES = LOCATING ? BuiltinOp.LOCATED_BYTES : SCALAR.bytes();
  private static final @Nullable VectorDispatcher VECTOR_DISPATCHER =
      VectorDispatcher.of(OPERATOR, SCALAR);

  /** Below this size, dispatching to the vector loop costs more than it saves. */
  private static final long MIN_VECTOR_BYTES = Math.max(64, 16 * UNIT_BYTES);

  @Override
  public long unitBytes() {
    return UNIT_BYTES;
  }

  @Override
  public void reduce(
      @Nullable Object targetBase,
      long target,
      @Nullable Object leftBase,
      long left,
      @Nullable Object rightBase,
      long right,
      long bytes) {
    // Entering the compiled loop takes longer than reducing one element.
    if (bytes == UNIT_BYTES) {
      reduceElement(targetBase, target, leftBase, left, rightBase, right);
      return;
    }
    long offset = 0;
    if (VECTOR_DISPATCHER != null && bytes >= MIN_VECTOR_BYTES) {
      offset =
          VECTOR_DISPATCHER.reduce(targetBase, target, leftBase, left, rightBase, right, bytes);
    }
    for (; offset < bytes; offset += UNIT_BYTES) {
      reduceElement(
          targetBase, target + offset, leftBase, left + offset, rightBase, right + offset);
    }
  }

  @Override
  public void unpackReduce(
      @Nullable Object fieldBase,
      long field,
      @Nullable Object packedBase,
      long packed,
      IndexedItems items) {
    long itemBytes = items.itemBytes();
    for (int index : items.indices()) {
      long item = field + index * itemBytes;
      if (itemBytes == UNIT_BYTES) {
        reduceElement(fieldBase, item, fieldBase, item, packedBase, packed);
      } else {
        reduce(fieldBase, item, fieldBase, item, packedBase, packed, itemBytes);
      }
      packed += itemBytes;
    }
  }

  private static void reduceElement(
      @Nullable Object targetBase,
      long target,
      @Nullable Object leftBase,
      long left,
      @Nullable Object rightBase,
      long right) {
    long a = WORD.load(leftBase, left) & MASK;
    long b = WORD.load(rightBase, right) & MASK;
    if (LOCATING) {
      long aIndex = WordAccessor.LONG.load(leftBase, left + BuiltinOp.INDEX_OFFSET);
      long bIndex = WordAccessor.LONG.load(rightBase, right + BuiltinOp.INDEX_OFFSET);
      boolean selectsLeft =
          getSortKey(a) < getSortKey(b) || (getSortKey(a) == getSortKey(b) && aIndex <= bIndex);
      long padded =
          selectsLeft
              ? WordAccessor.LONG.load(leftBase, left)
              : WordAccessor.LONG.load(rightBase, right);
      WordAccessor.LONG.store(targetBase, target, padded);
      WordAccessor.LONG.store(
          targetBase, target + BuiltinOp.INDEX_OFFSET, selectsLeft ? aIndex : bIndex);
    } else if (SCALAR == ScalarType.DOUBLE_DOUBLE) {
      double aLow = DoubleDouble.loadLow(leftBase, left);
      double bLow = DoubleDouble.loadLow(rightBase, right);
      combine(targetBase, target, FORMAT.decode(a), aLow, FORMAT.decode(b), bLow);
    } else if (FLOATING) {
      WORD.store(targetBase, target, FORMAT.encode(combine(FORMAT.decode(a), FORMAT.decode(b))));
    } else {
      WORD.store(targetBase, target, combine(a, b));
    }
  }

  // The JIT folds these comparisons of constants; an enum switch would load from a table.

  private static long combine(long a, long b) {
    if (OPERATOR == SUM) return a + b;
    if (OPERATOR == PRODUCT) return a * b;
    if (OPERATOR == MIN) return Math.min(a ^ BIAS, b ^ BIAS) ^ BIAS;
    if (OPERATOR == MAX) return Math.max(a ^ BIAS, b ^ BIAS) ^ BIAS;
    if (OPERATOR == LOGICAL_AND) return normalizeBoolean(a) & normalizeBoolean(b);
    if (OPERATOR == LOGICAL_OR) return normalizeBoolean(a | b);
    if (OPERATOR == LOGICAL_XOR) return normalizeBoolean(a) ^ normalizeBoolean(b);
    if (OPERATOR == BIT_AND) return a & b;
    return OPERATOR == BIT_OR ? a | b : a ^ b;
  }

  private static double combine(double a, double b) {
    if (OPERATOR == SUM) return a + b;
    if (OPERATOR == PRODUCT) return a * b;
    return OPERATOR == MIN ? Math.min(a, b) : Math.max(a, b);
  }

  private static void combine(
      @Nullable Object base, long target, double aHigh, double aLow, double bHigh, double bLow) {
    if (OPERATOR == SUM) {
      DoubleDouble.add(base, target, aHigh, aLow, bHigh, bLow);
    } else if (OPERATOR == PRODUCT) {
      DoubleDouble.multiply(base, target, aHigh, aLow, bHigh, bLow);
    } else {
      DoubleDouble.storeExtremum(OPERATOR == MIN ? 1 : -1, base, target, aHigh, aLow, bHigh, bLow);
    }
  }

  /** The op selects the lower key. A NaN has the lowest, and −0.0 compares below 0.0. */
  private static long getSortKey(long bits) {
    long ascending = bits ^ BIAS;
    if (FLOATING) {
      double value = FORMAT.decode(bits);
      if (Double.isNaN(value)) {
        return Long.MIN_VALUE;
      }
      long raw = Double.doubleToRawLongBits(value);
      ascending = raw ^ ((raw >> 63) >>> 1);
    }
    return OPERATOR == MIN_LOC ? ascending : ~ascending;
  }

  private static long normalizeBoolean(long value) {
    return (value | -value) >>> 63;
  }
}
