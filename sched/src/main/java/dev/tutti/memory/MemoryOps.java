package dev.tutti.memory;

import static dev.tutti.shaded.agrona.UnsafeApi.copyMemory;
import static dev.tutti.shaded.agrona.UnsafeApi.getByte;
import static dev.tutti.shaded.agrona.UnsafeApi.getIntUnaligned;
import static dev.tutti.shaded.agrona.UnsafeApi.getLongUnaligned;
import static dev.tutti.shaded.agrona.UnsafeApi.putByte;
import static dev.tutti.shaded.agrona.UnsafeApi.putIntUnaligned;
import static dev.tutti.shaded.agrona.UnsafeApi.putLongUnaligned;

import org.jspecify.annotations.Nullable;

/**
 * All of the engine's data movement. Offsets are in bytes, and the caller must have checked them
 * and the indices. A region need not be contiguous. Nothing is allocated unless a region's arena
 * may close; one that is closed causes an {@link IllegalStateException}.
 */
public final class MemoryOps {
  /** Up to this size, copying words is faster than calling the JVM's copy routine. */
  static final long MAX_WORD_COPY_BYTES = 64;

  /** The JVM's copy routine delays safepoints; a chunk of this size takes tens of microseconds. */
  static final long CHUNK_BYTES = 1 << 20;

  /** From 2.5 MiB, HotSpot's AVX-512 copy uses non-temporal stores, which skip target reads. */
  private static final long STREAMING_CHUNK_BYTES = 4 << 20;

  /** A copy of this size does not fit in the cache, so non-temporal stores lose nothing. */
  private static final long MIN_STREAMING_BYTES = 8 << 20;

  private MemoryOps() {}

  /** Copies between two ranges that are disjoint or identical. */
  public static void copy(
      MemoryRegion target, long targetOffset, MemoryRegion source, long sourceOffset, long bytes) {
    if (target.checked() || source.checked()) {
      CheckedMemoryOps.copy(target, targetOffset, source, sourceOffset, bytes);
    } else {
      copy(
          target.base(),
          target.address() + targetOffset,
          source.base(),
          source.address() + sourceOffset,
          bytes);
    }
  }

  /** Copies between unchecked ranges, each given as a base and an address. */
  public static void copy(
      @Nullable Object targetBase,
      long target,
      @Nullable Object sourceBase,
      long source,
      long bytes) {
    if (bytes > MAX_WORD_COPY_BYTES) {
      copyChunks(targetBase, target, sourceBase, source, bytes);
    } else if (bytes >= Long.BYTES) {
      copyWords(targetBase, target, sourceBase, source, bytes);
    } else {
      copySubword(targetBase, target, sourceBase, source, bytes);
    }
  }

  /** {@code target = left ∘ right}; the target is one of the operands or overlaps neither. */
  public static void reduce(
      Reducer reducer,
      MemoryRegion target,
      long targetOffset,
      MemoryRegion left,
      long leftOffset,
      MemoryRegion right,
      long rightOffset,
      long bytes) {
    if (target.checked() || left.checked() || right.checked()) {
      CheckedMemoryOps.reduce(
          reducer, target, targetOffset, left, leftOffset, right, rightOffset, bytes);
    } else {
      reducer.reduce(
          target.base(),
          target.address() + targetOffset,
          left.base(),
          left.address() + leftOffset,
          right.base(),
          right.address() + rightOffset,
          bytes);
    }
  }

  /** {@code target[i] = source[index[i]]}. */
  public static void pack(
      MemoryRegion target,
      long targetOffset,
      MemoryRegion source,
      long sourceOffset,
      IndexedItems items) {
    if (target.checked() || source.checked()) {
      copy(target, targetOffset, selectItems(source, sourceOffset, items), 0, items.getByteCount());
      return;
    }
    PackKernels.pack(
        target.base(),
        target.address() + targetOffset,
        source.base(),
        source.address() + sourceOffset,
        items,
        0,
        items.indices().length);
  }

  /** {@code target[index[i]] = source[i]}. */
  public static void unpack(
      MemoryRegion target,
      long targetOffset,
      MemoryRegion source,
      long sourceOffset,
      IndexedItems items) {
    if (target.checked() || source.checked()) {
      copy(selectItems(target, targetOffset, items), 0, source, sourceOffset, items.getByteCount());
      return;
    }
    PackKernels.unpack(
        target.base(),
        target.address() + targetOffset,
        source.base(),
        source.address() + sourceOffset,
        items,
        0,
        items.indices().length);
  }

  /** {@code target[index[i]] = target[index[i]] ∘ source[i]}, in ascending order of i. */
  public static void unpackReduce(
      Reducer reducer,
      MemoryRegion target,
      long targetOffset,
      MemoryRegion source,
      long sourceOffset,
      IndexedItems items) {
    if (target.checked() || source.checked()) {
      CheckedMemoryOps.unpackReduce(reducer, target, targetOffset, source, sourceOffset, items);
    } else {
      reducer.unpackReduce(
          target.base(),
          target.address() + targetOffset,
          source.base(),
          source.address() + sourceOffset,
          items);
    }
  }

  /** Returns the maximum size of one JVM copy call, for a copy of {@code bytes} bytes in total. */
  static long getChunkBytes(long bytes) {
    return bytes < MIN_STREAMING_BYTES ? CHUNK_BYTES : STREAMING_CHUNK_BYTES;
  }

  private static MemoryRegion selectItems(MemoryRegion field, long offset, IndexedItems items) {
    return new IndexedView(field.sliceForOperation(offset, field.bytes() - offset), items)
        .toRegion();
  }

  private static void copyChunks(
      @Nullable Object targetBase,
      long target,
      @Nullable Object sourceBase,
      long source,
      long bytes) {
    long chunkBytes = getChunkBytes(bytes);
    long offset = 0;
    for (; bytes - offset > chunkBytes; offset += chunkBytes) {
      copyMemory(sourceBase, source + offset, targetBase, target + offset, chunkBytes);
    }
    copyMemory(sourceBase, source + offset, targetBase, target + offset, bytes - offset);
  }

  /** Copies words from both ends inwards, without a loop; middle bytes may be copied twice. */
  private static void copyWords(
      @Nullable Object targetBase,
      long target,
      @Nullable Object sourceBase,
      long source,
      long bytes) {
    copyWordPair(targetBase, target, sourceBase, source, 0, bytes - 8);
    if (bytes > 16) {
      copyWordPair(targetBase, target, sourceBase, source, 8, bytes - 16);
      if (bytes > 32) {
        copyWordPair(targetBase, target, sourceBase, source, 16, bytes - 24);
        copyWordPair(targetBase, target, sourceBase, source, 24, bytes - 32);
      }
    }
  }

  private static void copyWordPair(
      @Nullable Object targetBase,
      long target,
      @Nullable Object sourceBase,
      long source,
      long first,
      long second) {
    putLongUnaligned(targetBase, target + first, getLongUnaligned(sourceBase, source + first));
    putLongUnaligned(targetBase, target + second, getLongUnaligned(sourceBase, source + second));
  }

  private static void copySubword(
      @Nullable Object targetBase,
      long target,
      @Nullable Object sourceBase,
      long source,
      long bytes) {
    long offset = bytes & Integer.BYTES;
    if (offset != 0) {
      putIntUnaligned(targetBase, target, getIntUnaligned(sourceBase, source));
    }
    for (; offset < bytes; offset++) {
      putByte(targetBase, target + offset, getByte(sourceBase, source + offset));
    }
  }
}
