package dev.tutti.memory;

import java.lang.ref.WeakReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A sequence of bytes that are not adjacent in memory: the base of a non-contiguous {@link
 * MemoryRegion}. Offsets count its bytes in order, and ranges are checked by the caller and are not
 * empty. It is immutable but for cached results, on which data races are benign.
 */
abstract sealed class MemoryView permits SelectionView, PartitionedView {
  /** Receives memory that contains a range of a view. */
  interface FootprintConsumer {
    /** Unless {@code exact}, the range may have only some bytes of the shape, or repeat them. */
    void accept(@Nullable Object base, long address, StridedShape shape, boolean exact);
  }

  /** A range of this view, and a region that it does not overlap, which may be collected. */
  private record DisjointPair(
      long offset,
      long bytes,
      WeakReference<Object> otherBase,
      long otherAddress,
      long otherBytes) {}

  final long bytes;

  /** The number of nested views, by which every method recurses. */
  final int depth;

  /** How many rows and contiguous regions it selects from, with repetitions; it saturates. */
  final int sourceCount;

  /** Whether any of its memory has a segment, and so an arena. */
  final boolean hasSegments;

  private @Nullable Boolean cachedHasRepeats;
  private @Nullable DisjointPair cachedDisjointPair;

  MemoryView(long bytes, int depth, long sourceCount, boolean hasSegments) {
    this.bytes = bytes;
    this.depth = depth;
    this.sourceCount = (int) Math.min(sourceCount, Integer.MAX_VALUE);
    this.hasSegments = hasSegments;
  }

  /** Copies a range to unchecked contiguous memory if {@code packs}, and otherwise from it. */
  abstract void transfer(
      boolean packs, long offset, @Nullable Object packedBase, long packed, long length);

  /** Sets {@code run} to the adjacent bytes from {@code offset}, at most {@code maxBytes}. */
  abstract void findRun(long offset, long maxBytes, MemoryRun run);

  abstract void forEachFootprint(
      long offset, long length, boolean exact, FootprintConsumer consumer);

  /** See {@link MemoryRegion#findSegmentRegion}. */
  abstract @Nullable MemoryRegion findSegmentRegion(
      long offset, long length, Predicate<MemoryRegion> condition);

  /** Names the argument by which the elements at both offsets are the same, or returns "". */
  String explainRepeat(long firstOffset, long secondOffset, long elementBytes) {
    return "";
  }

  /** Whether any byte occurs twice in the whole view. */
  final boolean hasRepeats() {
    Boolean hasRepeats = cachedHasRepeats;
    if (hasRepeats == null) {
      cachedHasRepeats = hasRepeats = computeHasRepeats();
    }
    return hasRepeats;
  }

  boolean computeHasRepeats() {
    return FootprintSweep.hasRepeats(toRegion());
  }

  /** Remembers the last disjoint pair, since a loop passes the same two spans again. */
  final boolean overlaps(MemoryRegion range, MemoryRegion other) {
    DisjointPair cached = cachedDisjointPair;
    Object otherBase = other.base() == null ? MemoryRegion.NATIVE : other.base();
    if (cached != null
        && cached.offset == range.address()
        && cached.bytes == range.bytes()
        && cached.otherBase.refersTo(otherBase)
        && cached.otherAddress == other.address()
        && cached.otherBytes == other.bytes()) {
      return false;
    }
    if (mayShareArray(other)
        && Overlaps.find(new MemoryRegion[] {range, other}, _ -> true) != null) {
      return true;
    }
    cachedDisjointPair =
        new DisjointPair(
            range.address(),
            range.bytes(),
            new WeakReference<>(otherBase),
            other.address(),
            other.bytes());
    return false;
  }

  /** False if a test that is quicker than {@link Overlaps#find} rules out an overlap. */
  boolean mayShareArray(MemoryRegion other) {
    return true;
  }

  final MemoryRegion toRegion() {
    return new MemoryRegion(this, 0, bytes, null, true);
  }

  /** Returns a range as a region, which is contiguous if the range is one run. */
  final MemoryRegion slice(long offset, long length) {
    if (length == 0) {
      return MemoryRegion.EMPTY;
    }
    var run = new MemoryRun();
    findRun(offset, length, run);
    return run.bytes == length
        ? run.toRegion()
        : new MemoryRegion(this, offset, length, null, true);
  }
}
