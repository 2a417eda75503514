package dev.tutti.trace;

import dev.tutti.show.model.SerializedSchedule;
import dev.tutti.trace.JobTrace.RankLog;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Merges the ranks' logs into one trace per attempt, on one time base. */
final class LogMerger {
  /** Their times are nanoseconds since 1970, with the hosts' clocks aligned. */
  private final List<JobTrace> attempts = new ArrayList<>();

  /** Attempts must be added in order. */
  void addAttempt(int attemptIndex, SortedMap<Integer, Path> files) throws IOException {
    var clocks = new ClockAlignment();
    Map<SerializedSchedule, Integer> scheduleIndices = new LinkedHashMap<>();
    List<OperationRecord> records = new ArrayList<>();
    Map<Integer, RankLog> logs = new TreeMap<>();
    int rankCount = 0;
    for (var entry : files.entrySet()) {
      int rank = entry.getKey();
      var log = new TraceLogReader(entry.getValue());
      // A log whose rank is beyond the lowest rank's rankCount is left from an earlier job.
      if (log.hasHeader() && (rankCount == 0 || rank < rankCount)) {
        rankCount = rankCount == 0 ? log.rankCount() : rankCount;
        List<OperationRecord> rankRecords =
            log.readRecords(
                rank,
                clocks.registerEpoch(rank, log.epoch()),
                schedule -> scheduleIndices.computeIfAbsent(schedule, _ -> scheduleIndices.size()));
        records.addAll(rankRecords);
        logs.put(rank, new RankLog(log.readHost(), log.operationCount() - rankRecords.size()));
      }
    }
    if (rankCount == 0) {
      return;
    }
    var attempt =
        new JobTrace(
            rankCount,
            0,
            logs.values().stream().mapToLong(RankLog::lost).sum(),
            IntStream.range(0, rankCount).boxed().filter(rank -> !logs.containsKey(rank)).toList(),
            List.copyOf(scheduleIndices.keySet()),
            records,
            attemptIndex,
            0,
            IntStream.range(0, rankCount)
                .mapToObj(rank -> logs.getOrDefault(rank, new RankLog("", 0)))
                .toList());
    long[] corrections = clocks.computeCorrections(attempt);
    // The attempt shares this list.
    records.replaceAll(record -> record.shiftTimes(corrections[record.rank()]));
    // An attempt that ended before its predecessor started is left from an earlier job.
    if (attempts.isEmpty()
        || records.isEmpty()
        || findLastTime(attempt) >= findFirstTime(attempts.getLast())) {
      attempts.add(attempt);
    }
  }

  /**
   * Returns the attempts, with times relative to the earliest start in each. If {@code end} is not
   * null, the last attempt's unfinished operations extend to that time.
   */
  List<JobTrace> finish(@Nullable Instant end) {
    long jobOrigin =
        attempts.stream()
            .filter(attempt -> !attempt.parts().isEmpty())
            .mapToLong(LogMerger::findFirstTime)
            .min()
            .orElse(0);
    List<JobTrace> result = new ArrayList<>();
    for (JobTrace attempt : attempts) {
      long origin = findFirstTime(attempt);
      long last = findLastTime(attempt);
      if (end != null
          && result.size() == attempts.size() - 1
          && attempt.parts().stream().anyMatch(record -> record.end() == OperationRecord.NEVER)) {
        last = Math.max(last, TraceLog.epochNanos(end));
      }
      result.add(
          new JobTrace(
              attempt.ranks(),
              last - origin,
              attempt.lost(),
              attempt.silent(),
              attempt.shares(),
              attempt.parts().stream().map(record -> record.shiftTimes(-origin)).toList(),
              attempt.attempt(),
              Math.max(0, origin - jobOrigin),
              attempt.logs()));
    }
    return result;
  }

  private static long findFirstTime(JobTrace trace) {
    return trace.parts().stream().mapToLong(OperationRecord::start).min().orElse(0);
  }

  private static long findLastTime(JobTrace trace) {
    return trace.parts().stream().mapToLong(OperationRecord::lastEventTime).max().orElse(0);
  }
}
