package dev.tutti.memory;

import dev.tutti.shaded.agrona.UnsafeApi;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A range of heap or native memory, or of a {@link MemoryView}, whose bytes are not adjacent.
 *
 * @param base the primitive array or the view that contains the range, or null for native memory
 * @param address the start, in {@link UnsafeApi}'s convention: absolute, or relative to {@code
 *     base}
 * @param segment the range's segment, if it has one, which keeps the arena reachable; after {@link
 *     #sliceForOperation} it may be larger than the range
 * @param checked whether the range must not be accessed by {@code base} and {@code address}, but
 *     through {@link MemoryOps}: its arena may close during an operation, or it is not contiguous
 */
public record MemoryRegion(
    @Nullable Object base,
    long address,
    long bytes,
    @Nullable MemorySegment segment,
    boolean checked) {
  /** A placeholder for an argument that this rank does not use. */
  public static final MemoryRegion NONE = ofAddress(0, 0);

  /** A placeholder for the buffer of a message whose size only the sender knows. */
  public static final MemoryRegion UNKNOWN_SIZE = ofAddress(0, -1);

  /** All native memory, so that an offset into it is an absolute address. */
  public static final MemoryRegion NATIVE = ofAddress(0, Long.MAX_VALUE);

  /** An empty selection. Unlike {@link #NONE}, it has a segment without a restricted method. */
  static final MemoryRegion EMPTY =
      new MemoryRegion(new byte[0], StorageType.BYTES.baseOffset(), 0, null, false);

  /** Wraps a user's segment. A native one is checked, since its arena may close at any time. */
  public static MemoryRegion of(MemorySegment segment) {
    if (segment.isNative()) {
      return new MemoryRegion(null, segment.address(), segment.byteSize(), segment, true);
    }
    Object array = SegmentChecks.getArray(segment);
    long address = StorageType.of(array).baseOffset() + segment.address();
    return new MemoryRegion(array, address, segment.byteSize(), segment, false);
  }

  /** Wraps native memory that Tutti owns and keeps mapped while it is in use. */
  public static MemoryRegion ofAddress(long address, long bytes) {
    return new MemoryRegion(null, address, bytes, null, false);
  }

  public boolean isContiguous() {
    return !checked || !(base instanceof MemoryView);
  }

  /** Returns a subrange. The caller must have checked the bounds. */
  public MemoryRegion slice(long offset, long length) {
    if (base instanceof MemoryView view) {
      return view.slice(address + offset, length);
    }
    var sliced =
        segment != null && segment.byteSize() == bytes ? segment.asSlice(offset, length) : segment;
    return new MemoryRegion(base, address + offset, length, sliced, checked);
  }

  /** Like {@link #slice}, but avoids allocating a sliced segment unless the region is checked. */
  public MemoryRegion sliceForOperation(long offset, long length) {
    return checked
        ? slice(offset, length)
        : new MemoryRegion(base, address + offset, length, segment, false);
  }

  /** Returns a segment of exactly this range, which must be contiguous. */
  public MemorySegment asSegment() {
    if (!isContiguous()) {
      throw new IllegalStateException("A non-contiguous region has no segment");
    }
    return segment != null && segment.byteSize() == bytes ? segment : asUncheckedSegment();
  }

  /** Returns a segment of exactly this range, without liveness or confinement checks. */
  MemorySegment asUncheckedSegment() {
    return sliceUnchecked(0, bytes);
  }

  /** Returns a segment of a subrange, without liveness or confinement checks. */
  public MemorySegment sliceUnchecked(long offset, long length) {
    var storage = StorageType.of(base);
    long start = address - storage.baseOffset() + offset;
    return storage.getSegmentFactory().apply(base).asSlice(start, length);
  }

  /**
   * Checks that the region is alive, accessible from any thread and, if {@code written}, writable.
   *
   * @throws IllegalArgumentException if not; the message names {@code argument}
   */
  public void requireUsable(String argument, boolean written) {
    if (segment != null) {
      SegmentChecks.requireOpen(segment, argument, written);
      if (checked) {
        SegmentChecks.requireShared(segment, argument);
      }
    } else if (checked) {
      forEachSegmentRegion(part -> part.requireUsable(argument, written));
    }
  }

  /** Like {@link #requireUsable}, but allows a confined arena, for synchronous access. */
  public void requireOpen(String argument, boolean written) {
    if (segment != null) {
      SegmentChecks.requireOpen(segment, argument, written);
    } else if (checked) {
      forEachSegmentRegion(part -> part.requireOpen(argument, written));
    }
  }

  /** Whether the arena of any of its memory has been closed. */
  public boolean isClosed() {
    return segment != null
        ? !segment.scope().isAlive()
        : checked && findSegmentRegion(MemoryRegion::isClosed) != null;
  }

  /** If it {@link #isClosed}, returns a region of its size to which every access fails. */
  public MemoryRegion guardIfClosed() {
    MemoryRegion closed = findSegmentRegion(MemoryRegion::isClosed);
    if (closed == null || closed.segment == null) {
      return this;
    }
    var guarded =
        new MemoryRegion(
            null, closed.address, closed.bytes, closed.segment.asSlice(0, closed.bytes), true);
    return isContiguous()
        ? guarded
        : Views.selectShape(guarded, 0, StridedShape.ofRun(1).repeat(bytes, 0));
  }

  /** Passes each contiguous region that has a segment, and that this one is selected from. */
  public void forEachSegmentRegion(Consumer<MemoryRegion> action) {
    findSegmentRegion(part -> {
      action.accept(part);
      return false;
    });
  }

  /** Whether they share a byte. */
  public boolean overlaps(MemoryRegion other) {
    if (isContiguous() && other.isContiguous()) {
      return base == other.base
          && Math.max(address, other.address)
              < Math.min(address + bytes, other.address + other.bytes);
    }
    if (base instanceof MemoryView view
        && (view instanceof RowsView || !(other.base instanceof RowsView))) {
      return other.bytes > 0 && view.overlaps(this, other);
    }
    return other.overlaps(this);
  }

  /**
   * Whether this region's bytes are those of {@code other} from {@code offset}, in order, as far as
   * both extend.
   */
  public boolean startsAt(MemoryRegion other, long offset) {
    if (base == other.base && address == other.address + offset) {
      return true;
    }
    long commonBytes = Math.min(bytes, other.bytes - offset);
    return !(isContiguous() && other.isContiguous())
        && commonBytes > 0
        && Overlaps.isSameMemory(this, other, offset, commonBytes);
  }

  /** Returns the first region of {@link #forEachSegmentRegion} that meets {@code condition}. */
  @Nullable MemoryRegion findSegmentRegion(Predicate<MemoryRegion> condition) {
    return findSegmentRegion(0, bytes, condition);
  }

  @Nullable MemoryRegion findSegmentRegion(
      long offset, long length, Predicate<MemoryRegion> condition) {
    if (base instanceof MemoryView view) {
      return view.hasSegments ? view.findSegmentRegion(address + offset, length, condition) : null;
    }
    return segment != null && condition.test(this) ? this : null;
  }

  void forEachFootprint(
      long offset, long length, boolean exact, MemoryView.FootprintConsumer consumer) {
    if (base instanceof MemoryView view) {
      view.forEachFootprint(address + offset, length, exact, consumer);
    } else {
      consumer.accept(base, address + offset, StridedShape.ofRun(length), exact);
    }
  }

  boolean hasSegments() {
    return base instanceof MemoryView view ? view.hasSegments : segment != null;
  }

  int getSourceCount() {
    return base instanceof MemoryView view ? view.sourceCount : 1;
  }

  int getViewDepth() {
    return base instanceof MemoryView view ? view.depth : 0;
  }
}
