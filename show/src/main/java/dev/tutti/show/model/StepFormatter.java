package dev.tutti.show.model;

import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.OperandAddress;
import dev.tutti.schedule.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Formats compiled steps as text. A schedule does not record the reason for a dependency, so it is
 * derived from the memory that the two steps access.
 */
final class StepFormatter {
  /**
   * A byte range of a slot. If {@code indexed}, an index list selects bytes anywhere in the slot.
   */
  private record SlotRange(OperandAddress address, long bytes, boolean indexed) {
    @Nullable SlotRange intersect(SlotRange other) {
      if (address.slot() != other.address.slot() || address.slot() < OperandAddress.SCRATCH_SLOT) {
        return null;
      }
      if (indexed || other.indexed) {
        return indexed ? this : other;
      }
      long from = Math.max(address.offset(), other.address.offset());
      long to = Math.min(address.offset() + bytes, other.address.offset() + other.bytes);
      return from < to
          ? new SlotRange(new OperandAddress(address.slot(), from), to - from, false)
          : null;
    }
  }

  private final IntFunction<String> slotNames;

  StepFormatter(IntFunction<String> slotNames) {
    this.slotNames = slotNames;
  }

  static String formatKind(Opcode kind) {
    return kind.name().toLowerCase(Locale.ROOT).replace('_', '+');
  }

  /** Formats a byte range, such as {@code out[0..8)}. */
  String formatMemory(OperandAddress address, long bytes) {
    return formatRange(new SlotRange(address, bytes, false));
  }

  String formatAction(Step step) {
    if (step.kind() == Opcode.JOIN) {
      return "";
    }
    if (step.bytes() == 0) {
      return "moves no data";
    }
    String target = step.kind() == Opcode.SEND ? "message" : formatRange(getWriteRange(step));
    return target
        + " ← "
        + String.join(" ∘ ", getReadRanges(step).stream().map(this::formatRange).toList());
  }

  String explainDependency(Step earlier, Step later, boolean gate) {
    List<String> reasons = new ArrayList<>();
    if (gate) {
      reasons.add("may be posted only once the earlier step is done");
    }
    for (SlotRange range : getReadRanges(later)) {
      addConflict(reasons, "reads", range.intersect(getWriteRange(earlier)), "writes");
    }
    for (SlotRange range : getReadRanges(earlier)) {
      addConflict(reasons, "overwrites", range.intersect(getWriteRange(later)), "reads");
    }
    if (reasons.isEmpty()) {
      addConflict(
          reasons, "overwrites", getWriteRange(later).intersect(getWriteRange(earlier)), "writes");
    }
    if (!reasons.isEmpty()) {
      return String.join("; ", reasons);
    }
    if (later.kind() == Opcode.JOIN) {
      return "a sink waits for all its steps";
    }
    return earlier.kind() == Opcode.JOIN
        ? "held back until the sink's steps are done"
        : "the algorithm asks for this order";
  }

  private void addConflict(
      List<String> reasons, String verb, @Nullable SlotRange overlap, String earlierVerb) {
    if (overlap != null) {
      reasons.add(verb + " " + formatRange(overlap) + ", which the earlier step " + earlierVerb);
    }
  }

  private static SlotRange getWriteRange(Step step) {
    return new SlotRange(
        step.target(),
        step.bytes(),
        step.kind() == Opcode.UNPACK || step.kind() == Opcode.UNPACK_REDUCE);
  }

  private static List<SlotRange> getReadRanges(Step step) {
    var left = new SlotRange(step.left(), step.bytes(), step.kind() == Opcode.PACK);
    return switch (step.kind()) {
      case JOIN -> List.of();
      case RECEIVE -> List.of(new SlotRange(OperandAddress.WIRE, step.bytes(), false));
      case SEND, COPY, PACK, UNPACK -> List.of(left);
      case REDUCE, RECEIVE_REDUCE ->
          List.of(left, new SlotRange(step.right(), step.bytes(), false));
      case UNPACK_REDUCE -> List.of(getWriteRange(step), left);
    };
  }

  private String formatRange(SlotRange range) {
    int slot = range.address.slot();
    if (slot == OperandAddress.WIRE_SLOT) {
      return "message";
    }
    long offset = range.address.offset();
    return (slot == OperandAddress.SCRATCH_SLOT ? "scratch" : slotNames.apply(slot))
        + (range.indexed ? "[by index]" : "[" + offset + ".." + (offset + range.bytes) + ")");
  }
}
