package dev.tutti.memory;

import static dev.tutti.shaded.agrona.UnsafeApi.copyMemory;
import static dev.tutti.shaded.agrona.UnsafeApi.getIntUnaligned;
import static dev.tutti.shaded.agrona.UnsafeApi.getLongUnaligned;
import static dev.tutti.shaded.agrona.UnsafeApi.putIntUnaligned;
import static dev.tutti.shaded.agrona.UnsafeApi.putLongUnaligned;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Packs and unpacks the items from {@code first} to {@code end}, in unchecked memory. Each common
 * item size has a specialized loop, which takes half the time of one that multiplies by a variable.
 */
final class PackKernels {
  private PackKernels() {}

  static void pack(
      @Nullable Object packedBase,
      long packed,
      @Nullable Object fieldBase,
      long field,
      IndexedItems items,
      int first,
      int end) {
    int[] indices = items.indices();
    long itemBytes = items.itemBytes();
    int[] ends = items.runEnds();
    packed -= first * itemBytes;
    if (ends != null) {
      for (int run = findRun(ends, first), n = first; n < end; n = ends[run++]) {
        copyRun(
            packedBase,
            packed + itemBytes * n,
            fieldBase,
            field + itemBytes * indices[n],
            itemBytes * (Math.min(ends[run], end) - n));
      }
    } else if (itemBytes == Long.BYTES) {
      for (int n = first; n < end; n++) {
        putLongUnaligned(
            packedBase, packed + 8L * n, getLongUnaligned(fieldBase, field + 8L * indices[n]));
      }
    } else if (itemBytes == Integer.BYTES) {
      for (int n = first; n < end; n++) {
        putIntUnaligned(
            packedBase, packed + 4L * n, getIntUnaligned(fieldBase, field + 4L * indices[n]));
      }
    } else {
      for (int n = first; n < end; n++) {
        MemoryOps.copy(
            packedBase,
            packed + itemBytes * n,
            fieldBase,
            field + itemBytes * indices[n],
            itemBytes);
      }
    }
  }

  static void unpack(
      @Nullable Object fieldBase,
      long field,
      @Nullable Object packedBase,
      long packed,
      IndexedItems items,
      int first,
      int end) {
    int[] indices = items.indices();
    long itemBytes = items.itemBytes();
    int[] ends = items.runEnds();
    packed -= first * itemBytes;
    if (ends != null) {
      for (int run = findRun(ends, first), n = first; n < end; n = ends[run++]) {
        copyRun(
            fieldBase,
            field + itemBytes * indices[n],
            packedBase,
            packed + itemBytes * n,
            itemBytes * (Math.min(ends[run], end) - n));
      }
    } else if (itemBytes == Long.BYTES) {
      for (int n = first; n < end; n++) {
        putLongUnaligned(
            fieldBase, field + 8L * indices[n], getLongUnaligned(packedBase, packed + 8L * n));
      }
    } else if (itemBytes == Integer.BYTES) {
      for (int n = first; n < end; n++) {
        putIntUnaligned(
            fieldBase, field + 4L * indices[n], getIntUnaligned(packedBase, packed + 4L * n));
      }
    } else {
      for (int n = first; n < end; n++) {
        MemoryOps.copy(
            fieldBase,
            field + itemBytes * indices[n],
            packedBase,
            packed + itemBytes * n,
            itemBytes);
      }
    }
  }

  /** Copies one run to {@code packed} if {@code packs}, and otherwise from it. */
  static void transferRun(
      boolean packs,
      @Nullable Object runBase,
      long run,
      @Nullable Object packedBase,
      long packed,
      long bytes) {
    if (packs) {
      MemoryOps.copy(packedBase, packed, runBase, run, bytes);
    } else {
      MemoryOps.copy(runBase, run, packedBase, packed, bytes);
    }
  }

  /** Returns the index of the run that contains {@code item}. */
  private static int findRun(int[] runEnds, int item) {
    return item == 0 ? 0 : Math.abs(Arrays.binarySearch(runEnds, item) + 1);
  }

  /**
   * Skips the size dispatch of {@link MemoryOps#copy}, which takes a third of the time for a short
   * run; few runs are very small or very large.
   */
  static void copyRun(
      @Nullable Object targetBase,
      long target,
      @Nullable Object sourceBase,
      long source,
      long bytes) {
    if (bytes <= MemoryOps.CHUNK_BYTES) {
      copyMemory(sourceBase, source, targetBase, target, bytes);
    } else {
      MemoryOps.copy(targetBase, target, sourceBase, source, bytes);
    }
  }
}
