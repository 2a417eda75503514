package dev.tutti.memory;

/** Decides whether another rank's thread should read a checked region. */
public final class DirectReads {
  private DirectReads() {}

  /**
   * Whether {@code region} has {@code minRunBytes} adjacent bytes at {@code offset}, and none of a
   * user's native memory, which may be freed while a reader outlasts its lease.
   */
  public static boolean isSuitable(MemoryRegion region, long offset, long minRunBytes) {
    var run = new MemoryRun();
    run.find(region, offset, minRunBytes);
    return run.isDirect(minRunBytes) && region.findSegmentRegion(MemoryRegion::checked) == null;
  }
}
