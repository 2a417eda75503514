package dev.tutti.verify;

import static dev.tutti.verify.model.ScheduleGraph.NONE;

import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.Step;
import dev.tutti.shaded.agrona.collections.IntArrayList;
import dev.tutti.verify.Finding.Fault;
import dev.tutti.verify.model.ScheduleGraph;
import java.util.Arrays;
import java.util.function.IntConsumer;

/**
 * Executes matched schedules with the rendezvous protocol and no buffering. A step starts when its
 * dependencies are complete. A receive completes once its send has also started, and a send once
 * its receive is posted. No event disables another, so if one order of events terminates, all do.
 */
final class DeadlockChecker {
  /** Event 2v is the start of vertex v, and 2v + 1 its end. */
  private static final int END = 1;

  private static final int MAX_DESCRIBED_STEPS = 12;

  private final ScheduleGraph graph;
  private final int[] partners;
  private final int[] pendingCounts;
  private final IntArrayList completedEvents = new IntArrayList();

  private DeadlockChecker(ScheduleGraph graph, int[] partners) {
    this.graph = graph;
    this.partners = partners;
    pendingCounts = new int[2 * graph.vertices()];
  }

  /** Returns the vertices in a valid execution order, which is incomplete after a deadlock. */
  static int[] computeExecutionOrder(
      ScheduleGraph graph, int[] partners, FindingCollector findings) {
    return new DeadlockChecker(graph, partners).run(findings);
  }

  private int[] run(FindingCollector findings) {
    for (int event = 0; event < pendingCounts.length; event++) {
      forEachWaiter(event, waiter -> pendingCounts[waiter]++);
    }
    checkGates(findings);
    for (int event = 0; event < pendingCounts.length; event++) {
      if (pendingCounts[event] == 0) {
        completedEvents.addInt(event);
      }
    }
    var order = new IntArrayList();
    for (int next = 0; next < completedEvents.size(); next++) {
      int event = completedEvents.getInt(next);
      // A send reads its memory as it starts; every other step takes effect as it ends.
      if ((graph.kind(event / 2) == Opcode.SEND) != (event % 2 == END)) {
        order.addInt(event / 2);
      }
      forEachWaiter(event, this::resolveDependency);
    }
    if (completedEvents.size() < pendingCounts.length) {
      reportCycles(findings);
    }
    return order.toIntArray();
  }

  /** A receive is posted through the edge from its gate, so that edge must exist. */
  private void checkGates(FindingCollector findings) {
    for (int vertex = 0; vertex < partners.length; vertex++) {
      if (getGateVertex(vertex) != NONE && pendingCounts[2 * partners[vertex] + END] == 1) {
        findings.add(Fault.DEADLOCK, "is never posted: it has no edge from its gate", vertex);
      }
    }
  }

  private void resolveDependency(int event) {
    if (--pendingCounts[event] == 0) {
      completedEvents.addInt(event);
    }
  }

  private void forEachWaiter(int event, IntConsumer visitor) {
    int vertex = event / 2;
    if (event % 2 != END) {
      visitor.accept(event + END);
      if (graph.kind(vertex) == Opcode.SEND) {
        visitor.accept(2 * partners[vertex] + END);
      }
      return;
    }
    graph.forEachSuccessor(
        vertex,
        next -> {
          visitor.accept(2 * next);
          if (getGateVertex(next) == vertex) {
            visitor.accept(2 * partners[next] + END);
          }
        });
  }

  private int getGateVertex(int vertex) {
    int rank = graph.rank(vertex);
    int gate = graph.at(vertex).gate();
    boolean gated = gate != Step.UNGATED && graph.kind(vertex).isReceive();
    return gated ? graph.vertex(rank, gate) : NONE;
  }

  /**
   * Follows one blocker from each blocked event. That ends in a cycle of the wait-for graph, since
   * each blocked event waits for another.
   */
  private void reportCycles(FindingCollector findings) {
    int[] blockers = new int[pendingCounts.length];
    for (int blocked = pendingCounts.length - 1; blocked >= 0; blocked--) {
      if (pendingCounts[blocked] > 0) {
        int blocker = blocked;
        forEachWaiter(blocker, waiter -> blockers[waiter] = blocker);
      }
    }
    int[] searchStarts = new int[pendingCounts.length];
    Arrays.fill(searchStarts, NONE);
    for (int start = 0; start < pendingCounts.length; start++) {
      if (pendingCounts[start] > 0) {
        int event = start;
        for (; searchStarts[event] == NONE; event = blockers[event]) {
          searchStarts[event] = start;
        }
        if (searchStarts[event] == start) {
          reportDeadlock(listCycle(event, blockers), findings);
        }
      }
    }
  }

  private int[] listCycle(int first, int[] blockers) {
    var cycle = new IntArrayList();
    int event = first;
    do {
      int blocker = blockers[event];
      if (blocker / 2 != event / 2) {
        cycle.addInt(event / 2);
        if (graph.kind(event / 2) == Opcode.SEND && event % 2 == END) {
          cycle.addInt(partners[event / 2]);
        }
      }
      event = blocker;
    } while (event != first);
    return cycle.toIntArray();
  }

  private void reportDeadlock(int[] cycle, FindingCollector findings) {
    var text = new StringBuilder();
    boolean needsBuffers = false;
    for (int i = 0; i < cycle.length; i++) {
      int blocker = cycle[(i + 1) % cycle.length];
      boolean post = graph.kind(cycle[i]) == Opcode.SEND && partners[cycle[i]] == blocker;
      needsBuffers |= post;
      if (i < MAX_DESCRIBED_STEPS) {
        text.append(i == 0 ? "\n  it waits for " : "\n  which waits for ")
            .append(post ? "the posting of " : "")
            .append(graph.describe(blocker));
      } else if (i == MAX_DESCRIBED_STEPS) {
        text.append("\n  and so on, in a cycle of ").append(cycle.length).append(" steps");
      }
    }
    findings.add(
        Fault.DEADLOCK,
        (needsBuffers ? "deadlocks unless messages are buffered:" : "deadlocks:") + text,
        cycle);
  }
}
