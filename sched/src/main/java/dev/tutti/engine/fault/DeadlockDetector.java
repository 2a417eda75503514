package dev.tutti.engine.fault;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tutti.engine.census.ThreadCensus;
import dev.tutti.engine.census.WaitRegistry.EngineId;
import dev.tutti.engine.control.ControlMessage;
import dev.tutti.engine.control.ControlMessageSender;
import dev.tutti.engine.control.RankStatus;
import dev.tutti.engine.state.Operation;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Proves deadlocks. A round collects the {@code RankStatus} of every rank that this one waits for,
 * directly or not, and ends at the first that is not blocked. The proof is two equal rounds in
 * which no frame is in flight between those ranks, and no thread of their JVMs is active. A round
 * without a {@code ThreadCensus} precedes them, so that waiting for a slow rank costs no safepoint.
 */
public final class DeadlockDetector {
  private static final long FIRST_ATTEMPT_NS = MILLISECONDS.toNanos(500);
  private static final long MAX_ATTEMPT_INTERVAL_NS = SECONDS.toNanos(4);

  private final int rank;
  private final int rankCount;
  private final RankStatusReporter statusReporter;
  private final FailurePropagator propagator;
  private final ControlMessageSender controlSender;
  private final Set<Integer> queriedRanks = new HashSet<>();
  private final NavigableMap<Integer, RankStatus> statuses = new TreeMap<>();
  private Map<Integer, RankStatus> previousStatuses = Map.of();
  private long roundId;
  private boolean withCensus;
  private long blockedSinceNs;
  private long nextRoundNs;

  public DeadlockDetector(
      int rank,
      int rankCount,
      RankStatusReporter statusReporter,
      FailurePropagator propagator,
      ControlMessageSender controlSender) {
    this.rank = rank;
    this.rankCount = rankCount;
    this.statusReporter = statusReporter;
    this.propagator = propagator;
    this.controlSender = controlSender;
  }

  /** Called in each of the watchdog's scans. A rank that does not reply keeps a round open. */
  void advance(long nowNs, boolean isBlocked) {
    if (!isBlocked) {
      blockedSinceNs = nowNs;
      abandonAttempt(nowNs);
    } else if (queriedRanks.isEmpty() && nowNs - nextRoundNs >= 0) {
      roundId++;
      queriedRanks.add(rank);
      recordStatus(rank, statusReporter.getStatus(withCensus), nowNs);
    }
  }

  public void onReply(int source, ControlMessage.StatusReply reply, long nowNs) {
    if (reply.roundId() == roundId && queriedRanks.contains(source)) {
      recordStatus(source, reply.status(), nowNs);
    }
  }

  private void recordStatus(int source, @Nullable RankStatus status, long nowNs) {
    // A lower initiator depends on a subset of these ranks, so one proof is enough for both.
    if (status == null
        || status.census().hasActiveThread()
        || (source == rank ? !status.isInitiator() : source < rank && status.isInitiator())) {
      abandonAttempt(nowNs);
      return;
    }
    statuses.put(source, status);
    status.awaitedRanks().forEach(this::queryRank);
    status.census().waitingEngines().forEach(engineId -> queryRank(engineId.rank()));
    if (statuses.size() == queriedRanks.size()) {
      concludeRound(nowNs);
    }
  }

  private void queryRank(int target) {
    if (target < rankCount && queriedRanks.add(target)) {
      controlSender.send(target, new ControlMessage.StatusQuery(roundId, withCensus));
    }
  }

  private void concludeRound(long nowNs) {
    if (!statuses.entrySet().stream().allMatch(this::isPermanentlyBlocked)) {
      abandonAttempt(nowNs);
    } else if (!withCensus) {
      withCensus = true;
      scheduleRound(nowNs);
    } else if (previousStatuses.isEmpty()) {
      previousStatuses = Map.copyOf(statuses);
      scheduleRound(nowNs + ThreadCensus.CONFIRMATION_INTERVAL_NS);
    } else {
      Operation operation = statusReporter.findBlockingOperation();
      if (operation != null && statuses.equals(previousStatuses)) {
        propagator.failGroupNow(
            operation.context.group, DeadlockReport.createFailure(rank, operation, statuses));
        blockedSinceNs = nowNs;
      }
      abandonAttempt(nowNs);
    }
  }

  private boolean isPermanentlyBlocked(Map.Entry<Integer, RankStatus> entry) {
    int blockedRank = entry.getKey();
    RankStatus status = entry.getValue();
    return status.census().waitingEngines().stream().allMatch(this::isInvolved)
        && status.receiveSources().stream().noneMatch(this::haveAllLeft)
        && status.framesSent().entrySet().stream()
            .allMatch(sent -> hasReceived(sent.getKey().intValue(), blockedRank, sent.getValue()));
  }

  /** An engine of another job is not, and its peers could resume a thread that calls this job. */
  private boolean isInvolved(EngineId engineId) {
    RankStatus status = statuses.get(engineId.rank());
    return status != null && status.engineNonce() == engineId.nonce();
  }

  /** A receive from such ranks is about to fail alone, after which its program may go on. */
  private boolean haveAllLeft(List<Integer> sources) {
    return !sources.isEmpty()
        && sources.stream().map(statuses::get).allMatch(s -> s != null && s.isLeaving());
  }

  private boolean hasReceived(int destination, long source, long frameCount) {
    RankStatus status = statuses.get(destination);
    return status == null || status.framesReceived().getOrDefault(source, 0L) == frameCount;
  }

  private void abandonAttempt(long nowNs) {
    withCensus = false;
    previousStatuses = Map.of();
    long intervalNs = (nowNs - blockedSinceNs) / 2;
    scheduleRound(nowNs + Math.clamp(intervalNs, FIRST_ATTEMPT_NS, MAX_ATTEMPT_INTERVAL_NS));
  }

  private void scheduleRound(long startNs) {
    queriedRanks.clear();
    statuses.clear();
    nextRoundNs = startNs;
  }
}
