package dev.tutti.memory;

import dev.tutti.shaded.agrona.UnsafeApi;
import java.lang.foreign.MemorySegment;

/** Validates and inspects users' segments. */
final class SegmentChecks {
  /** Never started, so no confined segment is accessible by it. */
  private static final Thread NON_OWNER_THREAD =
      new Thread(null, null, "tutti-non-owner", 0, false);

  private SegmentChecks() {}

  static void requireOpen(MemorySegment segment, String argument, boolean written) {
    if (!segment.scope().isAlive()) {
      throw new IllegalArgumentException(
          argument + " belongs to a closed arena: keep the arena open until the future completes");
    }
    if (written && segment.isReadOnly()) {
      throw new IllegalArgumentException(
          argument + " is read-only, but the call writes it: pass writable memory, not " + segment);
    }
  }

  static void requireShared(MemorySegment segment, String argument) {
    if (!segment.isAccessibleBy(NON_OWNER_THREAD)) {
      throw new IllegalArgumentException(
          argument
              + " is confined to one thread, but operations also advance in the background:"
              + " allocate it from Arena.ofShared() or Arena.ofAuto(), not Arena.ofConfined()");
    }
  }

  /** Returns the backing array of a heap segment. */
  static Object getArray(MemorySegment segment) {
    var array = segment.heapBase();
    return array.isPresent() ? array.get() : getReadOnlyArray(segment);
  }

  /** {@code heapBase()} is empty for a read-only segment, but overlap detection needs the array. */
  private static Object getReadOnlyArray(MemorySegment segment) {
    long field = UnsafeApi.objectFieldOffset(segment.getClass().getSuperclass(), "base");
    return UnsafeApi.getReference(segment, field);
  }
}
