package dev.tutti.trace;

import static dev.tutti.trace.OperationRecord.NEVER;
import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.tutti.show.model.Drawing;
import dev.tutti.show.model.Drawing.DrawingFinding;
import dev.tutti.show.model.DrawingBuilder;
import dev.tutti.show.model.JobDetails.OperationSteps;
import dev.tutti.show.model.JobDetails.OperationSummary;
import dev.tutti.show.model.StepTimings;
import dev.tutti.trace.WaitTotals.WaitInterval;
import dev.tutti.verify.StepId;
import dev.tutti.verify.model.RankRanges;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The analysis of one traced operation: its waits, its critical path, and why it is incomplete. */
final class OperationReport {
  private static final int MAX_LISTED_WAITS = 8;

  final TracedOperation operation;
  final long start;
  final long duration;
  final List<WaitInterval> waitIntervals;

  private final JobTrace trace;
  private final HistoryGaps gaps;
  private final List<StepId> criticalPath;

  OperationReport(TracedOperation operation, JobTrace trace, HistoryGaps gaps) {
    this.operation = operation;
    this.trace = trace;
    this.gaps = gaps;
    start = operation.firstRecord().start();
    duration =
        operation.records().stream().mapToLong(trace::getEndTime).max().orElseThrow() - start;
    var analysis = new CriticalPathAnalysis(operation);
    criticalPath = analysis.findCriticalPath();
    waitIntervals = analysis.listWaits();
    if (operation.isIncomplete()) {
      addWaitsForAbsentRanks();
    }
  }

  private void addWaitsForAbsentRanks() {
    Set<Integer> absentRanks = gaps.findAbsentRanks(operation);
    for (OperationRecord record : operation.records()) {
      if (record.isIncomplete() && !record.getDetails().cancelled()) {
        for (int rank : absentRanks) {
          waitIntervals.add(
              new WaitInterval(record.rank(), rank, record.start(), trace.getEndTime(record)));
        }
      }
    }
  }

  Drawing draw() {
    WaitTotals waits = sumWaits();
    DrawingBuilder builder =
        createBuilder(formatTitle(operation.getMainRecord()), operation.getMainRecord().label())
            .withWaits(waits.listNanos(trace.ranks()), waits.listShares(trace.ranks()))
            .withEntryTimes(this::findEntryTime);
    if (operation.isIncomplete()) {
      builder.addFinding(createFinding());
    }
    waits.describeLongest("operation").ifPresent(builder::addNote);
    listNotes().forEach(builder::addNote);
    return builder.buildMeasured(
        new StepTimings(
            (rank, step) -> toElapsedNs(operation.getStepStart(new StepId(rank, step))),
            (rank, step) -> toElapsedNs(operation.getStepEnd(new StepId(rank, step))),
            criticalPath,
            (double) duration));
  }

  /** Draws only what operations with the same schedules have in common. */
  Drawing drawShape() {
    return createBuilder("", "").buildMeasured(StepTimings.NONE);
  }

  /** {@code shape} is the index of its {@link #drawShape shape}, or null to omit the steps. */
  OperationSummary summarize(@Nullable String site, @Nullable Integer shape) {
    OperationRecord main = operation.getMainRecord();
    return new OperationSummary(
        operation.number,
        main.call(),
        main.label(),
        site,
        start,
        duration,
        operation.countSentBytes(),
        sumWaits().listLongest(MAX_LISTED_WAITS),
        operation.isIncomplete() ? createFinding() : null,
        listNotes(),
        shape == null
            ? null
            : new OperationSteps(
                shape, operation.records().stream().map(this::listTimes).toList(), criticalPath));
  }

  /** The operation must be incomplete. */
  DrawingFinding createFinding() {
    List<OperationRecord> incomplete =
        operation.records().stream()
            .filter(OperationRecord::isIncomplete)
            .sorted(comparingInt(OperationRecord::rank))
            .toList();
    List<Integer> ranks = incomplete.stream().map(OperationRecord::rank).toList();
    Set<Integer> absentRanks = gaps.findAbsentRanks(operation);
    OperationRecord first = incomplete.getFirst();
    var message = new StringBuilder(formatTitle(first));
    message.append(
        first.getDetails().cancelled()
            ? " was cancelled"
            : incomplete.stream().allMatch(OperationRecord::failed)
                ? " failed"
                : " never finished");
    message.append(" on ").append(RankRanges.format(ranks));
    if (!absentRanks.isEmpty()) {
      message.append("; ").append(RankRanges.format(absentRanks));
      message.append(first.isPointToPoint() ? " made no matching call" : " never started it");
    }
    if (operation.hasDifferentCalls()) {
      message.append(describeDifferentCalls());
    } else {
      message.append('.');
      incomplete.stream()
          .map(record -> record.getDetails().failure())
          .filter(Objects::nonNull)
          .findFirst()
          .ifPresent(failure -> message.append('\n').append(("Error: " + failure).indent(2)));
    }
    return new DrawingFinding(
        message.toString().stripTrailing(),
        operation.listBlockedSteps(),
        ranks,
        1,
        incomplete.stream()
            .map(record -> record.getDetails().site())
            .filter(Objects::nonNull)
            .distinct()
            .toList());
  }

  private String describeDifferentCalls() {
    var text = new StringBuilder("; the ranks made different calls:");
    operation.records().stream()
        .sorted(comparingInt(OperationRecord::rank))
        .collect(
            groupingBy(
                operation::toCall, LinkedHashMap::new, mapping(OperationRecord::rank, toList())))
        .forEach((call, ranks) ->
            text.append("\n  " + RankRanges.format(ranks) + ": " + call.call())
                .append(call.site() == null ? "" : " at " + call.site()));
    return text.toString();
  }

  private List<String> listNotes() {
    List<String> notes = new ArrayList<>();
    Set<Integer> unrecorded = gaps.findUnrecordedRanks(operation);
    if (!unrecorded.isEmpty()) {
      notes.add("The history of " + RankRanges.format(unrecorded) + " is missing for this time.");
    }
    List<Integer> withoutSteps =
        operation.records().stream()
            .filter(record -> record.getDetails().stepsOmitted())
            .map(OperationRecord::rank)
            .toList();
    if (!withoutSteps.isEmpty()) {
      notes.add(
          "The schedule was too large for the log of " + RankRanges.format(withoutSteps) + ".");
    }
    return notes;
  }

  private WaitTotals sumWaits() {
    int recordCount = operation.records().size();
    return new WaitTotals(
        waitIntervals,
        rank -> duration * (recordCount - (operation.findRecord(rank) == null ? 0 : 1)));
  }

  private DrawingBuilder createBuilder(String title, String subtitle) {
    return new DrawingBuilder(
        title, subtitle, operation.toScheduleGraph(trace.ranks()), slot -> "slot" + slot);
  }

  private long[] listTimes(OperationRecord record) {
    return LongStream.concat(
            LongStream.of(record.rank(), record.start() - start),
            LongStream.of(record.times()).map(time -> time == NEVER ? NEVER : time - start))
        .toArray();
  }

  private @Nullable Double findEntryTime(int rank) {
    OperationRecord record = operation.findRecord(rank);
    return record == null ? null : toElapsedNs(record.start());
  }

  private String formatTitle(OperationRecord record) {
    return "#" + operation.number + " " + record.call();
  }

  private double toElapsedNs(long time) {
    return time == NEVER ? Double.NaN : (double) (time - start);
  }
}
