package dev.tutti.internal.call;

import dev.tutti.data.Layout;
import dev.tutti.data.Span;
import dev.tutti.data.access.DataAccess;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.memory.Overlaps;
import dev.tutti.memory.Overlaps.Overlap;
import org.jspecify.annotations.Nullable;

/** Argument checks. Each exception names the argument and its value. */
public final class ArgumentChecks {
  private ArgumentChecks() {}

  public static <T> T requireNonNull(@Nullable T argument, String name) {
    if (argument == null) {
      throw createNullError(name);
    }
    return argument;
  }

  static IllegalArgumentException createNullError(String name) {
    return new IllegalArgumentException(name + " is null");
  }

  public static IllegalArgumentException createAverageError() {
    return new IllegalArgumentException(
        "op is AVERAGE, which applies only to reduce, allReduce and reduceScatter");
  }

  public static Span requireUsable(@Nullable Span span, String name, boolean written) {
    Span present = requireNonNull(span, name);
    MemoryRegion memory = DataAccess.getMemory(present);
    memory.requireUsable(name, written);
    if (written && !memory.isContiguous()) {
      Overlaps.requireNoRepeats(memory, present.type().byteSize(), name, present);
    }
    return present;
  }

  public static void requireRank(int rank, String name, int rankCount) {
    if (rank < 0 || rank >= rankCount) {
      throw invalidArgument("%s is %d, but the ranks are 0 to %d", name, rank, rankCount - 1);
    }
  }

  public static void requireSameType(Span in, Span out) {
    if (in.type() != out.type() && !in.type().equals(out.type())) {
      throw invalidArgument("in is %s and out is %s, but they must have the same type", in, out);
    }
  }

  /** {@code reasonTemplate} is a format string for the two values that follow it. */
  static void requireCount(
      Span span, String name, long count, String reasonTemplate, long one, long other) {
    if (span.count() != count) {
      throw invalidArgument(
          "%s is %s, but must have %d elements: %s",
          name, span, count, reasonTemplate.formatted(one, other));
    }
  }

  static Layout requireLayout(
      @Nullable Layout layout, String name, Span span, int rankCount, boolean written) {
    Layout blocks = requireNonNull(layout, name);
    if (blocks.ranks() != rankCount) {
      throw invalidArgument(
          "%s has %d blocks, but there are %d ranks", name, blocks.ranks(), rankCount);
    }
    if (blocks.extent() > span.count()) {
      throw invalidArgument(
          "%s extends to element %d, but %s is only %s",
          name, blocks.extent(), written ? "out" : "in", span);
    }
    if (written && blocks.overlapping()) {
      throw invalidArgument(
          "%s has blocks that overlap, and both would be written: %s", name, blocks);
    }
    return blocks;
  }

  /**
   * Whether {@code part} is the block of {@code whole} that starts at element {@code first}. Any
   * other overlap throws.
   */
  static boolean isInPlace(Span part, Span whole, long first, String inPlaceDefinition) {
    MemoryRegion partMemory = DataAccess.getMemory(part);
    MemoryRegion wholeMemory = DataAccess.getMemory(whole);
    if (partMemory.startsAt(wholeMemory, first * whole.type().byteSize())) {
      return part.count() > 0 && whole.count() > first;
    }
    if (partMemory.overlaps(wholeMemory)) {
      throw invalidArgument(
          "in and out overlap, but are not in place, which means that %s", inPlaceDefinition);
    }
    return false;
  }

  /** Throws if a slot with an index of at least {@code firstWritten} overlaps any other slot. */
  public static void requireDisjoint(MemoryRegion[] slots, int firstWritten) {
    Overlap overlap = Overlaps.find(slots, slot -> slot >= firstWritten);
    if (overlap != null) {
      throw invalidArgument(
          "%s overlaps %s",
          describeSlot(overlap.first(), firstWritten),
          describeSlot(overlap.second(), firstWritten));
    }
  }

  private static String describeSlot(int slot, int firstWritten) {
    return slot < firstWritten ? "in[" + slot + "]" : "out[" + (slot - firstWritten) + "]";
  }

  @SuppressWarnings("AnnotateFormatMethod") // That annotation would add a dependency.
  public static IllegalArgumentException invalidArgument(String template, Object... values) {
    return new IllegalArgumentException(template.formatted(values));
  }
}
