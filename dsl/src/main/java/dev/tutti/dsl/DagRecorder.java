package dev.tutti.dsl;

import dev.tutti.compile.Dag;
import dev.tutti.compile.DagVertex;
import dev.tutti.compile.Extent;
import dev.tutti.memory.IndexedItems;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Records one rank's DAG: validates steps on regions, and adds them as vertices on extents. */
final class DagRecorder {
  final Dag.Builder dag = new Dag.Builder();
  final Algorithm algorithm;
  final Call call;
  final @Nullable Pattern pattern;
  final int rank;
  final Placement placement;
  final CallRegions regions;

  /** Null unless the lines are requested, because each takes a stack walk. */
  @Nullable SourceLines sourceLines;

  /** Messages that this rank has sent to itself and not yet received. */
  private final Queue<Region> pendingSelfMessages = new ArrayDeque<>(0);

  DagRecorder(
      Algorithm algorithm, Call call, @Nullable Pattern pattern, int rank, Placement placement) {
    if (call.root() < 0 || call.root() >= placement.size()) {
      throw new IllegalArgumentException(
          "root %d is not one of %d ranks".formatted(call.root(), placement.size()));
    }
    this.algorithm = algorithm;
    this.call = call;
    this.pattern = pattern;
    this.rank = rank;
    this.placement = placement;
    var slots = call.slotLayout(rank, placement.size());
    regions = new CallRegions(dag, call, slots, algorithm.ignoresSizes(call));
  }

  Dag finish() {
    if (!pendingSelfMessages.isEmpty()) {
      throw new IllegalArgumentException(
          "rank %d sends itself a message that it never receives".formatted(rank));
    }
    return dag.build();
  }

  Task send(int peer, Region data) {
    if (peer != rank) {
      return createTask(dag.isend(peer, makeContiguous(data)));
    }
    if (data.isWholeInputSlot()) {
      // Its size is unknown, but an input is read-only and so needs no buffer.
      pendingSelfMessages.add(data);
      return addEmptyStep();
    }
    Region buffer = regions.allocateScratch(data.count());
    pendingSelfMessages.add(buffer);
    return copy(data, buffer);
  }

  Task multicast(List<Peer> peers, Region data) {
    List<Integer> addresses = new ArrayList<>(peers.size());
    for (Peer peer : peers) {
      if (peer.communicatorRank() == rank) {
        send(rank, data);
      } else {
        addresses.add(peer.communicatorRank());
      }
    }
    return addresses.isEmpty()
        ? Task.empty(dag)
        : createTask(dag.multicast(addresses, makeContiguous(data)));
  }

  Task receive(int peer, Region target) {
    if (peer == rank) {
      Region sent = pendingSelfMessages.poll();
      if (sent == null) {
        throw new IllegalArgumentException(
            "rank %d receives from itself before it has sent to itself".formatted(rank));
      }
      return copy(sent, target);
    }
    if (target.getWritableExtents().size() <= 1) {
      return createTask(dag.irecv(peer, getSingleExtent(target)));
    }
    Region buffer = regions.allocateScratch(target.count());
    Task receive = receive(peer, buffer);
    copy(buffer, target);
    return receive;
  }

  Task copy(Region from, Region to) {
    requireSameSize("copy", from, to);
    if (from.extents().equals(to.getWritableExtents())) {
      return addEmptyStep();
    }
    if (from.overlaps(to)) {
      Region buffer = regions.allocateScratch(from.count());
      return copy(from, buffer).extendTo(copy(buffer, to));
    }
    return addPiecewiseSteps(DagVertex.VertexType.COPY, to, from, from, 0);
  }

  Task reduce(Region left, Region right, Region into, int reducer) {
    if (call.collective().dense() && (!call.collective().reduces() || reducer != 0)) {
      throw new IllegalArgumentException(
          "%s has no op %d to reduce with".formatted(call.collective(), reducer));
    }
    for (Region operand : List.of(left, right)) {
      requireSameSize("reduce", operand, into);
      if (!operand.extents().equals(into.getWritableExtents()) && operand.overlaps(into)) {
        throw new IllegalArgumentException(
            "the result of a reduce must be one of its operands, or overlap neither");
      }
    }
    return into.bytes() == 0
        ? addEmptyStep()
        : addPiecewiseSteps(DagVertex.VertexType.REDUCE, into, left, right, reducer);
  }

  Task addIndexedStep(
      DagVertex.VertexType type, Region field, IndexedItems items, Region buffer, int reducer) {
    if (buffer.bytes() != items.indices().length * items.itemBytes()) {
      throw new IllegalArgumentException(
          "%d items of %d bytes do not match the buffer size of %d bytes"
              .formatted(items.indices().length, items.itemBytes(), buffer.bytes()));
    }
    Region target = type == DagVertex.VertexType.PACK ? buffer : field;
    Region source = type == DagVertex.VertexType.PACK ? field : buffer;
    if (target.getWritableExtents().size() > 1
        || source.extents().size() > 1
        || field.overlaps(buffer)) {
      throw new IllegalArgumentException(
          "field and buffer must each be contiguous, and must not overlap");
    }
    return buffer.bytes() == 0
        ? createTask(dag.addLocal(type, Extent.NONE, Extent.NONE, Extent.NONE, reducer, items))
        : createTask(
            dag.addLocal(
                type,
                getSingleExtent(target),
                getSingleExtent(source),
                Extent.NONE,
                reducer,
                items));
  }

  Task createTask(int vertex) {
    return createTask(List.of(vertex));
  }

  private Task createTask(List<Integer> vertices) {
    if (sourceLines != null && !vertices.isEmpty()) {
      sourceLines.recordThrough(vertices.getLast());
    }
    return new Task(dag, vertices);
  }

  /** Adds a zero-byte step, which exists only to propagate dependencies. */
  private Task addEmptyStep() {
    return createTask(
        dag.addLocal(DagVertex.VertexType.COPY, Extent.NONE, Extent.NONE, Extent.NONE, 0, null));
  }

  /** Adds one vertex for each range in which all three regions are contiguous. */
  private Task addPiecewiseSteps(
      DagVertex.VertexType type, Region target, Region left, Region right, int reducer) {
    List<Integer> vertices = new ArrayList<>(1);
    var targets = new RegionCursor(target);
    var lefts = new RegionCursor(left);
    var rights = new RegionCursor(right);
    while (targets.getContiguousBytes() > 0) {
      long bytes =
          Math.min(
              targets.getContiguousBytes(),
              Math.min(lefts.getContiguousBytes(), rights.getContiguousBytes()));
      Extent second = rights.nextExtent(bytes);
      second = type == DagVertex.VertexType.COPY ? Extent.NONE : second;
      vertices.add(
          dag.addLocal(
              type, targets.nextExtent(bytes), lefts.nextExtent(bytes), second, reducer, null));
    }
    return createTask(vertices);
  }

  /** Returns the data as one extent, copying them to scratch if they are noncontiguous. */
  private Extent makeContiguous(Region data) {
    if (data.extents().size() <= 1) {
      return getSingleExtent(data);
    }
    Region buffer = regions.allocateScratch(data.count());
    copy(data, buffer);
    return getSingleExtent(buffer);
  }

  private static Extent getSingleExtent(Region region) {
    return region.extents().isEmpty() ? Extent.NONE : region.extents().getFirst();
  }

  private static void requireSameSize(String operationName, Region from, Region to) {
    if (!from.hasSameSize(to)) {
      throw new IllegalArgumentException(
          "cannot %s %d elements into %d".formatted(operationName, from.count(), to.count()));
    }
  }

  /** Iterates over the extents of a region. */
  private static final class RegionCursor {
    private final List<Extent> extents;
    private int index;
    private long consumedBytes;

    RegionCursor(Region region) {
      extents = region.extents();
    }

    /** Returns the bytes that remain in the current extent, or 0 at the end of the region. */
    long getContiguousBytes() {
      return index == extents.size() ? 0 : extents.get(index).bytes() - consumedBytes;
    }

    Extent nextExtent(long bytes) {
      Extent extent = extents.get(index).slice(consumedBytes, bytes);
      consumedBytes += bytes;
      if (getContiguousBytes() == 0) {
        index++;
        consumedBytes = 0;
      }
      return extent;
    }
  }
}
