package dev.tutti.verify.model;

import dev.tutti.schedule.Instruction;
import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.IntConsumer;

/**
 * All ranks' schedules for one operation as one graph, whose vertices are the steps, numbered in
 * rank order.
 */
public final class ScheduleGraph {

  public static final int NONE = -1;

  private final List<Schedule> schedules;
  private final SlotSizes sizes;
  private final int[] firstVertices;
  private final int[] ranks;

  public ScheduleGraph(List<Schedule> schedules, SlotSizes sizes) {
    this.schedules = List.copyOf(schedules);
    this.sizes = sizes;
    firstVertices = new int[schedules.size() + 1];
    for (int rank = 0; rank < schedules.size(); rank++) {
      firstVertices[rank + 1] = Math.addExact(firstVertices[rank], schedules.get(rank).size());
    }
    ranks = new int[firstVertices[schedules.size()]];
    for (int rank = 0; rank < schedules.size(); rank++) {
      Arrays.fill(ranks, firstVertices[rank], firstVertices[rank + 1], rank);
    }
  }

  public int ranks() {
    return schedules.size();
  }

  public Schedule schedule(int rank) {
    return schedules.get(rank);
  }

  public int vertices() {
    return ranks.length;
  }

  public int vertex(int rank, int step) {
    return firstVertices[rank] + step;
  }

  public int rank(int vertex) {
    return ranks[vertex];
  }

  public int step(int vertex) {
    return vertex - firstVertices[ranks[vertex]];
  }

  public Instruction at(int vertex) {
    return schedule(rank(vertex)).getInstruction(step(vertex));
  }

  public Opcode kind(int vertex) {
    return at(vertex).kind();
  }

  public int peer(int vertex) {
    return at(vertex).peer();
  }

  public long bytes(int vertex) {
    Instruction step = at(vertex);
    return step.bytes() == Step.WHOLE_SLOT
        ? sizes.bytes(rank(vertex), step.getSizingOperand().slot())
        : step.bytes();
  }

  /** Returns the vertex that receives this send's message, or {@link #NONE}. */
  public int receiver(int send) {
    int rank = rank(send);
    int peer = peer(send);
    if (peer < 0 || peer >= ranks() || peer == rank) {
      return NONE;
    }
    Instruction match = schedule(peer).findReceive(rank, at(send).ordinal());
    return match == null ? NONE : vertex(peer, match.index());
  }

  /** Visits the steps of the same rank that depend directly on {@code vertex}. */
  public void forEachSuccessor(int vertex, IntConsumer visitor) {
    int rank = rank(vertex);
    int step = step(vertex);
    Schedule schedule = schedule(rank);
    for (Instruction successor : schedule.getInstruction(step).successors()) {
      visitor.accept(vertex(rank, successor.index()));
    }
  }

  /** Returns the number of steps and messages on which {@code vertex} depends. */
  public int prerequisites(int vertex) {
    int messages = kind(vertex).isReceive() ? 1 : 0;
    return at(vertex).dependencyCount() + messages;
  }

  /** Formats a step, such as {@code rank 2 step 5 (send of 64 B to rank 3)}. */
  public String describe(int vertex) {
    Opcode kind = kind(vertex);
    String description = kind.name().toLowerCase(Locale.ROOT).replace('_', '-');
    if (kind != Opcode.JOIN) {
      description += " of " + bytes(vertex) + " B";
    }
    if (kind == Opcode.SEND || kind.isReceive()) {
      description += (kind.isReceive() ? " from rank " : " to rank ") + peer(vertex);
    }
    String label = schedule(rank(vertex)).getStepLabel(step(vertex));
    if (!label.isEmpty()) {
      description += ", in " + label;
    }
    return "rank " + rank(vertex) + " step " + step(vertex) + " (" + description + ")";
  }
}
