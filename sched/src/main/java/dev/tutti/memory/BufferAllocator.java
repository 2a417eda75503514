package dev.tutti.memory;

/** Allocates uninitialized native memory. Thread-safe. */
public interface BufferAllocator {
  /**
   * Returns a region of exactly {@code bytes} bytes.
   *
   * @throws OutOfMemoryError if the allocation fails
   */
  MemoryRegion allocate(long bytes);

  /** Frees a region that {@link #allocate} returned. Must be called once, and not with a slice. */
  void free(MemoryRegion region);
}
