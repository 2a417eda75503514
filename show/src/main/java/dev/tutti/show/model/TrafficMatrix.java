package dev.tutti.show.model;

import dev.tutti.schedule.Opcode;
import dev.tutti.show.model.Drawing.TrafficLink;
import dev.tutti.verify.model.ScheduleGraph;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Counts messages by sender and receiver. */
public final class TrafficMatrix {
  private final Map<Long, TrafficLink> links = new TreeMap<>();

  /** Adds all sends of {@code rank}. */
  public void add(ScheduleGraph graph, int rank) {
    for (int step = 0; step < graph.schedule(rank).size(); step++) {
      int vertex = graph.vertex(rank, step);
      if (graph.kind(vertex) == Opcode.SEND) {
        add(rank, graph.peer(vertex), graph.bytes(vertex));
      }
    }
  }

  private void add(int from, int to, long bytes) {
    links.merge(
        (long) from << Integer.SIZE | to,
        new TrafficLink(from, to, 1, bytes),
        (sum, _) -> new TrafficLink(from, to, sum.messages() + 1, sum.bytes() + bytes));
  }

  public List<TrafficLink> links() {
    return List.copyOf(links.values());
  }

  public long messageCount() {
    return links.values().stream().mapToLong(TrafficLink::messages).sum();
  }

  public long byteCount() {
    return links.values().stream().mapToLong(TrafficLink::bytes).sum();
  }
}
