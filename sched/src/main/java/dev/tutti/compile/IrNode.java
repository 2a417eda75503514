package dev.tutti.compile;

import dev.tutti.compile.DagEdge.Reason;
import dev.tutti.compile.DagVertex.MessageId;
import dev.tutti.compile.DagVertex.VertexType;
import dev.tutti.memory.IndexedItems;
import dev.tutti.schedule.Opcode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A mutable vertex that the passes rewrite. A list of nodes is in program order. */
final class IrNode {
  Opcode opcode;
  Extent target = Extent.NONE;
  Extent left = Extent.NONE;
  Extent right = Extent.NONE;
  List<MessageId> messages = List.of();
  int reducer;
  @Nullable IndexedItems items;
  boolean disjoint;
  List<Integer> origins;

  /** The explicit predecessors. Edges from nodes that a pass has removed are ignored. */
  List<IrNode> after = List.of();

  /** Whether it has an incoming {@code AFTER} edge. */
  boolean hasExplicitPredecessor;

  /** Whether it has an outgoing {@code AFTER} edge. */
  boolean hasExplicitSuccessor;

  /** The number of sinks and fences that precede it. */
  int epoch;

  IrNode(Opcode opcode, List<Integer> origins) {
    this.opcode = opcode;
    this.origins = origins;
  }

  static List<IrNode> lowerDag(Dag dag) {
    List<IrNode> nodes = new ArrayList<>(dag.vertices().size());
    int epoch = 0;
    boolean anyDisjoint = false;
    for (DagVertex vertex : dag.vertices()) {
      var node = new IrNode(vertex.type().getOpcode(), List.of(nodes.size()));
      node.target = vertex.target();
      node.left = vertex.left();
      node.right = vertex.right();
      node.messages = vertex.messages();
      node.reducer = vertex.reducer();
      node.items = vertex.items();
      node.disjoint = vertex.disjoint();
      node.epoch = epoch;
      node.after = new ArrayList<>(vertex.after().size());
      for (DagEdge edge : vertex.after()) {
        IrNode earlier = nodes.get(edge.from());
        node.after.add(earlier);
        node.hasExplicitPredecessor |= edge.reason() == Reason.AFTER;
        earlier.hasExplicitSuccessor |= edge.reason() == Reason.AFTER;
      }
      if (vertex.type() == VertexType.SINK || vertex.type() == VertexType.FENCE) {
        epoch++;
      }
      nodes.add(node);
      anyDisjoint |= node.disjoint;
    }
    if (anyDisjoint) {
      // A disjoint vertex may depend on any copy without a derived edge, so pin them all.
      for (IrNode node : nodes) {
        node.hasExplicitPredecessor |= node.opcode == Opcode.COPY;
      }
    }
    return nodes;
  }

  /** Whether it has an {@code AFTER} edge, and so must not be moved. */
  boolean isPinned() {
    return hasExplicitPredecessor || hasExplicitSuccessor;
  }

  /** Whether it preserves or reads the previous contents of its target. */
  boolean updatesTarget() {
    return opcode == Opcode.UNPACK || opcode == Opcode.UNPACK_REDUCE;
  }

  /** Whether {@code extent} overlaps no operand, or equals an operand of a reduction. */
  boolean canWrite(Extent extent) {
    return canRead(left, extent) && canRead(right, extent);
  }

  boolean canRead(Extent operand, Extent written) {
    boolean reduces = opcode == Opcode.REDUCE || opcode == Opcode.RECEIVE_REDUCE;
    return !operand.overlaps(written) || (reduces && operand.equals(written));
  }

  /** Adds the origins of {@code other}, which is being fused into this node. */
  void mergeOrigins(IrNode other) {
    var merged = new ArrayList<>(origins);
    merged.addAll(other.origins);
    merged.sort(null);
    origins = List.copyOf(merged);
  }
}
