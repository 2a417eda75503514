package dev.tutti.engine.fault;

import dev.tutti.engine.call.Failure;
import dev.tutti.engine.control.CallSummary;
import dev.tutti.engine.control.RankStatus;
import dev.tutti.engine.state.Operation;
import dev.tutti.transport.RankLists;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/** Formats a proven deadlock, with each rank's own calls. */
final class DeadlockReport {
  private static final int MAX_DESCRIBED_RANKS = 8;

  private DeadlockReport() {}

  static Failure createFailure(int rank, Operation operation, Map<Integer, RankStatus> statuses) {
    NavigableMap<Integer, RankStatus> involved = findReachableRanks(rank, statuses);
    List<Integer> waiters =
        involved.entrySet().stream()
            .filter(entry -> !entry.getValue().calls().pendingCalls().isEmpty())
            .map(Map.Entry::getKey)
            .toList();
    var text =
        new StringBuilder("Deadlock on ").append(DiagnosisEvaluator.describeCall(operation, rank));
    text.append("\n  waiting: ").append(RankLists.format(waiters));
    if (involved.size() == 1) {
      text.append("\n  waiting for this rank itself");
    } else if (waiters.size() == involved.size()) {
      text.append("\n  the ranks wait for each other");
    }
    involved.entrySet().stream()
        .limit(MAX_DESCRIBED_RANKS)
        .forEach(entry -> appendRank(text, entry.getKey(), entry.getValue()));
    if (involved.size() > MAX_DESCRIBED_RANKS) {
      text.append("\n  and ").append(involved.size() - MAX_DESCRIBED_RANKS).append(" more ranks");
    }
    text.append(
        CallSummary.formatHints(involved.values().stream().map(RankStatus::calls).toList()));
    return new Failure(
        Failure.FailureKind.DEADLOCK, List.copyOf(involved.keySet()), text.toString());
  }

  /** Omits the ranks that were queried only because they share a JVM with one of these. */
  private static NavigableMap<Integer, RankStatus> findReachableRanks(
      int rank, Map<Integer, RankStatus> statuses) {
    NavigableMap<Integer, RankStatus> reachable = new TreeMap<>();
    var queue = new ArrayDeque<>(List.of(rank));
    for (Integer next; (next = queue.poll()) != null; ) {
      RankStatus status = Objects.requireNonNull(statuses.get(next));
      if (reachable.put(next, status) == null) {
        queue.addAll(status.awaitedRanks());
      }
    }
    return reachable;
  }

  private static void appendRank(StringBuilder text, int rank, RankStatus status) {
    CallSummary calls = status.calls();
    for (String call : calls.pendingCalls()) {
      text.append("\n  rank ").append(rank).append(" waits on ").append(call);
    }
    if (calls.pendingCalls().isEmpty()) {
      text.append("\n  waiting for rank ")
          .append(rank)
          .append(status.isLeaving() ? ", which has left the job; " : ", which is blocked; ")
          .append(calls.lastCall());
    }
  }
}
