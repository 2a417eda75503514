package dev.tutti.compile;

import dev.tutti.compile.DagEdge.Reason;
import dev.tutti.compile.RangeMap.ValueRange;
import dev.tutti.schedule.Opcode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Derives the edges under which any execution order is equivalent to program order. */
final class DependenceAnalysis {
  private static final int NO_NODE = -1;
  private static final AccessHistory NO_ACCESS = new AccessHistory(NO_NODE, null);

  /** The last node to write a range, and the nodes that have read it since. */
  private record AccessHistory(int writer, @Nullable ConsList<Integer> readers) {}

  private final RangeMap<AccessHistory> accesses = new RangeMap<>();

  /** For each node, one plus the index of its latest successor; prevents duplicate edges. */
  private final int[] lastSuccessors;

  private List<DagEdge> edges = new ArrayList<>();
  private int nodeIndex;

  private DependenceAnalysis(int nodeCount) {
    lastSuccessors = new int[nodeCount];
  }

  /** Returns each node's incoming edges, one per predecessor, preferring read-after-write. */
  static List<List<DagEdge>> deriveEdges(List<IrNode> nodes) {
    var analysis = new DependenceAnalysis(nodes.size());
    List<List<DagEdge>> edgesByNode = new ArrayList<>(nodes.size());
    for (IrNode node : nodes) {
      edgesByNode.add(analysis.visitNode(node));
    }
    return edgesByNode;
  }

  private List<DagEdge> visitNode(IrNode node) {
    edges = new ArrayList<>(2);
    if (!(node.disjoint && node.opcode == Opcode.PACK)) {
      recordRead(node.left);
    }
    recordRead(node.right);
    if (!node.updatesTarget()) {
      recordWrite(node.target);
    } else if (!node.disjoint) {
      recordRead(node.target);
      recordWrite(node.target);
    }
    nodeIndex++;
    return edges;
  }

  private void recordRead(Extent extent) {
    for (ValueRange<AccessHistory> run : accesses.get(extent)) {
      AccessHistory access = run.value() == null ? NO_ACCESS : run.value();
      addEdge(access.writer, Reason.READ_AFTER_WRITE);
      accesses.put(
          run.extent(),
          new AccessHistory(access.writer, new ConsList<>(nodeIndex, access.readers)));
    }
  }

  private void recordWrite(Extent extent) {
    for (ValueRange<AccessHistory> run : accesses.get(extent)) {
      AccessHistory access = run.value() == null ? NO_ACCESS : run.value();
      if (access.readers == null) {
        addEdge(access.writer, Reason.WRITE_AFTER_WRITE);
      }
      for (ConsList<Integer> reader = access.readers; reader != null; reader = reader.tail()) {
        addEdge(reader.head(), Reason.WRITE_AFTER_READ);
      }
    }
    accesses.put(extent, new AccessHistory(nodeIndex, null));
  }

  private void addEdge(int from, Reason reason) {
    if (from != NO_NODE && from != nodeIndex && lastSuccessors[from] <= nodeIndex) {
      lastSuccessors[from] = nodeIndex + 1;
      edges.add(new DagEdge(from, reason));
    }
  }
}
