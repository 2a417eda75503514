package dev.tutti.engine.fault;

import dev.tutti.engine.control.ControlMessage;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Rank 0's part in the {@link ShutdownProtocol}: it collects each round's messages and decides when
 * the round is over, so that a round costs two messages for each rank.
 */
final class ShutdownCoordinator {
  private final long[] frameBalances;
  private final BitSet startedRanks = new BitSet();
  private final BitSet completedRanks = new BitSet();
  private final Set<Long> readFailureIds = new LinkedHashSet<>();
  private long frameBalanceSum;
  private boolean balancesRequested;
  private boolean framesDelivered;
  private boolean jobCompleted;

  ShutdownCoordinator(int rankCount) {
    frameBalances = new long[rankCount];
  }

  void onShutdownStarted(int sourceRank, long frameBalance) {
    startedRanks.set(sourceRank);
    frameBalanceSum += frameBalance - frameBalances[sourceRank];
    frameBalances[sourceRank] = frameBalance;
  }

  void onShutdownCompleted(int sourceRank, List<Long> failureIds) {
    completedRanks.set(sourceRank);
    readFailureIds.addAll(failureIds);
  }

  /** Returns the next message for all ranks, or null. It returns each of them at most once. */
  ControlMessage.@Nullable ShutdownDecision pollDecision() {
    if (!framesDelivered && includesAllRanks(startedRanks)) {
      if (frameBalanceSum == 0) {
        framesDelivered = true;
        return new ControlMessage.FramesDelivered();
      } else if (!balancesRequested) {
        balancesRequested = true;
        return new ControlMessage.FramesInFlight();
      }
    } else if (!jobCompleted && includesAllRanks(completedRanks)) {
      jobCompleted = true;
      return new ControlMessage.JobCompleted(List.copyOf(readFailureIds));
    }
    return null;
  }

  private boolean includesAllRanks(BitSet ranks) {
    return ranks.nextClearBit(0) == frameBalances.length;
  }
}
