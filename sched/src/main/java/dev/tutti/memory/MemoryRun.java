package dev.tutti.memory;

import org.jspecify.annotations.Nullable;

/** Adjacent bytes of a region. It is mutable, so that iterating over a view allocates nothing. */
final class MemoryRun {
  @Nullable Object base;
  long address;
  long bytes;

  /** The contiguous region that contains the run, or null for a row, which needs no checks. */
  private @Nullable MemoryRegion container;

  /** Becomes the run at {@code offset} in {@code region}, of at most {@code maxBytes}. */
  void find(MemoryRegion region, long offset, long maxBytes) {
    if (region.base() instanceof MemoryView view) {
      view.findRun(region.address() + offset, maxBytes, this);
    } else {
      set(region.base(), region.address() + offset, maxBytes, region);
    }
  }

  void set(@Nullable Object base, long address, long bytes, @Nullable MemoryRegion container) {
    this.base = base;
    this.address = address;
    this.bytes = bytes;
    this.container = container;
  }

  /** Drops the references to users' memory. */
  void clear() {
    set(null, 0, 0, null);
  }

  /** Whether the run may be accessed by its address, and has at least {@code minBytes}. */
  boolean isDirect(long minBytes) {
    return bytes >= minBytes && (container == null || !container.checked());
  }

  MemoryRegion toRegion() {
    return container == null
        ? new MemoryRegion(base, address, bytes, null, false)
        : container.slice(address - container.address(), bytes);
  }
}
