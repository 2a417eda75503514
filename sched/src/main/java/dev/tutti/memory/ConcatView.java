package dev.tutti.memory;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Regions of any kinds, end to end. */
final class ConcatView extends PartitionedView {
  private final MemoryRegion[] parts;

  private ConcatView(
      MemoryRegion[] parts, long[] offsets, int depth, long sourceCount, boolean hasSegments) {
    super(offsets, depth, sourceCount, hasSegments);
    this.parts = parts;
  }

  static ConcatView of(List<MemoryRegion> parts) {
    long[] offsets = new long[parts.size() + 1];
    int partDepth = 0;
    long sourceCount = 0;
    boolean hasSegments = false;
    for (int index = 0; index < parts.size(); index++) {
      MemoryRegion part = parts.get(index);
      offsets[index + 1] = offsets[index] + part.bytes();
      partDepth = Math.max(partDepth, part.getViewDepth());
      sourceCount += part.getSourceCount();
      hasSegments |= part.hasSegments();
    }
    return new ConcatView(
        parts.toArray(new MemoryRegion[0]), offsets, partDepth + 1, sourceCount, hasSegments);
  }

  /** Passes the parts of a range, of which the first and the last may be slices. */
  void forEachPart(long offset, long length, Consumer<MemoryRegion> action) {
    long end = offset + length;
    for (int part = findPart(offset); offset < end; offset = offsets[++part]) {
      long partBytes = countBytes(part, offset, end);
      action.accept(
          partBytes == parts[part].bytes()
              ? parts[part]
              : parts[part].slice(offset - offsets[part], partBytes));
    }
  }

  @Override
  void transfer(boolean packs, long offset, @Nullable Object packedBase, long packed, long length) {
    long end = offset + length;
    for (int part = findPart(offset); offset < end; offset = offsets[++part]) {
      long partBytes = countBytes(part, offset, end);
      ViewOps.transfer(packs, parts[part], offset - offsets[part], packedBase, packed, partBytes);
      packed += partBytes;
    }
  }

  @Override
  void findRun(long offset, long maxBytes, MemoryRun run) {
    int part = findPart(offset);
    run.find(parts[part], offset - offsets[part], countBytes(part, offset, offset + maxBytes));
  }

  @Override
  void forEachFootprint(long offset, long length, boolean exact, FootprintConsumer consumer) {
    long end = offset + length;
    for (int part = findPart(offset); offset < end; offset = offsets[++part]) {
      long partBytes = countBytes(part, offset, end);
      parts[part].forEachFootprint(offset - offsets[part], partBytes, exact, consumer);
    }
  }

  @Override
  @Nullable MemoryRegion findSegmentRegion(
      long offset, long length, Predicate<MemoryRegion> condition) {
    MemoryRegion found = null;
    long end = offset + length;
    for (int part = findPart(offset); found == null && offset < end; offset = offsets[++part]) {
      long partBytes = countBytes(part, offset, end);
      found = parts[part].findSegmentRegion(offset - offsets[part], partBytes, condition);
    }
    return found;
  }

  @Override
  boolean computeHasRepeats() {
    // A part knows its own repeats without listing its runs.
    for (MemoryRegion part : parts) {
      if (Overlaps.hasRepeats(part)) {
        return true;
      }
    }
    return Overlaps.find(parts, _ -> true) != null;
  }
}
