package dev.tutti.show.model;

import dev.tutti.schedule.Opcode;
import dev.tutti.verify.model.ScheduleGraph;
import java.util.ArrayDeque;
import java.util.Queue;

/** Computes the length of the longest chain of dependent messages, in topological order. */
public final class RoundCounter {
  private final int[] pendingPrerequisites;
  private final int[] depths;
  private final Queue<Integer> ready = new ArrayDeque<>();

  private RoundCounter(int vertexCount) {
    pendingPrerequisites = new int[vertexCount];
    depths = new int[vertexCount];
  }

  /** Deadlocked steps are not counted. */
  public static int countRounds(ScheduleGraph graph) {
    return new RoundCounter(graph.vertices()).findMaxDepth(graph);
  }

  private int findMaxDepth(ScheduleGraph graph) {
    for (int vertex = 0; vertex < pendingPrerequisites.length; vertex++) {
      pendingPrerequisites[vertex] = graph.prerequisites(vertex);
      if (pendingPrerequisites[vertex] == 0) {
        ready.add(vertex);
      }
    }
    int maxDepth = 0;
    while (!ready.isEmpty()) {
      int vertex = ready.remove();
      int depth = depths[vertex];
      maxDepth = Math.max(maxDepth, depth);
      graph.forEachSuccessor(vertex, next -> relaxEdge(next, depth));
      if (graph.kind(vertex) == Opcode.SEND && graph.receiver(vertex) != ScheduleGraph.NONE) {
        relaxEdge(graph.receiver(vertex), depth + 1);
      }
    }
    return maxDepth;
  }

  private void relaxEdge(int vertex, int depth) {
    depths[vertex] = Math.max(depths[vertex], depth);
    if (--pendingPrerequisites[vertex] == 0) {
      ready.add(vertex);
    }
  }
}
