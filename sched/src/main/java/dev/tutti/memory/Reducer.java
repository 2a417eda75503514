package dev.tutti.memory;

import org.jspecify.annotations.Nullable;

/** One op on one type. Thread-safe. Operands are addressed as in {@link MemoryRegion}. */
public interface Reducer {
  /** The smallest size that can be reduced independently. Every call covers a multiple of it. */
  long unitBytes();

  /**
   * Stores {@code left ∘ right} in {@code target}, which is one of the operands or overlaps
   * neither. An operand that is not the target is only read. No alignment is assumed, and arrays
   * may be of any primitive type.
   */
  void reduce(
      @Nullable Object targetBase,
      long target,
      @Nullable Object leftBase,
      long left,
      @Nullable Object rightBase,
      long right,
      long bytes);

  /** {@code field[index[i]] = field[index[i]] ∘ packed[i]}, in ascending order of i. */
  default void unpackReduce(
      @Nullable Object fieldBase,
      long field,
      @Nullable Object packedBase,
      long packed,
      IndexedItems items) {
    long itemBytes = items.itemBytes();
    for (int index : items.indices()) {
      long item = field + index * itemBytes;
      reduce(fieldBase, item, fieldBase, item, packedBase, packed, itemBytes);
      packed += itemBytes;
    }
  }
}
