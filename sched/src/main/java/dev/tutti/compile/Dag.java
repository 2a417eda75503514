package dev.tutti.compile;

import dev.tutti.compile.DagEdge.Reason;
import dev.tutti.compile.DagVertex.MessageId;
import dev.tutti.compile.DagVertex.VertexType;
import dev.tutti.memory.IndexedItems;
import dev.tutti.shaded.agrona.collections.Int2IntCounterMap;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One rank's source DAG for an operation. Its semantics are those of executing the vertices
 * sequentially, in list order. Edges refer to vertices by index.
 */
public record Dag(List<DagVertex> vertices) {
  /** The maximum vertex count for one rank and one operation. */
  private static final int MAX_VERTICES = 1 << 22;

  /** Returns the incoming edges of each vertex: the explicit ones, then the data dependences. */
  public List<List<DagEdge>> deriveEdges() {
    List<List<DagEdge>> dependences = DependenceAnalysis.deriveEdges(IrNode.lowerDag(this));
    List<List<DagEdge>> edges = new ArrayList<>();
    for (int index = 0; index < vertices.size(); index++) {
      var all = new ArrayList<>(vertices.get(index).after());
      all.addAll(dependences.get(index));
      edges.add(List.copyOf(all));
    }
    return edges;
  }

  /** Appends vertices and assigns message ordinals. Methods return the new vertex's index. */
  public static final class Builder {
    private final List<DagVertex> vertices = new ArrayList<>();
    private final Int2IntCounterMap sendCounts = new Int2IntCounterMap(0);
    private final Int2IntCounterMap receiveCounts = new Int2IntCounterMap(0);
    private List<DagEdge> fenceEdges = List.of();
    private int lastSink;
    private long scratchBytes;

    /** Reserves {@code bytes} bytes of uninitialized scratch memory. */
    public Extent allocateScratch(long bytes) {
      Extent extent = Extent.NONE.slice(scratchBytes, bytes);
      scratchBytes = Math.addExact(scratchBytes, bytes);
      return extent;
    }

    public int isend(int peer, Extent data) {
      return addVertex(
          VertexType.ISEND,
          List.of(new MessageId(peer, sendCounts.getAndIncrement(peer))),
          Extent.NONE,
          data);
    }

    public int irecv(int peer, Extent target) {
      return addVertex(
          VertexType.IRECV,
          List.of(new MessageId(peer, receiveCounts.getAndIncrement(peer))),
          target,
          Extent.NONE);
    }

    public int multicast(List<Integer> peers, Extent data) {
      List<MessageId> messages = new ArrayList<>(peers.size());
      for (int peer : peers) {
        messages.add(new MessageId(peer, sendCounts.getAndIncrement(peer)));
      }
      return addVertex(VertexType.MULTICAST, List.copyOf(messages), Extent.NONE, data);
    }

    /** Adds a copy, reduce, pack or unpack. */
    public int addLocal(
        VertexType type,
        Extent target,
        Extent left,
        Extent right,
        int reducer,
        @Nullable IndexedItems items) {
      return addVertex(
          new DagVertex(type, List.of(), target, left, right, reducer, items, false, fenceEdges));
    }

    /** Adds a vertex that completes when those passed to {@link #addDependencies} have. */
    public int selectiveSink() {
      return addVertex(VertexType.SELECTIVE_SINK, List.of(), Extent.NONE, Extent.NONE);
    }

    public int sink() {
      return sink(VertexType.SINK);
    }

    public int fence() {
      int fence = sink(VertexType.FENCE);
      fenceEdges = List.of(new DagEdge(fence, Reason.FENCE));
      return fence;
    }

    /** Makes {@code vertex} depend on {@code earlier} vertices, so that no cycle can form. */
    public void addDependencies(int vertex, List<Integer> earlier) {
      List<DagEdge> edges = new ArrayList<>(earlier.size());
      for (int from : earlier) {
        if (from >= vertex) {
          throw new IllegalArgumentException(
              "vertex %d cannot depend on vertex %d, which does not precede it: that risks a cycle"
                  .formatted(vertex, from));
        }
        edges.add(new DagEdge(from, Reason.AFTER));
      }
      DagVertex old = vertices.get(vertex);
      vertices.set(vertex, old.withEdges(old.disjoint(), edges));
    }

    /** See {@link DagVertex#disjoint}. */
    public void markDisjoint(int vertex) {
      DagVertex old = vertices.get(vertex);
      if (old.items() == null) {
        throw new IllegalArgumentException(
            "only a pack or unpack can be disjoint, but the vertex type is " + old.type());
      }
      vertices.set(vertex, old.withEdges(true, List.of()));
    }

    public Dag build() {
      return new Dag(List.copyOf(vertices));
    }

    private int sink(VertexType type) {
      List<DagEdge> edges = new ArrayList<>();
      for (int index = lastSink; index < vertices.size(); index++) {
        edges.add(new DagEdge(index, Reason.SINK));
      }
      Extent none = Extent.NONE;
      lastSink =
          addVertex(
              new DagVertex(type, List.of(), none, none, none, 0, null, false, List.copyOf(edges)));
      return lastSink;
    }

    private int addVertex(VertexType type, List<MessageId> messages, Extent target, Extent left) {
      return addVertex(
          new DagVertex(type, messages, target, left, Extent.NONE, 0, null, false, fenceEdges));
    }

    private int addVertex(DagVertex vertex) {
      if (vertices.size() == MAX_VERTICES) {
        throw new IllegalArgumentException(
            "the algorithm creates more than " + MAX_VERTICES + " vertices on one rank");
      }
      vertices.add(vertex);
      return vertices.size() - 1;
    }
  }
}
