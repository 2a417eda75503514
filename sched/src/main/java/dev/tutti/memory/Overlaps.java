package dev.tutti.memory;

import java.util.function.IntPredicate;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Exact tests of whether regions, contiguous or not, share bytes. */
public final class Overlaps {
  /** The indices of two regions that share a byte; {@code first} is the lower. */
  public record Overlap(int first, int second) {
    static Overlap of(int one, int other) {
      return new Overlap(Math.min(one, other), Math.max(one, other));
    }
  }

  private Overlaps() {}

  /** Returns two regions that share a byte, at least one of which is written; or null. */
  public static @Nullable Overlap find(MemoryRegion[] regions, IntPredicate isWritten) {
    return new FootprintSweep(regions, isWritten, false).findOverlap();
  }

  /**
   * Checks that an output, whose elements have {@code elementBytes} each, has no element twice.
   *
   * @throws IllegalArgumentException if it has; the message names {@code argument}, {@code value}
   *     and the first element that is repeated
   */
  public static void requireNoRepeats(
      MemoryRegion region, long elementBytes, String argument, Object value) {
    if (region.base() instanceof MemoryView view && hasRepeats(region)) {
      long second = findFirst(region.bytes(), last -> hasRepeats(region.slice(0, last + 1)));
      MemoryRegion repeated = region.slice(second, 1);
      long first = findFirst(second, last -> region.slice(0, last + 1).overlaps(repeated));
      long offset = region.address();
      throw new IllegalArgumentException(
          "%s is %s, whose elements %d and %d overlap%s, but an output must not repeat an element"
              .formatted(
                  argument,
                  value,
                  first / elementBytes,
                  second / elementBytes,
                  view.explainRepeat(offset + first, offset + second, elementBytes)));
    }
  }

  /** Whether {@code region} has any byte twice. */
  static boolean hasRepeats(MemoryRegion region) {
    return region.base() instanceof MemoryView view
        && view.hasRepeats()
        && (region.bytes() == view.bytes || FootprintSweep.hasRepeats(region));
  }

  /**
   * Whether the first {@code bytes} of {@code part} are those of {@code whole} at {@code offset}.
   */
  static boolean isSameMemory(MemoryRegion part, MemoryRegion whole, long offset, long bytes) {
    if (part.base() instanceof StridedView one
        && whole.base() instanceof StridedView other
        && part.address() == whole.address() + offset
        && one.shape.equals(other.shape)
        && one.parent.startsAt(other.parent, 0)) {
      return true;
    }
    var partRun = new MemoryRun();
    var wholeRun = new MemoryRun();
    for (long done = 0; done < bytes; done += wholeRun.bytes) {
      // The bound keeps the search linear if only one side has long runs.
      partRun.find(part, done, Math.min(bytes - done, 2 * wholeRun.bytes + 4096));
      wholeRun.find(whole, offset + done, partRun.bytes);
      if (partRun.base != wholeRun.base || partRun.address != wholeRun.address) {
        return false;
      }
    }
    return true;
  }

  /**
   * Returns the least value for which a monotonic condition holds, as it does for {@code limit -
   * 1}. No value beyond twice the result is tested.
   */
  private static long findFirst(long limit, LongPredicate condition) {
    long low = 0;
    long high = 0;
    while (!condition.test(high)) {
      low = high + 1;
      high += Math.min(low, limit - low);
    }
    while (low < high) {
      long middle = (low + high) >>> 1;
      if (condition.test(middle)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
}
