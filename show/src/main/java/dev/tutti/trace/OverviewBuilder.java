package dev.tutti.trace;

import static dev.tutti.trace.OperationRecord.NEVER;
import static java.util.Comparator.comparing;

import dev.tutti.show.model.Drawing;
import dev.tutti.show.model.Drawing.DrawingFinding;
import dev.tutti.show.model.Drawing.DrawingTotals;
import dev.tutti.show.model.Drawing.RankLane;
import dev.tutti.show.model.Drawing.TimingSource;
import dev.tutti.show.model.DrawnStep;
import dev.tutti.show.model.JobDetails;
import dev.tutti.show.model.JobDetails.OperationSummary;
import dev.tutti.show.model.JobDetails.UnmatchedMessage;
import dev.tutti.show.model.RoundCounter;
import dev.tutti.show.model.SerializedSchedule;
import dev.tutti.show.model.TextFormat;
import dev.tutti.show.model.TrafficMatrix;
import dev.tutti.verify.StepId;
import dev.tutti.verify.model.RankRanges;
import dev.tutti.verify.model.ScheduleGraph;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Builds the overview of one attempt of a job, in which each operation is a bar. */
final class OverviewBuilder {
  private static final int MAX_UNMATCHED_MESSAGES = 200;

  /**
   * The capacity of an overview.
   *
   * @param barCount the number of bars, beyond which the oldest are omitted
   * @param shapeStepCount the steps and lanes of all distinct shapes
   * @param timedStepCount the steps of all operations that can be opened
   */
  record OverviewLimits(int barCount, int shapeStepCount, int timedStepCount) {}

  private record FindingCause(String callName, List<String> locations, boolean failed) {}

  private final JobTrace trace;
  private final HistoryGaps gaps;
  private final List<OperationReport> reports;
  private final OverviewLimits limits;
  private final List<List<DrawnStep>> bars;
  private final long[] omittedUntil;
  private final Map<Integer, List<StepId>> incompleteBars = new HashMap<>();

  OverviewBuilder(JobTrace trace, List<TracedOperation> operations, OverviewLimits limits) {
    this.trace = trace;
    this.limits = limits;
    gaps = new HistoryGaps(trace);
    reports = operations.stream().map(each -> new OperationReport(each, trace, gaps)).toList();
    bars = Stream.<List<DrawnStep>>generate(ArrayList::new).limit(trace.ranks()).toList();
    omittedUntil = IntStream.range(0, trace.ranks()).mapToLong(gaps::getRecordedFrom).toArray();
  }

  /** Returns the incomplete operations in job order, and then the others, slowest first. */
  List<OperationReport> sortByPriority() {
    return reports.stream()
        .sorted(
            comparing((OperationReport report) -> !report.operation.isIncomplete())
                .thenComparingLong(each -> each.operation.isIncomplete() ? 0 : -each.duration))
        .toList();
  }

  /** {@code drawingIndices} maps the numbers of the operations that have a drawing to its index. */
  Drawing build(String title, Map<Integer, Integer> drawingIndices) {
    var traffic = new TrafficMatrix();
    long rounds = 0;
    int remainingRecords = trace.parts().size();
    for (OperationReport report : reports) {
      TracedOperation operation = report.operation;
      ScheduleGraph graph = operation.toScheduleGraph(trace.ranks());
      rounds += RoundCounter.countRounds(graph);
      for (OperationRecord record : operation.records()) {
        traffic.add(graph, record.rank());
        if (remainingRecords-- <= limits.barCount || drawingIndices.containsKey(operation.number)) {
          addBar(operation, record, drawingIndices);
        } else {
          omittedUntil[record.rank()] = Math.max(omittedUntil[record.rank()], record.start() + 1);
        }
      }
    }
    long scratch =
        trace.shares().stream().mapToLong(SerializedSchedule::scratchBytes).max().orElse(0);
    WaitTotals waits = sumWaits();
    JobDetails details = buildDetails();
    return new Drawing(
        title,
        describeJob(details.hosts()),
        TimingSource.RUN,
        null,
        new DrawingTotals(
            rounds, traffic.messageCount(), traffic.byteCount(), scratch, (double) trace.end()),
        (double) trace.end(),
        IntStream.range(0, trace.ranks()).mapToObj(this::buildLane).toList(),
        traffic.links(),
        List.of(),
        List.of(),
        groupFindings(),
        List.of(),
        waits.listNanos(trace.ranks()),
        waits.listShares(trace.ranks()),
        listNotes(waits),
        details);
  }

  private void addBar(
      TracedOperation operation, OperationRecord record, Map<Integer, Integer> drawingIndices) {
    List<DrawnStep> lane = bars.get(record.rank());
    if (record.isIncomplete()) {
      incompleteBars
          .computeIfAbsent(operation.number, _ -> new ArrayList<>())
          .add(new StepId(record.rank(), lane.size()));
    }
    lane.add(
        DrawnStep.ofOperation(
            operation.toCall(record),
            (double) record.start(),
            record.end() == NEVER ? null : (double) record.end(),
            record.isIncomplete(),
            drawingIndices.get(operation.number)));
  }

  private RankLane buildLane(int rank) {
    Double until = omittedUntil[rank] > 0 ? (double) omittedUntil[rank] : null;
    return new RankLane(List.of(), bars.get(rank), List.of(), until, null);
  }

  private String describeJob(List<String> hosts) {
    long hostCount = hosts.stream().filter(host -> !host.isEmpty()).distinct().count();
    return TextFormat.formatCount(trace.ranks(), "rank")
        + (hostCount > 1 ? " on " + hostCount + " hosts" : "")
        + ", "
        + TextFormat.formatCount(reports.size(), "operation");
  }

  private WaitTotals sumWaits() {
    long[] recordedNanos =
        IntStream.range(0, trace.ranks())
            .mapToLong(rank -> trace.end() - gaps.getRecordedFrom(rank))
            .toArray();
    long total = Arrays.stream(recordedNanos).sum();
    return new WaitTotals(
        reports.stream().flatMap(report -> report.waitIntervals.stream()).toList(),
        rank -> total - recordedNanos[rank]);
  }

  private List<DrawingFinding> groupFindings() {
    Map<FindingCause, List<OperationReport>> groups = new LinkedHashMap<>();
    for (OperationReport report : reports) {
      if (report.operation.isIncomplete()) {
        OperationRecord main = report.operation.getMainRecord();
        var cause =
            new FindingCause(main.getCallName(), report.createFinding().locations(), main.failed());
        groups.computeIfAbsent(cause, _ -> new ArrayList<>()).add(report);
      }
    }
    return groups.values().stream().map(this::mergeFindings).toList();
  }

  private DrawingFinding mergeFindings(List<OperationReport> group) {
    DrawingFinding first = group.getFirst().createFinding();
    return new DrawingFinding(
        first.message(),
        group.stream()
            .flatMap(each -> incompleteBars.getOrDefault(each.operation.number, List.of()).stream())
            .toList(),
        group.stream().flatMap(each -> each.createFinding().ranks().stream()).distinct().toList(),
        group.size(),
        first.locations());
  }

  private JobDetails buildDetails() {
    List<Drawing> shapes = new ArrayList<>();
    Map<Integer, Integer> shapeOfOperation = assignShapes(shapes);
    List<TracedOperation> operations = reports.stream().map(report -> report.operation).toList();
    var sites = new CallSiteIndex(operations);
    List<OperationSummary> summaries =
        reports.stream()
            .map(report ->
                report.summarize(
                    sites.findSite(report.operation),
                    shapeOfOperation.get(report.operation.number)))
            .toList();
    var graph = new WaitForGraph(trace, operations, gaps);
    List<UnmatchedMessage> unmatched = graph.listUnmatchedMessages();
    return new JobDetails(
        IntStream.range(0, trace.ranks()).mapToObj(trace::getHost).toList(),
        summaries,
        shapes,
        graph.listGroups(),
        unmatched.stream().limit(MAX_UNMATCHED_MESSAGES).toList(),
        unmatched.size());
  }

  /** Fills {@code shapes}, and returns the shape index of each operation within the limits. */
  private Map<Integer, Integer> assignShapes(List<Drawing> shapes) {
    Map<List<Integer>, Integer> shapeByKey = new HashMap<>();
    Map<Integer, Integer> shapeOfOperation = new HashMap<>();
    long shapeStepCount = 0;
    long timedStepCount = 0;
    for (OperationReport report : sortByPriority()) {
      List<Integer> key = report.operation.getShapeKey();
      long stepCount = report.operation.stepCount();
      long shapeSize = shapeByKey.containsKey(key) ? 0 : stepCount + trace.ranks();
      if (shapeStepCount + shapeSize <= limits.shapeStepCount
          && timedStepCount + stepCount <= limits.timedStepCount) {
        shapeStepCount += shapeSize;
        timedStepCount += stepCount;
        if (shapeByKey.putIfAbsent(key, shapes.size()) == null) {
          shapes.add(report.drawShape());
        }
        shapeOfOperation.put(report.operation.number, shapeByKey.get(key));
      }
    }
    return shapeOfOperation;
  }

  private List<String> listNotes(WaitTotals waits) {
    List<String> notes = new ArrayList<>();
    waits.describeLongest(trace.lost() > 0 ? "recorded run" : "run").ifPresent(notes::add);
    if (!trace.silent().isEmpty()) {
      notes.add("There is no record of " + RankRanges.format(trace.silent()) + ".");
    }
    if (trace.lost() > 0) {
      notes.add(
          "Each rank kept only its latest operations; over all ranks, "
              + TextFormat.formatCount(trace.lost(), "earlier record")
              + " had been overwritten.");
    }
    if (trace.parts().size() > limits.barCount) {
      notes.add(
          "The timeline has the slowest and the latest "
              + TextFormat.formatCount(limits.barCount, "bar")
              + "; the page's table and Perfetto have all operations.");
    }
    return notes;
  }
}
