package dev.tutti.trace;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;

/** Tells a rank that never started an operation from one whose record of it was overwritten. */
final class HistoryGaps {
  private record RankContext(int rank, long context) {}

  private final JobTrace trace;
  private final long[] recordedFrom;
  private final Map<RankContext, Long> lastSequences = new HashMap<>();

  HistoryGaps(JobTrace trace) {
    this.trace = trace;
    recordedFrom = new long[trace.ranks()];
    Arrays.setAll(recordedFrom, rank -> hasLostRecords(rank) ? trace.end() : 0);
    for (OperationRecord record : trace.parts()) {
      recordedFrom[record.rank()] = Math.min(recordedFrom[record.rank()], record.start());
      if (hasLostRecords(record.rank())) {
        lastSequences.merge(
            new RankContext(record.rank(), record.context()), record.sequence(), Math::max);
      }
    }
    trace.silent().forEach(rank -> recordedFrom[rank] = trace.end());
  }

  /** Returns the time from which the rank's history is known. */
  long getRecordedFrom(int rank) {
    return recordedFrom[rank];
  }

  /** Returns the peers of {@code operation} that have certainly not started it. */
  SortedSet<Integer> findAbsentRanks(TracedOperation operation) {
    SortedSet<Integer> ranks = operation.findMissingRanks();
    ranks.removeIf(rank -> mayHaveLostRecord(rank, operation));
    return ranks;
  }

  /** Returns the peers of {@code operation} whose record of it may have existed. */
  SortedSet<Integer> findUnrecordedRanks(TracedOperation operation) {
    SortedSet<Integer> ranks = new TreeSet<>(operation.findMissingRanks());
    ranks.removeAll(findAbsentRanks(operation));
    return ranks;
  }

  boolean mayHaveLostRecord(int rank, TracedOperation operation) {
    if (trace.silent().contains(rank)) {
      return true;
    }
    OperationRecord first = operation.firstRecord();
    return hasLostRecords(rank)
        && (first.start() <= recordedFrom[rank]
            || first.sequence()
                < lastSequences.getOrDefault(
                    new RankContext(rank, first.context()), Long.MIN_VALUE));
  }

  /** A trace of version 1 has only the total over all ranks. */
  private boolean hasLostRecords(int rank) {
    List<JobTrace.RankLog> logs = trace.logs();
    return (logs == null ? trace.lost() : logs.get(rank).lost()) > 0;
  }
}
