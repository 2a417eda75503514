package dev.tutti.simulate;

import dev.tutti.verify.StepId;
import dev.tutti.verify.model.ScheduleGraph;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The times of the steps of a simulated operation, in nanoseconds since all ranks started it. */
public final class Timeline {
  private final ScheduleGraph graph;
  final double[] starts;
  final double[] ends;
  final double[] departures;

  /** For each vertex, its predecessor on the critical path to it. */
  final int[] causes;

  Timeline(ScheduleGraph graph) {
    this.graph = graph;
    starts = createNaNArray(graph.vertices());
    ends = createNaNArray(graph.vertices());
    departures = createNaNArray(graph.vertices());

    causes = new int[graph.vertices()];
    Arrays.fill(causes, ScheduleGraph.NONE);
  }

  /** Returns the time at which the last rank completes. */
  public double totalNs() {
    return Arrays.stream(ends).filter(Double::isFinite).max().orElse(0);
  }

  /**
   * Returns the time at which the step starts. A receive may start while its message is still
   * arriving.
   */
  public double startNs(int rank, int step) {
    return starts[graph.vertex(rank, step)];
  }

  /** Returns the time at which the step completes; for a send, when its last byte has left. */
  public double endNs(int rank, int step) {
    return ends[graph.vertex(rank, step)];
  }

  /**
   * Returns the time at which the first byte of this send's or receive's message leaves the sender.
   */
  public double departureNs(int rank, int step) {
    return departures[graph.vertex(rank, step)];
  }

  /**
   * Returns the steps that determine the total time, in order. Each waited for the previous one:
   * for its result, for its message, or for the processor or link that it occupied.
   */
  public List<StepId> criticalPath() {
    int last = ScheduleGraph.NONE;
    for (int vertex = 0; vertex < ends.length; vertex++) {
      if (ends[vertex] >= (last == ScheduleGraph.NONE ? 0 : ends[last])) {
        last = vertex;
      }
    }
    List<StepId> path = new ArrayList<>();
    for (int vertex = last; vertex != ScheduleGraph.NONE; vertex = causes[vertex]) {
      path.add(new StepId(graph.rank(vertex), graph.step(vertex)));
    }
    return path.reversed();
  }

  private static double[] createNaNArray(int length) {
    double[] times = new double[length];
    Arrays.fill(times, Double.NaN);
    return times;
  }
}
