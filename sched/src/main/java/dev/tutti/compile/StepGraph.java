package dev.tutti.compile;

import dev.tutti.compile.DagVertex.MessageId;
import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.OperandAddress;
import dev.tutti.schedule.Step;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Predicate;
import org.jgrapht.Graph;
import org.jgrapht.Graphs;
import org.jgrapht.graph.DefaultEdge;
import org.jgrapht.graph.SimpleDirectedGraph;
import org.jgrapht.traverse.TopologicalOrderIterator;

/** The dependency graph of a schedule's steps, in which edges replace program order. */
final class StepGraph {
  private static final MessageId NO_MESSAGE = new MessageId(-1, 0);

  private final Graph<StepNode, DefaultEdge> graph = new SimpleDirectedGraph<>(null, null, false);

  /** In topological order. */
  private final List<StepNode> stepNodes = new ArrayList<>();

  /** Orders sends first, since peers wait for them, then their ancestors, then all other steps. */
  private static final class PriorityComparator implements Comparator<StepNode> {
    @Override
    public int compare(StepNode a, StepNode b) {
      return getPriority(a) != getPriority(b)
          ? getPriority(a) - getPriority(b)
          : a.programIndex - b.programIndex;
    }

    private static int getPriority(StepNode stepNode) {
      return stepNode.node.opcode == Opcode.SEND ? 0 : stepNode.feedsSend ? 1 : 2;
    }
  }

  /** The steps in execution order, and the {@link IrNode#origins} of each. */
  record LoweredSteps(List<Step> steps, List<List<Integer>> origins) {}

  /** {@code dependences} has each node's incoming edges, in addition to {@link IrNode#after}. */
  StepGraph(List<IrNode> nodes, List<List<DagEdge>> dependences) {
    var finalSteps = new IdentityHashMap<IrNode, StepNode>(nodes.size());
    for (int n = 0; n < nodes.size(); n++) {
      IrNode node = nodes.get(n);
      List<StepNode> after = new ArrayList<>();
      for (IrNode earlier : node.after) {
        if (finalSteps.containsKey(earlier)) {
          after.add(finalSteps.get(earlier));
        }
      }
      StepNode gate = null;
      if (node.opcode.isReceive() && !after.isEmpty()) {
        gate = joinSteps(after, node);
        after = new ArrayList<>(List.of(gate));
      }
      for (DagEdge dependence : dependences.get(n)) {
        after.add(finalSteps.get(nodes.get(dependence.from())));
      }
      StepNode stepNode = addSteps(node, after);
      if (gate != null) {
        stepNode.gate = gate;
      }
      finalSteps.put(node, stepNode);
    }
  }

  /** Adds the steps of {@code node}, and returns the one that completes last. */
  private StepNode addSteps(IrNode node, List<StepNode> after) {
    if (node.messages.isEmpty()) {
      boolean isNoOp = node.opcode == Opcode.SEND || node.left.isEmpty();
      return isNoOp ? joinSteps(after, node) : addStep(node, NO_MESSAGE, after);
    }
    List<StepNode> steps = new ArrayList<>(node.messages.size());
    for (MessageId message : node.messages) {
      steps.add(addStep(node, message, after));
    }
    return joinSteps(steps, node);
  }

  private StepNode joinSteps(List<StepNode> steps, IrNode cause) {
    return steps.size() == 1
        ? steps.getFirst()
        : addStep(new IrNode(Opcode.JOIN, cause.origins), NO_MESSAGE, steps);
  }

  private StepNode addStep(IrNode node, MessageId message, List<StepNode> after) {
    var stepNode = new StepNode(node, message, stepNodes.size());
    stepNodes.add(stepNode);
    graph.addVertex(stepNode);
    for (StepNode earlier : after) {
      addEdge(earlier, stepNode);
    }
    return stepNode;
  }

  private void addEdge(StepNode from, StepNode to) {
    graph.addEdge(from, to, new DefaultEdge());
  }

  /** Removes each join that neither saves edges nor combines several steps into a gate. */
  void removeRedundantJoins() {
    for (StepNode join : stepNodes.reversed()) {
      if (join.node.opcode != Opcode.JOIN) {
        continue;
      }
      List<StepNode> predecessors = Graphs.predecessorListOf(graph, join);
      List<StepNode> successors = Graphs.successorListOf(graph, join);
      if (predecessors.size() > 1
          && (successors.size() > 1
              || (successors.size() == 1 && successors.getFirst().gate == join))) {
        continue;
      }
      graph.removeVertex(join);
      for (StepNode later : successors) {
        if (later.gate == join) {
          later.gate = predecessors.isEmpty() ? null : predecessors.getFirst();
        }
        for (StepNode earlier : predecessors) {
          addEdge(earlier, later);
        }
      }
    }
  }

  /** As {@link #lower}, after the steps that {@code isShort} accepts have been linked in chains. */
  LoweredSteps lowerInChains(Predicate<IrNode> isShort) {
    markAncestorsOfSends();
    ChainPass.apply(graph, stepNodes, isShort);
    return sortSteps();
  }

  /** Returns the steps in topological order, and then by priority. */
  LoweredSteps lower() {
    markAncestorsOfSends();
    return sortSteps();
  }

  private void markAncestorsOfSends() {
    for (StepNode stepNode : stepNodes.reversed()) {
      if (stepNode.node.opcode == Opcode.SEND || stepNode.feedsSend) {
        for (DefaultEdge edge : graph.incomingEdgesOf(stepNode)) {
          graph.getEdgeSource(edge).feedsSend = true;
        }
      }
    }
  }

  private LoweredSteps sortSteps() {
    List<Step> steps = new ArrayList<>(stepNodes.size());
    List<List<Integer>> origins = new ArrayList<>(stepNodes.size());
    for (var order = new TopologicalOrderIterator<>(graph, new PriorityComparator());
        order.hasNext(); ) {
      StepNode stepNode = order.next();
      stepNode.stepIndex = steps.size();
      steps.add(createStep(stepNode));
      origins.add(stepNode.node.origins);
    }
    return new LoweredSteps(steps, origins);
  }

  private Step createStep(StepNode stepNode) {
    List<Integer> after = new ArrayList<>();
    for (DefaultEdge edge : graph.incomingEdgesOf(stepNode)) {
      after.add(graph.getEdgeSource(edge).stepIndex);
    }
    after.sort(null);
    IrNode node = stepNode.node;
    Opcode opcode = node.opcode;
    long bytes = (opcode.isReceive() || opcode == Opcode.PACK ? node.target : node.left).bytes();
    OperandAddress absent =
        opcode == Opcode.RECEIVE_REDUCE ? OperandAddress.WIRE : OperandAddress.NONE;
    return new Step(
        opcode,
        stepNode.message.peer(),
        stepNode.message.ordinal(),
        bytes == Extent.WHOLE_SLOT ? Step.WHOLE_SLOT : bytes,
        resolveAddress(node.target, opcode == Opcode.RECEIVE, OperandAddress.NONE),
        resolveAddress(node.left, opcode == Opcode.SEND, absent),
        resolveAddress(node.right, false, absent),
        node.reducer,
        node.items,
        stepNode.gate == null ? Step.UNGATED : stepNode.gate.stepIndex,
        List.copyOf(after));
  }

  /** The buffer of a message has an address even if it is empty. */
  private static OperandAddress resolveAddress(
      Extent extent, boolean isMessage, OperandAddress absent) {
    return extent.isEmpty() && !isMessage
        ? absent
        : new OperandAddress(extent.slot(), extent.offset());
  }
}
