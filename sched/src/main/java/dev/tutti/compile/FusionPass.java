package dev.tutti.compile;

import dev.tutti.compile.DagEdge.Reason;
import dev.tutti.schedule.Opcode;
import java.util.ArrayList;
import java.util.List;

/**
 * Eliminates temporaries that have one reader. A receive whose only reader is a reduce becomes a
 * {@code RECEIVE_REDUCE}, and a node whose only reader is a copy writes to that copy's target.
 */
final class FusionPass {
  private final List<IrNode> nodes;
  private final List<List<DagEdge>> dependences;
  private final int[] readerCounts;
  private final boolean[] dropped;

  private FusionPass(List<IrNode> nodes) {
    this.nodes = nodes;
    dependences = DependenceAnalysis.deriveEdges(nodes);
    readerCounts = new int[nodes.size()];
    dropped = new boolean[nodes.size()];
    for (List<DagEdge> edges : dependences) {
      for (DagEdge edge : edges) {
        if (edge.reason() == Reason.READ_AFTER_WRITE) {
          readerCounts[edge.from()]++;
        }
      }
    }
  }

  static List<IrNode> apply(List<IrNode> nodes) {
    var fusion = new FusionPass(nodes);
    for (int nodeIndex = 0; nodeIndex < nodes.size(); nodeIndex++) {
      IrNode node = nodes.get(nodeIndex);
      if (node.opcode == Opcode.REDUCE
          && !node.hasExplicitPredecessor
          && !node.left.equals(node.right)) {
        fusion.fuseReceiveIntoReduce(nodeIndex);
      } else if (node.opcode == Opcode.COPY && !node.isPinned() && node.left.isScratch()) {
        fusion.fuseCopyIntoProducer(nodeIndex);
      }
    }
    List<IrNode> kept = new ArrayList<>(nodes.size());
    for (int nodeIndex = 0; nodeIndex < nodes.size(); nodeIndex++) {
      if (!fusion.dropped[nodeIndex]) {
        kept.add(nodes.get(nodeIndex));
      }
    }
    return kept;
  }

  private void fuseReceiveIntoReduce(int nodeIndex) {
    IrNode reduce = nodes.get(nodeIndex);
    // If both operands are received, prefer the one that is not the target, which eliminates its
    // buffer.
    boolean rightFirst = reduce.target.equals(reduce.left);
    if (!tryFuseReceive(nodeIndex, rightFirst)) {
      tryFuseReceive(nodeIndex, !rightFirst);
    }
  }

  private boolean tryFuseReceive(int nodeIndex, boolean right) {
    IrNode reduce = nodes.get(nodeIndex);
    Extent operand = right ? reduce.right : reduce.left;
    int source = findExclusiveProducer(nodeIndex, operand);
    if (source < 0
        || nodes.get(source).opcode != Opcode.RECEIVE
        || !(operand.isScratch() || operand.equals(reduce.target))
        || reduce.left.overlaps(reduce.right)) {
      return false;
    }
    IrNode receive = nodes.get(source);
    reduce.opcode = Opcode.RECEIVE_REDUCE;
    reduce.messages = receive.messages;
    reduce.after = receive.after;
    reduce.hasExplicitPredecessor = receive.hasExplicitPredecessor;
    if (right) {
      reduce.right = Extent.NONE;
    } else {
      reduce.left = Extent.NONE;
    }
    reduce.mergeOrigins(receive);
    dropped[source] = true;
    return true;
  }

  private void fuseCopyIntoProducer(int nodeIndex) {
    IrNode copy = nodes.get(nodeIndex);
    int source = findExclusiveProducer(nodeIndex, copy.left);
    if (source < 0) {
      return;
    }
    IrNode producer = nodes.get(source);
    for (DagEdge edge : dependences.get(nodeIndex)) {
      if (edge.from() > source) {
        return; // copy.target is accessed between the producer and the copy.
      }
    }
    if (producer.opcode != Opcode.COPY
        && !producer.updatesTarget()
        && producer.canWrite(copy.target)) {
      producer.target = copy.target;
      producer.mergeOrigins(copy);
      dropped[nodeIndex] = true;
      // The producer's dependences are now stale, so exclude it from further fusion.
      readerCounts[source] = 0;
    }
  }

  /** Returns the node that writes exactly {@code operand} for {@code reader} alone, or -1. */
  private int findExclusiveProducer(int reader, Extent operand) {
    int source = -1;
    for (DagEdge edge : dependences.get(reader)) {
      IrNode writer = nodes.get(edge.from());
      if (edge.reason() == Reason.READ_AFTER_WRITE
          && (writer.target.overlaps(operand) || readerCounts[edge.from()] == 0)) {
        if (source >= 0) {
          return -1;
        }
        source = edge.from();
      }
    }
    if (source < 0 || readerCounts[source] != 1 || dropped[source]) {
      return -1;
    }
    IrNode writer = nodes.get(source);
    boolean isMovable = !writer.hasExplicitSuccessor && writer.epoch == nodes.get(reader).epoch;
    return isMovable && writer.target.equals(operand) ? source : -1;
  }
}
