package dev.tutti.trace;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;

import dev.tutti.schedule.Instruction;
import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;
import dev.tutti.show.model.JobDetails.TracedCall;
import dev.tutti.show.model.SerializedSchedule;
import dev.tutti.verify.StepId;
import dev.tutti.verify.model.ScheduleGraph;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One operation of a job: the records of all ranks that started it. */
final class TracedOperation {
  private static final Schedule EMPTY_SCHEDULE = SerializedSchedule.EMPTY.toSchedule();

  /** Its position among the job's operations, from 1. */
  final int number;

  private final List<SerializedSchedule> shares;
  private final List<Schedule> schedules;
  private final SequencedMap<Integer, OperationRecord> records = new LinkedHashMap<>();

  /** {@code schedules} are the linked forms of {@code shares}. */
  TracedOperation(int number, List<SerializedSchedule> shares, List<Schedule> schedules) {
    this.shares = shares;
    this.number = number;
    this.schedules = schedules;
  }

  /** Records must be added in order of start time. */
  void add(OperationRecord record) {
    records.put(record.rank(), record);
  }

  Collection<OperationRecord> records() {
    return records.values();
  }

  OperationRecord firstRecord() {
    return requireNonNull(records.firstEntry()).getValue();
  }

  @Nullable OperationRecord findRecord(int rank) {
    return records.get(rank);
  }

  Schedule getSchedule(int rank) {
    OperationRecord record = findRecord(rank);
    return record == null ? EMPTY_SCHEDULE : schedules.get(record.share());
  }

  long getStepStart(StepId id) {
    return requireNonNull(findRecord(id.rank())).stepStart(id.step());
  }

  long getStepEnd(StepId id) {
    return requireNonNull(findRecord(id.rank())).stepEnd(id.step());
  }

  Step getStep(StepId id) {
    return shares.get(requireNonNull(findRecord(id.rank())).share()).steps().get(id.step());
  }

  /** Returns the record that names the operation: a message's sender, or else the lowest rank. */
  OperationRecord getMainRecord() {
    return records().stream()
        .min(
            comparing(
                    (OperationRecord record) -> record.isPointToPoint() && !startsWithSend(record))
                .thenComparingInt(OperationRecord::rank))
        .orElseThrow();
  }

  private boolean startsWithSend(OperationRecord record) {
    return record.stepCount() > 0 && getStep(new StepId(record.rank(), 0)).kind() == Opcode.SEND;
  }

  /** The two ends of a message have different sites, so only a collective uses other ranks'. */
  @Nullable String findSampledSite() {
    OperationRecord main = getMainRecord();
    return (main.isPointToPoint()
            ? Stream.of(main)
            : Stream.concat(Stream.of(main), records().stream()))
        .map(record -> record.getDetails().site())
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  TracedCall toCall(OperationRecord record) {
    return new TracedCall(number, record.call(), record.getDetails().site());
  }

  boolean hasDifferentCalls() {
    return records().stream().anyMatch(firstRecord()::differsFrom);
  }

  /** Returns a key that is equal for operations in which each rank has the same schedule. */
  List<Integer> getShapeKey() {
    return records().stream()
        .sorted(comparingInt(OperationRecord::rank))
        .flatMap(record -> Stream.of(record.rank(), record.share()))
        .toList();
  }

  long countSentBytes() {
    return streamSteps()
        .map(this::getStep)
        .filter(step -> step.kind() == Opcode.SEND)
        .mapToLong(Step::bytes)
        .sum();
  }

  long stepCount() {
    return records().stream().mapToLong(OperationRecord::stepCount).sum();
  }

  boolean isIncomplete() {
    return records().stream().anyMatch(OperationRecord::isIncomplete);
  }

  /** Includes every rank of the job. A rank without a record has an empty schedule. */
  ScheduleGraph toScheduleGraph(int rankCount) {
    return new ScheduleGraph(
        IntStream.range(0, rankCount).mapToObj(this::getSchedule).toList(), (_, _) -> 0);
  }

  /** Returns the ranks that are the peer of some step but have no record, in a mutable set. */
  SortedSet<Integer> findMissingRanks() {
    return streamSteps()
        .map(id -> getStep(id).peer())
        .filter(peer -> peer >= 0 && !records.containsKey(peer))
        .collect(toCollection(TreeSet::new));
  }

  /** Returns the sends and receives that never ended, although all their predecessors did. */
  List<StepId> listBlockedSteps() {
    return streamSteps().filter(this::isBlocked).toList();
  }

  private boolean isBlocked(StepId id) {
    Step step = getStep(id);
    OperationRecord record = requireNonNull(findRecord(id.rank()));
    return (step.kind() == Opcode.SEND || step.kind().isReceive())
        && record.stepEnd(id.step()) == OperationRecord.NEVER
        && step.after().stream().allMatch(each -> record.stepEnd(each) != OperationRecord.NEVER);
  }

  private Stream<StepId> streamSteps() {
    return records().stream()
        .flatMap(record ->
            IntStream.range(0, record.stepCount())
                .mapToObj(step -> new StepId(record.rank(), step)));
  }

  /** Visits the send and the receive of each message for which both steps started. */
  void forEachMessage(BiConsumer<StepId, StepId> visitor) {
    for (Map.Entry<Integer, OperationRecord> entry : records.entrySet()) {
      int rank = entry.getKey();
      Schedule schedule = getSchedule(rank);
      for (int step = 0; step < schedule.size(); step++) {
        if (schedule.getInstruction(step).kind() == Opcode.SEND) {
          int peer = schedule.getInstruction(step).peer();
          var send = new StepId(rank, step);
          Instruction match =
              getSchedule(peer).findReceive(rank, schedule.getInstruction(step).ordinal());
          var receive = new StepId(peer, match == null ? -1 : match.index());
          if (match != null
              && getStepStart(send) != OperationRecord.NEVER
              && getStepStart(receive) != OperationRecord.NEVER) {
            visitor.accept(send, receive);
          }
        }
      }
    }
  }
}
