package dev.tutti.compile;

import dev.tutti.memory.IndexedItems;
import dev.tutti.schedule.Opcode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A vertex of a source DAG. Its operands are as documented in {@link Opcode}; an absent one is
 * {@link Extent#NONE}.
 *
 * @param messages one for an isend or irecv, any number for a multicast
 * @param disjoint whether a pack or unpack is exempt from dependence analysis on the field that it
 *     indexes
 * @param after the explicit edges; {@link Dag#deriveEdges} adds the data dependences
 */
public record DagVertex(
    VertexType type,
    List<MessageId> messages,
    Extent target,
    Extent left,
    Extent right,
    int reducer,
    @Nullable IndexedItems items,
    boolean disjoint,
    List<DagEdge> after) {
  /** The vertex types of MPICH's TSP schedules, plus indexed copies. */
  public enum VertexType {
    ISEND,
    IRECV,
    MULTICAST,
    COPY,
    REDUCE,
    PACK,
    UNPACK,
    UNPACK_REDUCE,
    /** Completes when the listed vertices have. */
    SELECTIVE_SINK,
    /** Completes when all earlier vertices have. */
    SINK,
    /** A sink on which all later vertices depend. */
    FENCE;

    /** Returns the opcode that this type is lowered to. */
    public Opcode getOpcode() {
      return switch (this) {
        case ISEND, MULTICAST -> Opcode.SEND;
        case IRECV -> Opcode.RECEIVE;
        case COPY -> Opcode.COPY;
        case REDUCE -> Opcode.REDUCE;
        case PACK -> Opcode.PACK;
        case UNPACK -> Opcode.UNPACK;
        case UNPACK_REDUCE -> Opcode.UNPACK_REDUCE;
        case SELECTIVE_SINK, SINK, FENCE -> Opcode.JOIN;
      };
    }
  }

  /** Identifies a message by its ordinal among those in one direction between two ranks. */
  public record MessageId(int peer, int ordinal) {}

  /** The number of bytes transferred; for a multicast, per peer. */
  public long bytes() {
    return type == VertexType.IRECV || type == VertexType.PACK ? target.bytes() : left.bytes();
  }

  DagVertex withEdges(boolean isDisjoint, List<DagEdge> addedEdges) {
    var edges = new ArrayList<>(after);
    edges.addAll(addedEdges);
    return new DagVertex(
        type, messages, target, left, right, reducer, items, isDisjoint, List.copyOf(edges));
  }
}
