package dev.tutti.dsl;

import dev.tutti.compile.Extent;
import java.util.ArrayList;
import java.util.List;

/**
 * A sequence of elements in this rank's memory, which steps read and write. A noncontiguous region
 * is sent or received through a scratch buffer.
 */
public final class Region {
  /** Bounds the length of a pipelined schedule, regardless of the requested segment size. */
  private static final int MAX_SEGMENTS = 4096;

  private final List<Extent> extents;
  private final long elementBytes;
  private final boolean readOnly;
  private final long bytes;

  Region(Extent extent, long elementBytes, boolean readOnly) {
    this(extent.isEmpty() ? List.of() : List.of(extent), elementBytes, readOnly);
  }

  private Region(List<Extent> extents, long elementBytes, boolean readOnly) {
    this.extents = extents;
    this.elementBytes = elementBytes;
    this.readOnly = readOnly;
    long sum = 0;
    for (Extent extent : extents) {
      sum += extent.bytes();
    }
    bytes = sum;
  }

  /** Concatenates {@code parts}. */
  public static Region join(List<Region> parts) {
    List<Extent> extents = new ArrayList<>();
    long elementBytes = 1;
    boolean readOnly = false;
    for (Region part : parts) {
      part.requireKnownSize();
      // An empty join has no element size, so the first part's size is not reliable.
      elementBytes = Math.max(elementBytes, part.elementBytes);
      readOnly |= part.readOnly;
      for (Extent extent : part.extents) {
        extent.appendTo(extents);
      }
    }
    return new Region(extents, elementBytes, readOnly);
  }

  public long count() {
    return bytes() / elementBytes;
  }

  public long bytes() {
    requireKnownSize();
    return bytes;
  }

  /** Returns {@code count} elements, starting at index {@code first}. */
  public Region slice(long first, long count) {
    if (first < 0 || count < 0 || count > count() - first) {
      throw new IllegalArgumentException(
          "a region of %d elements has no slice of %d from %d".formatted(count(), count, first));
    }
    List<Extent> sliced = new ArrayList<>(1);
    long start = first * elementBytes;
    long end = start + count * elementBytes;
    long position = 0;
    for (Extent extent : extents) {
      long from = Math.max(start - position, 0);
      long to = Math.min(end - position, extent.bytes());
      if (from < to) {
        sliced.add(extent.slice(from, to - from));
      }
      position += extent.bytes();
    }
    return new Region(sliced, elementBytes, readOnly);
  }

  /**
   * Returns one of {@code parts} slices whose counts differ by at most one, the larger ones first.
   */
  public Region part(int index, int parts) {
    if (index < 0 || index >= parts) {
      throw new IllegalArgumentException("there is no part %d of %d".formatted(index, parts));
    }
    return parts(index, index + 1, parts);
  }

  Region parts(int first, int end, int parts) {
    long elementsPerPart = count() / parts;
    long remainder = count() % parts;
    long start = first * elementsPerPart + Math.min(first, remainder);
    return slice(start, end * elementsPerPart + Math.min(end, remainder) - start);
  }

  /**
   * Splits the region into segments of about {@code segmentBytes} for pipelining; 0 gives a single
   * segment. The result has from 1 to 4,096 segments.
   */
  public List<Region> segments(long segmentBytes) {
    if (segmentBytes < 0) {
      throw new IllegalArgumentException("cannot create segments of " + segmentBytes + " bytes");
    }
    long elementsPerPart = Math.max(segmentBytes / elementBytes, 1);
    int parts =
        segmentBytes == 0 ? 1 : Math.clamp(Math.ceilDiv(count(), elementsPerPart), 1, MAX_SEGMENTS);
    List<Region> segments = new ArrayList<>(parts);
    for (int index = 0; index < parts; index++) {
      segments.add(part(index, parts));
    }
    return segments;
  }

  List<Extent> extents() {
    return extents;
  }

  /** Whether this is an input block whose size is unknown until the call. */
  boolean isWholeInputSlot() {
    return readOnly && bytes == Extent.WHOLE_SLOT;
  }

  /** Returns the extents for a step that writes them; fails if the region is read-only. */
  List<Extent> getWritableExtents() {
    if (readOnly) {
      throw new IllegalArgumentException(
          "the input is read-only: copy it to the output or to scratch, and modify the copy");
    }
    return extents;
  }

  boolean overlaps(Region other) {
    List<Extent> own = sortExtents();
    List<Extent> others = other.sortExtents();
    for (int m = 0, t = 0; m < own.size() && t < others.size(); ) {
      if (own.get(m).overlaps(others.get(t))) {
        return true;
      } else if (own.get(m).compareTo(others.get(t)) < 0) {
        m++;
      } else {
        t++;
      }
    }
    return false;
  }

  private List<Extent> sortExtents() {
    List<Extent> sorted = new ArrayList<>(extents);
    sorted.sort(null);
    return sorted;
  }

  /** Whether the sizes are equal; two whole slots of unknown size count as equal. */
  boolean hasSameSize(Region other) {
    return bytes == other.bytes;
  }

  private void requireKnownSize() {
    if (bytes == Extent.WHOLE_SLOT) {
      throw new IllegalArgumentException(
          "this region covers a slot of any size, so it can only be sent, received or copied");
    }
  }
}
