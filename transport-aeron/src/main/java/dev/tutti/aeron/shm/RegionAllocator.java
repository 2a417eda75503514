package dev.tutti.aeron.shm;

import static dev.tutti.aeron.shm.SharedMemoryFile.GRANULE_BYTES;

import java.util.BitSet;

/**
 * Allocates offsets in this rank's region of the {@link SharedMemoryFile}, and manages the pages
 * behind them. Freed pages are kept briefly, since new ones cost far more than reused ones, and
 * then go back to the system. Not thread-safe, except for {@link #isReleaseDue}.
 */
final class RegionAllocator {
  /** A page is released after it has been free for between one and two of these. */
  static final long AGING_INTERVAL_NS = 400_000_000;

  /** Releasing fewer idle granules does not justify linking a native function. */
  private static final int MIN_RELEASED_GRANULES = (1 << 20) / GRANULE_BYTES;

  /** Bounds how long one call blocks the engine. */
  private static final int MAX_RELEASED_GRANULES = (16 << 20) / GRANULE_BYTES;

  private final SharedMemoryFile file;
  private final int headerBytes;
  private final FreeList freeList = new FreeList();

  // By granule: whether it has pages; is free; was already free at the last aging; is to be
  // released. Each set is a subset of the one before.
  private final BitSet committed = new BitSet();
  private final BitSet unused = new BitSet();
  private final BitSet aged = new BitSet();
  private final BitSet expired = new BitSet();

  // Only the thread that releases pages uses these.
  private long lastAgingNs;
  private boolean releasing;

  RegionAllocator(SharedMemoryFile file, int headerBytes) {
    this.file = file;
    this.headerBytes = headerBytes;
    if (file.getRegionBytes() > headerBytes) {
      var _ = freeList.free(headerBytes, file.getRegionBytes() - headerBytes);
    }
  }

  /** Returns the offset of {@code byteCount} bytes that have pages, or {@link FreeList#NONE}. */
  long allocate(long byteCount) {
    long offset = freeList.allocate(byteCount);
    if (offset == FreeList.NONE) {
      return FreeList.NONE;
    }
    int first = floorGranule(offset);
    int end = ceilGranule(offset + byteCount);
    if (!commitGranules(first, end)) {
      free(offset, byteCount);
      return FreeList.NONE;
    }
    unused.clear(first, end);
    aged.clear(first, end);
    expired.clear(first, end);
    return offset;
  }

  void free(long offset, long byteCount) {
    var block = freeList.free(offset, byteCount);
    int first = Math.max(floorGranule(offset), ceilGranule(block.offset()));
    int end = Math.min(ceilGranule(offset + byteCount), floorGranule(block.getEnd()));
    for (int granule = first; granule < end; granule++) {
      unused.set(granule, committed.get(granule));
    }
  }

  boolean isReleaseDue(long nowNs) {
    return releasing || Math.abs(nowNs - lastAgingNs) >= AGING_INTERVAL_NS;
  }

  /** Releases some of the pages that have been free for {@link #AGING_INTERVAL_NS} or longer. */
  void releaseIdlePages(long nowNs) {
    if (!releasing) {
      lastAgingNs = nowNs;
      if (aged.cardinality() >= MIN_RELEASED_GRANULES) {
        expired.or(aged);
      }
      aged.or(unused);
    }
    for (int budget = MAX_RELEASED_GRANULES; budget > 0 && !expired.isEmpty(); ) {
      int first = expired.nextSetBit(0);
      int end = Math.min(expired.nextClearBit(first), first + budget);
      if (file.releasePages(toOffset(first), toOffset(end))) {
        committed.clear(first, end);
      }
      unused.clear(first, end);
      aged.clear(first, end);
      expired.clear(first, end);
      budget -= end - first;
    }
    releasing = !expired.isEmpty();
  }

  private boolean commitGranules(int first, int end) {
    for (int from = committed.nextClearBit(first);
        from < end;
        from = committed.nextClearBit(from)) {
      int nextCommitted = committed.nextSetBit(from);
      int to = nextCommitted < 0 ? end : Math.min(nextCommitted, end);
      if (!file.commitPages(Math.max(toOffset(from), headerBytes), toOffset(to))) {
        return false;
      }
      committed.set(from, to);
    }
    return true;
  }

  private static int floorGranule(long offset) {
    return (int) (offset / GRANULE_BYTES);
  }

  private static int ceilGranule(long offset) {
    return (int) Math.ceilDiv(offset, GRANULE_BYTES);
  }

  private static long toOffset(int granule) {
    return (long) granule * GRANULE_BYTES;
  }
}
