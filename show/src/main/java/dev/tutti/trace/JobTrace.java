package dev.tutti.trace;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.checkIndex;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;
import dev.tutti.show.model.SerializedSchedule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The records of all ranks in one attempt of a job, on one time base. Peers are job ranks. The
 * component names are part of the trace format.
 *
 * @param end the time at which recording stopped
 * @param lost the number of records that were overwritten
 * @param silent the ranks that have no log
 * @param shares the distinct schedules
 * @param parts the records of all ranks
 * @param attempt the index of the attempt
 * @param offset the time from the start of the first attempt to this one's time 0
 * @param logs by rank; null in a trace of version 1
 */
record JobTrace(
    int ranks,
    long end,
    long lost,
    List<Integer> silent,
    List<SerializedSchedule> shares,
    List<OperationRecord> parts,
    int attempt,
    long offset,
    @Nullable List<RankLog> logs) {
  static final int MAX_RANKS = 1 << 16;

  /** A rank's host, or "" if it is unknown, and the number of its overwritten records. */
  record RankLog(String host, long lost) {
    RankLog {
      requireNonNull(host, "a log has no host");
    }
  }

  private record OperationKey(long context, long sequence) {}

  /** Validates every index, because a trace may be read from a file. */
  JobTrace {
    checkIndex(ranks - 1, MAX_RANKS);
    silent = List.copyOf(silent);
    silent.forEach(rank -> checkIndex(rank, ranks));
    if (logs != null && List.copyOf(logs).size() != ranks) {
      throw new IllegalArgumentException("logs.size=%d, ranks=%d".formatted(logs.size(), ranks));
    }
    for (SerializedSchedule schedule : shares) {
      List<String> labels = schedule.labels();
      if (labels != null && List.copyOf(labels).size() != schedule.steps().size()) {
        throw new IllegalArgumentException(
            "labels.size=%d, stepCount=%d".formatted(labels.size(), schedule.steps().size()));
      }
      for (Step step : schedule.toSchedule().getSteps()) {
        checkIndex(step.peer() + 1, ranks + 1);
        checkIndex(step.gate() + 1, schedule.steps().size() + 1);
      }
    }
    for (OperationRecord record : parts) {
      checkIndex(record.rank(), ranks);
      checkIndex(requireNonNullElse(record.getDetails().probedRank(), -1) + 1, ranks + 1);
      if (record.times().length != 2 * shares.get(record.share()).steps().size()) {
        throw new IllegalArgumentException(
            "%s: times.length=%d, stepCount=%d"
                .formatted(
                    record.label(),
                    record.times().length,
                    shares.get(record.share()).steps().size()));
      }
    }
  }

  String getHost(int rank) {
    return logs == null ? "" : logs.get(rank).host;
  }

  /** Returns the time at which {@code record} ended, or else the end of the trace. */
  long getEndTime(OperationRecord record) {
    return record.end() == OperationRecord.NEVER ? end : record.end();
  }

  /** Returns the operations of each attempt, which are numbered consecutively from 1. */
  static List<List<TracedOperation>> groupOperations(List<JobTrace> attempts) {
    List<List<TracedOperation>> operations = new ArrayList<>();
    int nextNumber = 1;
    for (JobTrace attempt : attempts) {
      operations.add(attempt.groupOperations(nextNumber));
      nextNumber += operations.getLast().size();
    }
    return operations;
  }

  /** Groups the records into operations, in order of earliest start time. */
  List<TracedOperation> groupOperations(int firstNumber) {
    List<Schedule> schedules = shares.stream().map(SerializedSchedule::toSchedule).toList();
    Map<OperationKey, TracedOperation> latest = new HashMap<>();
    List<TracedOperation> operations = new ArrayList<>();
    for (OperationRecord record :
        parts.stream().sorted(comparingLong(OperationRecord::start)).toList()) {
      var key = new OperationKey(record.context(), record.sequence());
      TracedOperation operation = latest.get(key);
      if (operation == null || operation.findRecord(record.rank()) != null) {
        operation = new TracedOperation(firstNumber + operations.size(), shares, schedules);
        operations.add(operation);
        latest.put(key, operation);
      }
      operation.add(record);
    }
    return operations;
  }
}
