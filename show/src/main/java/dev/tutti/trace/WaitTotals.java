package dev.tutti.trace;

import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingLong;

import dev.tutti.show.model.JobDetails.RankWait;
import dev.tutti.show.model.TextFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** Sums the time that ranks wait for each other. Concurrent waits for one rank count once. */
final class WaitTotals {
  /** Rank {@code waiter} waited for rank {@code awaited} between two times. */
  record WaitInterval(int waiter, int awaited, long from, long to) {}

  private final SortedMap<Integer, Long> nanosByRank = new TreeMap<>();
  private final IntToLongFunction availableNanos;

  /** {@code availableNanos} returns the recorded time of all ranks except the given one. */
  WaitTotals(List<WaitInterval> intervals, IntToLongFunction availableNanos) {
    this.availableNanos = availableNanos;
    List<WaitInterval> sorted = new ArrayList<>(intervals);
    sorted.sort(comparingLong(WaitInterval::from));
    Map<Long, Long> countedUntil = new HashMap<>();
    for (WaitInterval interval : sorted) {
      long pair = (long) interval.waiter * JobTrace.MAX_RANKS + interval.awaited;
      long from = Math.max(interval.from, countedUntil.getOrDefault(pair, interval.from));
      if (interval.to > from) {
        nanosByRank.merge(interval.awaited, interval.to - from, Long::sum);
        countedUntil.put(pair, interval.to);
      }
    }
  }

  List<Double> listNanos(int rankCount) {
    return IntStream.range(0, rankCount)
        .mapToObj(rank -> (double) nanosByRank.getOrDefault(rank, 0L))
        .toList();
  }

  List<Double> listShares(int rankCount) {
    return IntStream.range(0, rankCount).mapToObj(this::getShare).toList();
  }

  /** Returns up to {@code limit} ranks, starting with the one that was waited for longest. */
  List<RankWait> listLongest(int limit) {
    return nanosByRank.keySet().stream()
        .map(rank -> new RankWait(rank, getShare(rank)))
        .sorted(comparingDouble(RankWait::share).reversed())
        .limit(limit)
        .toList();
  }

  /** {@code scope} is "run" or "operation". */
  Optional<String> describeLongest(String scope) {
    return listLongest(1).stream()
        .map(wait ->
            "The others waited most for rank %d: %s of the %s."
                .formatted(wait.rank(), TextFormat.formatPercentage(wait.share()), scope))
        .findFirst();
  }

  /** Six decimal places keep the JSON short. */
  private double getShare(int rank) {
    double share =
        (double) nanosByRank.getOrDefault(rank, 0L)
            / (double) Math.max(1, availableNanos.applyAsLong(rank));
    return Math.rint(share * 1e6) / 1e6;
  }
}
