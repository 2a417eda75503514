package dev.tutti.verify;

import dev.tutti.verify.model.ScheduleGraph;

/** The compiled schedules of all ranks for one operation: the input of the simulator. */
public final class Ensemble {
  private final ScheduleGraph graph;

  Ensemble(ScheduleGraph graph) {
    this.graph = graph;
  }

  public int ranks() {
    return graph.ranks();
  }

  ScheduleGraph getGraph() {
    return graph;
  }
}
