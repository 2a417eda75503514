package dev.tutti.compile;

import dev.tutti.compile.BatchMessages.CallMessage;
import dev.tutti.compile.BatchMessages.MergedMessage;
import dev.tutti.compile.DagEdge.Reason;
import dev.tutti.compile.DagVertex.MessageId;
import dev.tutti.schedule.Instruction;
import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.OperandAddress;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Merges the schedules of independent calls into one graph. Every call keeps its steps and edges,
 * and so the bits of its result. In a joined message, a call's send becomes a copy into the
 * message's buffer, and its receive a copy or a reduction out of it.
 */
public final class BatchCompiler {
  /**
   * A part's range in the buffer of its joined message, and the node that transfers that buffer.
   */
  private record JoinedPart(Extent range, int messageNode) {}

  private static final int NO_NODE = -1;

  /** A longer step would delay the send that waits for its chain, and saves nothing in one. */
  private static final long MAX_CHAINED_STEP_BYTES = 1 << 10;

  private final List<BatchMember> members;
  private final BatchWindow window;

  /** In topological order. The origins of a node are the indices of its calls. */
  private final List<IrNode> nodes = new ArrayList<>();

  private final List<List<DagEdge>> edges = new ArrayList<>();

  /** By call and step, for the messages that are not joined and for those that are. */
  private final @Nullable MessageId[][] singleMessages;

  private final @Nullable JoinedPart[][] joinedParts;
  private final List<List<Integer>> lastNodesByGroup = new ArrayList<>();
  private final List<Integer> gatesByGroup = new ArrayList<>();
  private final int[] firstNodes;
  private long scratchBytes;

  private BatchCompiler(List<BatchMember> members) {
    this.members = members;
    window = new BatchWindow(members);
    scratchBytes = window.getScratchBytes();
    singleMessages = new MessageId[members.size()][];
    joinedParts = new JoinedPart[members.size()][];
    firstNodes = new int[members.size()];
    for (int callIndex = 0; callIndex < members.size(); callIndex++) {
      singleMessages[callIndex] = new MessageId[members.get(callIndex).schedule().size()];
      joinedParts[callIndex] = new JoinedPart[members.get(callIndex).schedule().size()];
    }
  }

  /**
   * Returns one rank's schedule for a batch.
   *
   * @param maxPartBytes the size of the longest message that is joined; the same on all ranks
   */
  public static Schedule compile(List<BatchMember> members, long maxPartBytes) {
    return new BatchCompiler(members).mergeCalls(BatchMessages.joinMessages(members, maxPartBytes));
  }

  private Schedule mergeCalls(List<MergedMessage> messages) {
    var joinedSends = new IdentityHashMap<MergedMessage, IrNode>();
    for (MergedMessage message : messages) {
      if (message.parts().size() == 1) {
        CallMessage part = message.parts().getFirst();
        singleMessages[part.callIndex()][part.instruction().index()] = message.id();
      } else if (message.isSend()) {
        joinedSends.put(message, createJoinedMessage(message, NO_NODE));
      } else {
        addNode(createJoinedMessage(message, nodes.size()), List.of());
      }
    }
    for (int callIndex = 0; callIndex < members.size(); callIndex++) {
      addCall(callIndex);
    }
    for (MergedMessage message : messages) {
      IrNode send = joinedSends.get(message);
      if (send != null) {
        addNode(send, message.parts().stream().map(this::getNodeIndex).toList());
      }
    }
    var graph = new StepGraph(nodes, edges);
    graph.removeRedundantJoins();
    StepGraph.LoweredSteps lowered = graph.lowerInChains(this::isShortLocalStep);
    List<Object> descriptions = members.stream().map(BatchMember::description).toList();
    List<List<Integer>> callsByStep = lowered.origins();
    return new Schedule(
        lowered.steps(), scratchBytes, step -> describeCalls(callsByStep.get(step), descriptions));
  }

  private boolean isShortLocalStep(IrNode node) {
    return (node.opcode == Opcode.COPY || node.opcode == Opcode.REDUCE)
        && node.left.bytes() <= MAX_CHAINED_STEP_BYTES
        && window.getGroup(node.origins.getFirst()) == BatchWindow.NO_GROUP;
  }

  private IrNode createJoinedMessage(MergedMessage message, int nodeIndex) {
    long start = scratchBytes;
    for (CallMessage part : message.parts()) {
      Extent range = Extent.NONE.slice(scratchBytes, part.instruction().bytes());
      joinedParts[part.callIndex()][part.instruction().index()] = new JoinedPart(range, nodeIndex);
      scratchBytes = range.end();
    }
    var node =
        new IrNode(
            message.isSend() ? Opcode.SEND : Opcode.RECEIVE,
            message.parts().stream().map(CallMessage::callIndex).distinct().sorted().toList());
    node.messages = List.of(message.id());
    Extent buffer = Extent.NONE.slice(start, scratchBytes - start);
    node.left = message.isSend() ? buffer : Extent.NONE;
    node.target = message.isSend() ? Extent.NONE : buffer;
    scratchBytes = BatchWindow.alignToCacheLine(scratchBytes);
    return node;
  }

  private void addCall(int callIndex) {
    Schedule schedule = members.get(callIndex).schedule();
    int group = window.getGroup(callIndex);
    int groupGate = group == BatchWindow.NO_GROUP ? NO_NODE : openGroup(group, callIndex);
    int firstNode = nodes.size();
    firstNodes[callIndex] = firstNode;
    for (int index = 0; index < schedule.size(); index++) {
      Instruction instruction = schedule.getInstruction(index);
      List<Integer> predecessors = new ArrayList<>();
      instruction.step().after().forEach(earlier -> predecessors.add(firstNode + earlier));
      if (predecessors.isEmpty() && groupGate != NO_NODE) {
        predecessors.add(groupGate);
      }
      IrNode node = createNode(callIndex, instruction);
      JoinedPart part = joinedParts[callIndex][index];
      MessageId message = singleMessages[callIndex][index];
      if (part != null) {
        redirectToBuffer(node, part, predecessors);
      } else if (message != null) {
        node.messages = List.of(message);
        int gate = instruction.gate() == Step.UNGATED ? groupGate : firstNode + instruction.gate();
        if (node.opcode.isReceive() && gate != NO_NODE) {
          node.after = List.of(nodes.get(gate));
        }
      }
      if (group != BatchWindow.NO_GROUP && instruction.successors().length == 0) {
        lastNodesByGroup.get(group).add(nodes.size());
      }
      addNode(node, predecessors);
    }
  }

  /** Returns the node after which {@code group} starts, or NO_NODE. */
  private int openGroup(int group, int callIndex) {
    if (group == gatesByGroup.size()) {
      boolean waits = group >= BatchWindow.LANE_COUNT;
      gatesByGroup.add(waits ? nodes.size() : NO_NODE);
      // A group without steps ends with its gate, so that it passes on the wait.
      lastNodesByGroup.add(new ArrayList<>(waits ? List.of(nodes.size()) : List.of()));
      if (waits) {
        addNode(
            new IrNode(Opcode.JOIN, List.of(callIndex)),
            lastNodesByGroup.get(group - BatchWindow.LANE_COUNT));
      }
    }
    return gatesByGroup.get(group);
  }

  private IrNode createNode(int callIndex, Instruction instruction) {
    var node = new IrNode(instruction.kind(), List.of(callIndex));
    node.target = relocateOperand(callIndex, instruction.target(), instruction.bytes());
    node.left = relocateOperand(callIndex, instruction.left(), instruction.bytes());
    node.right = relocateOperand(callIndex, instruction.right(), instruction.bytes());
    node.reducer = members.get(callIndex).firstReducer() + instruction.reducer();
    node.items = instruction.items();
    return node;
  }

  private Extent relocateOperand(int callIndex, OperandAddress operand, long byteCount) {
    int slot = operand.slot();
    if (slot == OperandAddress.SCRATCH_SLOT) {
      return Extent.NONE.slice(window.getScratchOffset(callIndex) + operand.offset(), byteCount);
    }
    int firstSlot = slot < 0 ? 0 : members.get(callIndex).firstSlot();
    return new Extent(firstSlot + slot, operand.offset(), byteCount);
  }

  /** Turns a send or a receive into a local step on its part of a joined message. */
  private static void redirectToBuffer(IrNode node, JoinedPart part, List<Integer> predecessors) {
    if (node.opcode == Opcode.SEND) {
      node.opcode = Opcode.COPY;
      node.target = part.range;
      return;
    }
    predecessors.add(part.messageNode);
    if (node.opcode == Opcode.RECEIVE || node.left.slot() == OperandAddress.WIRE_SLOT) {
      node.left = part.range;
    } else {
      node.right = part.range;
    }
    node.opcode = node.opcode == Opcode.RECEIVE ? Opcode.COPY : Opcode.REDUCE;
  }

  private void addNode(IrNode node, List<Integer> predecessors) {
    nodes.add(node);
    edges.add(predecessors.stream().map(from -> new DagEdge(from, Reason.AFTER)).toList());
  }

  private int getNodeIndex(CallMessage part) {
    return firstNodes[part.callIndex()] + part.instruction().index();
  }

  /** Such as "call 2: barrier()" or "calls 1-3, 5"; {@code callIndices} are ascending. */
  private static String describeCalls(List<Integer> callIndices, List<Object> descriptions) {
    int first = callIndices.getFirst();
    return callIndices.size() == 1
        ? "call " + (first + 1) + ": " + descriptions.get(first)
        : "calls " + formatRanges(callIndices);
  }

  private static String formatRanges(List<Integer> callIndices) {
    var text = new StringJoiner(", ");
    for (int start = 0, end; start < callIndices.size(); start = end) {
      int first = callIndices.get(start);
      end = start + 1;
      while (end < callIndices.size() && callIndices.get(end) == first + end - start) {
        end++;
      }
      text.add((first + 1) + (end - start == 1 ? "" : "-" + (first + end - start)));
    }
    return text.toString();
  }
}
