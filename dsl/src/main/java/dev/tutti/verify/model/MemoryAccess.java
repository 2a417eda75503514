package dev.tutti.verify.model;

import static dev.tutti.verify.model.OperandRole.LEFT;
import static dev.tutti.verify.model.OperandRole.RIGHT;
import static dev.tutti.verify.model.OperandRole.TARGET;

import dev.tutti.memory.IndexedItems;
import dev.tutti.schedule.Instruction;
import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.OperandAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A contiguous byte range that a step reads or writes. */
public record MemoryAccess(int slot, long offset, long bytes) {
  public long start() {
    return Specification.toAddress(slot, offset);
  }

  public long end() {
    return start() + bytes;
  }

  /** Returns the part of this access that {@code range}, which must be inside it, covers. */
  public MemoryAccess restrictTo(IntervalMap.LabeledInterval<?> range) {
    return new MemoryAccess(slot, offset + range.start() - start(), range.bytes());
  }

  public String describe(Specification specification) {
    return specification.describeRange(slot, offset, bytes);
  }

  /** Returns the accesses of one operand, in the order of its bytes; none if it is a message. */
  public static List<MemoryAccess> of(ScheduleGraph graph, int vertex, OperandRole operand) {
    Instruction step = graph.at(vertex);
    Opcode kind = step.kind();
    int slot = operand.getAddress(step).slot();
    if (!hasOperand(kind, operand)
        || (slot == OperandAddress.WIRE_SLOT && kind == Opcode.RECEIVE_REDUCE)) {
      return List.of();
    }
    long offset = operand.getAddress(step).offset();
    long bytes = graph.bytes(vertex);
    if (kind == Opcode.PACK || kind == Opcode.UNPACK || kind == Opcode.UNPACK_REDUCE) {
      IndexedItems items = Objects.requireNonNull(step.items());
      if (operand == (kind == Opcode.PACK ? LEFT : TARGET)) {
        return expandItems(new MemoryAccess(slot, offset, items.itemBytes()), items.indices());
      }
      bytes = items.indices().length * items.itemBytes();
    }
    return bytes == 0 ? List.of() : List.of(new MemoryAccess(slot, offset, bytes));
  }

  private static List<MemoryAccess> expandItems(MemoryAccess first, int[] indices) {
    List<MemoryAccess> items = new ArrayList<>(indices.length);
    for (int index : indices) {
      items.add(new MemoryAccess(first.slot, first.offset + index * first.bytes, first.bytes));
    }
    return items;
  }

  private static boolean hasOperand(Opcode kind, OperandRole operand) {
    return switch (kind) {
      case SEND -> operand == LEFT;
      case RECEIVE -> operand == TARGET;
      case COPY, PACK, UNPACK, UNPACK_REDUCE -> operand != RIGHT;
      case REDUCE, RECEIVE_REDUCE -> true;
      case JOIN -> false;
    };
  }
}
