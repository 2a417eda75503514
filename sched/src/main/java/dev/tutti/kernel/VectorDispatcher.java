package dev.tutti.kernel;

import dev.tutti.memory.StorageType;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Dispatches a reduction to a vector loop, once the JIT has compiled that loop.
 *
 * <p>Vector API code is slow to load, and a hundred times slower than scalar code until it is fully
 * compiled. So each combination of storage types starts without a loop, and a {@link
 * VectorLoopWarmup} starts only after {@link #ELEMENTS_BEFORE_WARMUP} elements.
 *
 * <p>Data races on the arrays are benign: loops are stateless, and the counters are a heuristic.
 */
final class VectorDispatcher {
  /** About a millisecond of scalar work. */
  private static final long ELEMENTS_BEFORE_WARMUP = 1 << 20;

  /** A failed warm-up is retried after this many elements, since the JIT may have been busy. */
  private static final long ELEMENTS_BEFORE_RETRY = 1L << 32;

  /** Bounds each call, so that offsets fit in an int and recompiled code takes effect soon. */
  private static final int CHUNK_BYTES = 1 << 18;

  private static final int STORAGE_TYPE_COUNT = StorageType.values().length;

  private final BuiltinOp operator;
  private final ScalarType scalar;
  private final @Nullable AbstractVectorLoop[] loops =
      new @Nullable
          AbstractVectorLoop[STORAGE_TYPE_COUNT * STORAGE_TYPE_COUNT * STORAGE_TYPE_COUNT];
  private final long[] elementsUntilWarmup = new long[loops.length];

  private VectorDispatcher(BuiltinOp operator, ScalarType scalar) {
    this.operator = operator;
    this.scalar = scalar;
    Arrays.fill(elementsUntilWarmup, ELEMENTS_BEFORE_WARMUP);
  }

  /** Returns null for two-word elements, which have no vector loop. */
  static @Nullable VectorDispatcher of(BuiltinOp operator, ScalarType scalar) {
    boolean isTwoWords = operator.isLocating() || scalar == ScalarType.DOUBLE_DOUBLE;
    return isTwoWords ? null : new VectorDispatcher(operator, scalar);
  }

  /** Reduces a prefix of the operands, which may be empty, and returns its size in bytes. */
  long reduce(
      @Nullable Object targetBase,
      long target,
      @Nullable Object leftBase,
      long left,
      @Nullable Object rightBase,
      long right,
      long bytes) {
    int leftStorage = StorageType.of(leftBase).ordinal();
    int rightStorage = StorageType.of(rightBase).ordinal();
    // These ops are bitwise commutative, so both operand orders share a loop.
    boolean isSwapped = leftStorage > rightStorage;
    Object firstBase = isSwapped ? rightBase : leftBase;
    Object secondBase = isSwapped ? leftBase : rightBase;
    long first = isSwapped ? right : left;
    long second = isSwapped ? left : right;
    int operands =
        Math.min(leftStorage, rightStorage) * STORAGE_TYPE_COUNT
            + Math.max(leftStorage, rightStorage);
    int loopIndex = operands * STORAGE_TYPE_COUNT + StorageType.of(targetBase).ordinal();
    AbstractVectorLoop loop = loops[loopIndex];
    if (loop == null) {
      elementsUntilWarmup[loopIndex] -= bytes / scalar.bytes();
      if (elementsUntilWarmup[loopIndex] < 0) {
        startWarmup(
            loopIndex,
            StorageType.of(targetBase),
            StorageType.of(firstBase),
            StorageType.of(secondBase));
      }
      return 0;
    }
    long offset = 0;
    for (; bytes - offset > CHUNK_BYTES; offset += CHUNK_BYTES) {
      loop.reduce(
          targetBase,
          target + offset,
          firstBase,
          first + offset,
          secondBase,
          second + offset,
          CHUNK_BYTES);
    }
    return offset
        + loop.reduce(
            targetBase,
            target + offset,
            firstBase,
            first + offset,
            secondBase,
            second + offset,
            (int) (bytes - offset));
  }

  private void startWarmup(int loopIndex, StorageType target, StorageType left, StorageType right) {
    elementsUntilWarmup[loopIndex] = ELEMENTS_BEFORE_RETRY;
    VectorLoopWarmup.start(operator, scalar, target, left, right, loop -> loops[loopIndex] = loop);
  }
}
