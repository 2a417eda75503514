package dev.tutti.simulate;

import static dev.tutti.verify.model.ScheduleGraph.NONE;

import dev.tutti.schedule.Opcode;
import dev.tutti.verify.Ensemble;
import dev.tutti.verify.access.VerifierAccess;
import dev.tutti.verify.model.ScheduleGraph;
import java.util.Arrays;
import java.util.PriorityQueue;

/**
 * A discrete-event simulator of compiled schedules under {@link LogGP}. Each rank has a processor,
 * an outgoing link and an incoming link. Like the engine, a processor runs the lowest-numbered
 * ready step. Messages are buffered, so a send never waits for its receive.
 */
public final class Simulator {
  /** A vertex becomes ready or, if {@code vertex} is NONE, a rank wakes up to run a step. */
  private record LogGPEvent(double time, int rank, int vertex) implements Comparable<LogGPEvent> {
    @Override
    public int compareTo(LogGPEvent other) {
      if (time != other.time) {
        return Double.compare(time, other.time);
      }
      // Wake-ups sort last, so that a rank sees every step that is ready at that time.
      return Integer.compare(other.vertex, vertex);
    }
  }

  /** A processor or link, which one step uses at a time. */
  private static final class SerialResource {
    double freeAt;
    int lastUser = NONE;

    void acquire(int vertex, double until) {
      lastUser = vertex;
      freeAt = until;
    }
  }

  private static final class RankModel {
    final SerialResource processor = new SerialResource();
    final SerialResource linkOut = new SerialResource();
    final SerialResource linkIn = new SerialResource();
    final PriorityQueue<Integer> readySends = new PriorityQueue<>();
    final PriorityQueue<Integer> readyWork = new PriorityQueue<>();
    double wakeupTime = Double.NaN;
  }

  private final ScheduleGraph graph;
  private final LogGP machine;
  private final Timeline timeline;
  private final RankModel[] rankModels;
  private final int[] pendingCounts;
  private final double[] readyAt;
  private final PriorityQueue<LogGPEvent> events = new PriorityQueue<>();

  private Simulator(ScheduleGraph graph, LogGP machine) {
    this.graph = graph;
    this.machine = machine;
    timeline = new Timeline(graph);
    rankModels = new RankModel[graph.ranks()];
    Arrays.setAll(rankModels, _ -> new RankModel());
    pendingCounts = new int[graph.vertices()];
    Arrays.setAll(pendingCounts, graph::prerequisites);
    readyAt = new double[graph.vertices()];
  }

  /**
   * Simulates one operation, which all ranks start at time 0.
   *
   * @throws IllegalArgumentException if the schedules never finish
   */
  public static Timeline simulate(Ensemble ensemble, LogGP machine) {
    ScheduleGraph graph = VerifierAccess.getGraph(ensemble);
    Timeline timeline = simulateAsFarAsPossible(ensemble, machine);
    for (int vertex = 0; vertex < graph.vertices(); vertex++) {
      if (graph.kind(vertex) == Opcode.SEND && graph.receiver(vertex) == NONE) {
        throw new IllegalArgumentException(graph.describe(vertex) + " has no receive");
      }
      if (Double.isNaN(timeline.ends[vertex])) {
        throw new IllegalArgumentException(
            graph.describe(vertex) + " never runs; run the verifier to find the cause");
      }
    }
    return timeline;
  }

  /** Simulates schedules that may be faulty; steps that never run have the time NaN. */
  public static Timeline simulateAsFarAsPossible(Ensemble ensemble, LogGP machine) {
    return new Simulator(VerifierAccess.getGraph(ensemble), machine).run();
  }

  private Timeline run() {
    for (int vertex = 0; vertex < pendingCounts.length; vertex++) {
      if (pendingCounts[vertex] == 0) {
        enqueue(vertex, 0);
      }
    }
    for (LogGPEvent event; (event = events.poll()) != null; ) {
      if (event.vertex != NONE) {
        enqueue(event.vertex, event.time);
      } else if (rankModels[event.rank].wakeupTime == event.time) {
        executeNextStep(event.rank, event.time);
      }
    }
    return timeline;
  }

  private void enqueue(int vertex, double now) {
    RankModel model = rankModels[graph.rank(vertex)];
    (graph.kind(vertex) == Opcode.SEND ? model.readySends : model.readyWork).add(vertex);
    scheduleWakeup(graph.rank(vertex), now);
  }

  /** Schedules a wake-up at the earliest time when one of the rank's ready steps can run. */
  private void scheduleWakeup(int rank, double now) {
    RankModel model = rankModels[rank];
    if (model.readyWork.isEmpty() && model.readySends.isEmpty()) {
      return;
    }
    double time = Math.max(now, model.processor.freeAt);
    if (model.readyWork.isEmpty()) {
      time = Math.max(time, model.linkOut.freeAt);
    }
    if (time != model.wakeupTime) {
      model.wakeupTime = time;
      events.add(new LogGPEvent(time, rank, NONE));
    }
  }

  private void executeNextStep(int rank, double now) {
    RankModel model = rankModels[rank];
    model.wakeupTime = Double.NaN;
    Integer send = model.linkOut.freeAt <= now ? model.readySends.peek() : null;
    Integer other = model.readyWork.peek();
    boolean sends = send != null && (other == null || send < other);
    int vertex = (sends ? model.readySends : model.readyWork).remove();
    if (now > readyAt[vertex]) {
      SerialResource busy = sends && model.linkOut.freeAt == now ? model.linkOut : model.processor;
      timeline.causes[vertex] = busy.lastUser;
    }
    model.processor.acquire(vertex, now + getProcessorNs(vertex));
    double end = sends ? transmit(vertex, model, now) : model.processor.freeAt;
    timeline.starts[vertex] = now;
    timeline.ends[vertex] = end;
    graph.forEachSuccessor(vertex, next -> resolveDependency(next, vertex, end));
    scheduleWakeup(rank, now);
  }

  /** Returns the time at which the last byte leaves the sender. */
  private double transmit(int send, RankModel sender, double now) {
    long bytes = graph.bytes(send);
    double transferNs = bytes * Math.max(machine.gapPerByte(), machine.overheadPerByte());
    double departure = now + machine.overhead();
    sender.linkOut.acquire(send, now + transferNs + machine.gap());
    timeline.departures[send] = departure;
    int receive = graph.receiver(send);
    if (receive != NONE && Double.isNaN(timeline.departures[receive])) {
      SerialResource linkIn = rankModels[graph.rank(receive)].linkIn;
      double firstByte = Math.max(departure + machine.latency(), linkIn.freeAt);
      double arrival = firstByte + transferNs;
      linkIn.acquire(send, arrival + machine.gap());
      timeline.departures[receive] = departure;
      // The receiving processor overlaps with the transfer of later bytes.
      resolveDependency(
          receive, send, Math.max(firstByte, arrival - bytes * machine.overheadPerByte()));
    }
    return departure + transferNs;
  }

  private void resolveDependency(int vertex, int cause, double time) {
    if (time >= readyAt[vertex]) {
      readyAt[vertex] = time;
      timeline.causes[vertex] = cause;
    }
    if (--pendingCounts[vertex] == 0) {
      events.add(new LogGPEvent(readyAt[vertex], graph.rank(vertex), vertex));
    }
  }

  private double getProcessorNs(int vertex) {
    long bytes = graph.bytes(vertex);
    double messageNs = machine.overhead() + bytes * machine.overheadPerByte();
    return switch (graph.kind(vertex)) {
      case SEND, RECEIVE -> messageNs;
      case RECEIVE_REDUCE -> messageNs + bytes * machine.reducePerByte();
      case COPY, PACK, UNPACK -> bytes * machine.copyPerByte();
      case REDUCE, UNPACK_REDUCE -> bytes * machine.reducePerByte();
      case JOIN -> 0;
    };
  }
}
