package dev.tutti.show.model;

import dev.tutti.compile.CompilationResult;
import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;
import dev.tutti.show.model.Drawing.CurvePoint;
import dev.tutti.show.model.Drawing.DrawingFinding;
import dev.tutti.show.model.Drawing.DrawingTotals;
import dev.tutti.show.model.Drawing.RankLane;
import dev.tutti.show.model.Drawing.TimingSource;
import dev.tutti.simulate.LogGP;
import dev.tutti.simulate.Simulator;
import dev.tutti.simulate.Timeline;
import dev.tutti.verify.Finding;
import dev.tutti.verify.Verdict;
import dev.tutti.verify.access.VerifierAccess;
import dev.tutti.verify.model.ScheduleGraph;
import dev.tutti.verify.model.SlotSizes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the drawing of one operation. Only the schedules are required. */
public final class DrawingBuilder {
  private final String title;
  private final String subtitle;
  private final ScheduleGraph graph;
  private final int[] partners;
  private final StepFormatter formatter;
  private final List<DrawingFinding> findings = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private List<CompilationResult> sources = List.of();
  private IntFunction<List<String>> locations = _ -> List.of();
  private IntFunction<@Nullable Double> entryTimes = _ -> null;
  private List<Double> waitedFor = List.of();
  private List<Double> waitShares = List.of();
  private SlotSizes slotSizes = (_, _) -> 0;
  private ProvenanceIndex provenance;
  private List<CurvePoint> curve = List.of();

  public DrawingBuilder(
      String title, String subtitle, ScheduleGraph graph, IntFunction<String> slotNames) {
    this.title = title;
    this.subtitle = subtitle;
    this.graph = graph;
    partners = matchPartners(graph);
    formatter = new StepFormatter(slotNames);
    provenance = new ProvenanceIndex(List.of(), formatter);
  }

  public DrawingBuilder addFinding(DrawingFinding finding) {
    findings.add(finding);
    return this;
  }

  public DrawingBuilder addNote(String note) {
    notes.add(note);
    return this;
  }

  /** Adds each rank's source DAG, and by rank the source lines of its vertices. */
  public DrawingBuilder withSources(
      List<CompilationResult> sources, IntFunction<List<String>> locations, SlotSizes slotSizes) {
    this.sources = sources;
    this.locations = locations;
    this.slotSizes = slotSizes;
    return this;
  }

  /** Adds the time at which each rank started the operation, or null if it has no record. */
  public DrawingBuilder withEntryTimes(IntFunction<@Nullable Double> entryTimes) {
    this.entryTimes = entryTimes;
    return this;
  }

  /** See the components of {@link Drawing} that have these names. */
  public DrawingBuilder withWaits(List<Double> waitedFor, List<Double> waitShares) {
    this.waitedFor = waitedFor;
    this.waitShares = waitShares;
    return this;
  }

  /** Adds the verifier's findings and the provenance of the output. */
  public DrawingBuilder withVerdict(Verdict verdict) {
    for (Finding finding : verdict.findings()) {
      addFinding(
          new DrawingFinding(
              finding.text(),
              finding.steps(),
              finding.ranks(),
              finding.count(),
              finding.locations()));
    }
    if (VerifierAccess.getOutputs(verdict).size() > ProvenanceIndex.MAX_BLOCKS) {
      return addNote(
          "The routes of the output are left out: it has more than "
              + TextFormat.formatCount(ProvenanceIndex.MAX_BLOCKS, "block")
              + ".");
    }
    provenance = new ProvenanceIndex(VerifierAccess.getOutputs(verdict), formatter);
    return this;
  }

  public DrawingBuilder withCurve(List<CurvePoint> curve) {
    this.curve = curve;
    return this;
  }

  public Drawing buildPredicted(LogGP machine) {
    Timeline timeline =
        Simulator.simulateAsFarAsPossible(VerifierAccess.createEnsemble(graph), machine);
    // Draw a send for its CPU overhead only: its last byte may leave during later steps.
    StepTimings.StepTimeFunction ends =
        (rank, step) -> {
          int vertex = graph.vertex(rank, step);
          return graph.kind(vertex) == Opcode.SEND
              ? timeline.departureNs(rank, step)
                  + (double) graph.bytes(vertex) * machine.overheadPerByte()
              : timeline.endNs(rank, step);
        };
    return build(
        machine,
        new StepTimings(timeline::startNs, ends, timeline.criticalPath(), timeline.totalNs()));
  }

  public Drawing buildMeasured(StepTimings timing) {
    return build(null, timing);
  }

  private Drawing build(@Nullable LogGP machine, StepTimings timing) {
    List<RankLane> lanes =
        IntStream.range(0, graph.ranks()).mapToObj(rank -> buildLane(rank, timing)).toList();
    List<DrawnStep> steps = lanes.stream().flatMap(lane -> lane.steps().stream()).toList();
    var traffic = new TrafficMatrix();
    long scratch = 0;
    for (int rank = 0; rank < graph.ranks(); rank++) {
      traffic.add(graph, rank);
      scratch = Math.max(scratch, graph.schedule(rank).getScratchBytes());
    }
    Double nanos = steps.stream().anyMatch(DrawnStep::unfinished) ? null : timing.total();
    return new Drawing(
        title,
        subtitle,
        machine == null ? TimingSource.OPERATION : TimingSource.MODEL,
        machine,
        new DrawingTotals(
            RoundCounter.countRounds(graph),
            traffic.messageCount(),
            traffic.byteCount(),
            scratch,
            nanos),
        steps.stream()
            .flatMap(step -> Stream.of(step.start(), step.end()))
            .filter(Objects::nonNull)
            .reduce(timing.total(), Math::max),
        lanes,
        traffic.links(),
        timing.criticalPath(),
        provenance.nodes(),
        List.copyOf(findings),
        curve,
        waitedFor,
        waitShares,
        List.copyOf(notes),
        null);
  }

  private RankLane buildLane(int rank, StepTimings timing) {
    List<DrawnStep> written =
        sources.isEmpty()
            ? List.of()
            : SourceDagConverter.convert(
                sources.get(rank).sourceDag(),
                locations.apply(rank),
                formatter,
                slot -> slotSizes.bytes(rank, slot));
    Schedule schedule = graph.schedule(rank);
    List<Step> steps =
        SerializedSchedule.of(
                schedule,
                step -> graph.bytes(graph.vertex(rank, step)),
                step -> schedule.getInstruction(step).peer())
            .steps();
    List<DrawnStep> vertices = new ArrayList<>();
    for (Step step : steps) {
      int stepIndex = vertices.size();
      List<Integer> origins =
          sources.isEmpty() ? List.of() : sources.get(rank).origins().get(stepIndex);
      boolean isSink =
          step.kind() == Opcode.JOIN
              && !origins.isEmpty()
              && written.get(origins.getFirst()).category() == StepCategory.JOIN;
      Double end = timing.findEnd(rank, stepIndex);
      String label = schedule.getStepLabel(stepIndex);
      vertices.add(
          new DrawnStep(
              isSink
                  ? written.get(origins.getFirst()).kind()
                  : StepFormatter.formatKind(step.kind()),
              step.peer() < 0 ? List.of() : List.of(step.peer()),
              step.bytes(),
              formatter.formatAction(step),
              step.after().stream()
                  .map(e ->
                      new DrawnStep.StepDependency(
                          e, formatter.explainDependency(steps.get(e), step, e == step.gate())))
                  .toList(),
              origins,
              step.peer() < 0 ? null : describeEndpoint(rank, stepIndex, step),
              timing.findStart(rank, stepIndex),
              end,
              end == null,
              label.isEmpty() ? null : label,
              null,
              null,
              null));
    }
    return new RankLane(
        written, vertices, provenance.getBlocks(rank), null, entryTimes.apply(rank));
  }

  private DrawnStep.MessageEndpoint describeEndpoint(int rank, int stepIndex, Step step) {
    int partner = partners[graph.vertex(rank, stepIndex)];
    return new DrawnStep.MessageEndpoint(
        step.ordinal(),
        partner == ScheduleGraph.NONE ? null : graph.step(partner),
        step.gate() == Step.UNGATED ? null : step.gate());
  }

  /** Maps the vertex of each send or receive to the vertex of its matching receive or send. */
  private static int[] matchPartners(ScheduleGraph graph) {
    int[] partners = new int[graph.vertices()];
    Arrays.fill(partners, ScheduleGraph.NONE);
    for (int vertex = 0; vertex < partners.length; vertex++) {
      int receiver =
          graph.kind(vertex) == Opcode.SEND ? graph.receiver(vertex) : ScheduleGraph.NONE;
      if (receiver != ScheduleGraph.NONE) {
        partners[vertex] = receiver;
        partners[receiver] = vertex;
      }
    }
    return partners;
  }
}
