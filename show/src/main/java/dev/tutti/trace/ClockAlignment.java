package dev.tutti.trace;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/**
 * Maps all ranks to one time base. The ranks of a host share a monotonic clock, and hosts are first
 * aligned by their wall clocks. A host's clock is then advanced wherever a message would arrive
 * before it was sent, which leaves an error of at most about one message latency.
 */
final class ClockAlignment {
  /** Epochs that differ by at most this are treated as readings of the same clock. */
  private static final long SAME_CLOCK_TOLERANCE_NS = 20_000_000;

  private record EpochPair(long from, long to) {}

  private final TreeSet<Long> epochs = new TreeSet<>();
  private final Map<Integer, Long> epochOfRank = new HashMap<>();

  /** Returns the epoch to use for {@code rank}: a known one within the tolerance, or its own. */
  long registerEpoch(int rank, long measuredEpoch) {
    Long candidate = epochs.ceiling(measuredEpoch - SAME_CLOCK_TOLERANCE_NS);
    long epoch =
        candidate != null && candidate <= measuredEpoch + SAME_CLOCK_TOLERANCE_NS
            ? candidate
            : measuredEpoch;
    epochs.add(epoch);
    epochOfRank.put(rank, epoch);
    return epoch;
  }

  /** Returns the nanoseconds to add to each rank's times. */
  long[] computeCorrections(JobTrace trace) {
    Map<Long, Long> offsets = new HashMap<>();
    Map<EpochPair, Long> minLatencies =
        epochs.size() > 1 ? findMinLatencies(trace.groupOperations(1)) : Map.of();
    // Bellman-Ford. With clock drift there may be no solution, so the iterations are bounded.
    for (int round = 0; round < epochs.size(); round++) {
      minLatencies.forEach((pair, nanos) ->
          offsets.merge(
              pair.to, Math.max(0, offsets.getOrDefault(pair.from, 0L) - nanos), Math::max));
    }
    long[] corrections = new long[trace.ranks()];
    epochOfRank.forEach((rank, epoch) -> corrections[rank] = offsets.getOrDefault(epoch, 0L));
    return corrections;
  }

  private Map<EpochPair, Long> findMinLatencies(List<TracedOperation> operations) {
    Map<EpochPair, Long> minLatencies = new HashMap<>();
    for (TracedOperation operation : operations) {
      operation.forEachMessage((send, receive) -> {
        var pair = new EpochPair(getEpoch(send.rank()), getEpoch(receive.rank()));
        if (pair.from != pair.to) {
          minLatencies.merge(
              pair, operation.getStepStart(receive) - operation.getStepStart(send), Math::min);
        }
      });
    }
    return minLatencies;
  }

  private long getEpoch(int rank) {
    return epochOfRank.getOrDefault(rank, 0L);
  }
}
