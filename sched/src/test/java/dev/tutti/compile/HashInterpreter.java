package dev.tutti.compile;

import dev.tutti.compile.DagVertex.MessageId;
import dev.tutti.memory.IndexedItems;
import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.OperandAddress;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Executes one rank's DAG or schedule symbolically: each byte holds a hash of its provenance. */
final class HashInterpreter {
  private final Map<OperandAddress, Long> memory = new HashMap<>();
  private final Map<MessageId, List<Long>> sent = new HashMap<>();

  /** Executes the vertices sequentially, which defines the DAG's semantics. */
  static HashInterpreter run(Dag dag) {
    var interpreter = new HashInterpreter();
    for (IrNode node : IrNode.lowerDag(dag)) {
      long bytes = Math.max(node.left.bytes(), node.target.bytes());
      for (MessageId message :
          node.messages.isEmpty() ? List.of(new MessageId(-1, 0)) : node.messages) {
        interpreter.apply(
            node.opcode,
            message,
            bytes,
            getAddress(node.target),
            getAddress(node.left),
            getAddress(node.right),
            node.items);
      }
    }
    return interpreter;
  }

  /** Executes the steps in a random topological order. */
  static HashInterpreter run(Schedule schedule, Random random) {
    var interpreter = new HashInterpreter();
    List<Step> steps = schedule.getSteps();
    for (int index : pickTopologicalOrder(steps, random)) {
      Step step = steps.get(index);
      var message = new MessageId(step.peer(), step.ordinal());
      interpreter.apply(
          step.kind(),
          message,
          step.bytes(),
          step.target(),
          step.left(),
          step.right(),
          step.items());
    }
    return interpreter;
  }

  static List<Integer> pickTopologicalOrder(List<Step> steps, Random random) {
    List<Integer> order = new ArrayList<>();
    boolean[] done = new boolean[steps.size()];
    while (order.size() < steps.size()) {
      int index = random.nextInt(steps.size());
      if (!done[index] && steps.get(index).after().stream().allMatch(earlier -> done[earlier])) {
        done[index] = true;
        order.add(index);
      }
    }
    return order;
  }

  Map<MessageId, List<Long>> getSentMessages() {
    return sent;
  }

  List<Long> getContents(Extent extent) {
    return read(getAddress(extent), extent.bytes(), null);
  }

  private void apply(
      Opcode opcode,
      MessageId message,
      long bytes,
      OperandAddress target,
      OperandAddress left,
      OperandAddress right,
      IndexedItems items) {
    switch (opcode) {
      case SEND -> sent.put(message, read(left, bytes, message));
      case RECEIVE -> write(target, read(OperandAddress.WIRE, bytes, message));
      case COPY -> write(target, read(left, bytes, message));
      case REDUCE, RECEIVE_REDUCE -> {
        List<Long> result = read(left, bytes, message);
        List<Long> operand = read(right, bytes, message);
        for (int i = 0; i < bytes; i++) {
          result.set(i, combine(result.get(i), operand.get(i)));
        }
        write(target, result);
      }
      case PACK, UNPACK, UNPACK_REDUCE -> {
        for (int i = 0; i < items.indices().length; i++) {
          int index = items.indices()[i];
          OperandAddress to = target.addOffset(opcode == Opcode.PACK ? i : index);
          long value = getValueAt(left.addOffset(opcode == Opcode.PACK ? index : i));
          memory.put(to, opcode == Opcode.UNPACK_REDUCE ? combine(getValueAt(to), value) : value);
        }
      }
      case JOIN -> {}
    }
  }

  private List<Long> read(OperandAddress address, long bytes, MessageId message) {
    List<Long> values = new ArrayList<>();
    for (int i = 0; i < bytes; i++) {
      values.add(
          address.equals(OperandAddress.WIRE)
              ? combine(combine(message.peer(), message.ordinal()), i)
              : getValueAt(address.addOffset(i)));
    }
    return values;
  }

  private void write(OperandAddress address, List<Long> values) {
    for (int i = 0; i < values.size(); i++) {
      memory.put(address.addOffset(i), values.get(i));
    }
  }

  private long getValueAt(OperandAddress address) {
    return memory.getOrDefault(address, combine(100 + address.slot(), address.offset()));
  }

  /** Neither commutative nor associative. */
  private static long combine(long left, long right) {
    return Long.rotateLeft(left * 0x9E3779B97F4A7C15L + right + 1, 29) * 0xBF58476D1CE4E5B9L;
  }

  private static OperandAddress getAddress(Extent extent) {
    return new OperandAddress(extent.slot(), extent.offset());
  }
}
