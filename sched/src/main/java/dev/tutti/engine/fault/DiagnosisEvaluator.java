package dev.tutti.engine.fault;

import dev.tutti.engine.call.CallSignature;
import dev.tutti.engine.call.Failure;
import dev.tutti.engine.control.CallSummary;
import dev.tutti.engine.control.ControlMessage;
import dev.tutti.engine.control.ControlMessage.CallReply;
import dev.tutti.engine.control.ControlMessage.CallState;
import dev.tutti.engine.fault.Diagnosis.DiagnosisPurpose;
import dev.tutti.engine.protocol.FailureRegistry;
import dev.tutti.engine.protocol.PeerTable;
import dev.tutti.engine.state.CollectiveOperation;
import dev.tutti.engine.state.MatchContext;
import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.PeerState;
import dev.tutti.transport.RankLists;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Concludes a diagnosis. A slow rank is not a dead one: only proof or a timeout fails a call. */
public final class DiagnosisEvaluator {
  private static final int MAX_FRAME_LOSS_LINES = 8;

  private final int localRank;
  private final PeerTable peers;
  private final FailureRegistry failures;
  private final FailurePropagator propagator;
  private final DepartedRanks departedRanks;
  private final RankStatusReporter statusReporter;
  private final StallReporter stallReporter;
  private final LongSupplier clockNs;

  public DiagnosisEvaluator(
      int localRank,
      PeerTable peers,
      FailureRegistry failures,
      FailurePropagator propagator,
      DepartedRanks departedRanks,
      RankStatusReporter statusReporter,
      StallReporter stallReporter,
      LongSupplier clockNs) {
    this.localRank = localRank;
    this.peers = peers;
    this.failures = failures;
    this.propagator = propagator;
    this.departedRanks = departedRanks;
    this.statusReporter = statusReporter;
    this.stallReporter = stallReporter;
    this.clockNs = clockNs;
  }

  /**
   * Notifies the other ranks before this rank's program. A late rank could otherwise finish the
   * call, from its unexpected messages, after this rank has seen it fail.
   */
  void notifyTimeout(Diagnosis diagnosis) {
    Operation operation = Objects.requireNonNull(diagnosis.operation);
    String after = "Timed out after " + formatDuration(operation.timeoutNs);
    var timeoutFailure =
        new Failure(
            Failure.FailureKind.TIMEOUT,
            diagnosis.getBlockingRanks(localRank),
            after
                + " on "
                + describeCall(operation, localRank)
                + diagnosis.describeBlockingRanks(localRank)
                + formatHints(diagnosis));
    diagnosis.timeoutFailure = timeoutFailure;
    operation.halted = true;
    propagator.notifyGroup(operation.context, Long.MAX_VALUE, timeoutFailure);
  }

  void conclude(Diagnosis diagnosis) {
    Operation operation = diagnosis.operation;
    if (operation == null) {
      int sender = diagnosis.queries.keySet().iterator().next();
      reportMismatch(diagnosis, sender, diagnosis.replies.get(sender));
    } else if (diagnosis.timeoutFailure != null) {
      propagator.failGroupNow(operation.context.group, diagnosis.timeoutFailure);
    } else if (diagnosis.purpose == DiagnosisPurpose.STALL && operation.isStalled()) {
      concludeStall(diagnosis, operation);
    }
  }

  /** A collective is the same call on all its ranks; a point-to-point call is one rank's. */
  static String describeCall(Operation operation, int rank) {
    return operation instanceof CollectiveOperation
        ? operation.toString()
        : operation + ", called by rank " + rank;
  }

  private void concludeStall(Diagnosis diagnosis, Operation operation) {
    long elapsedNs = clockNs.getAsLong() - Objects.requireNonNull(operation.stallState).sinceNs;
    String missingFrames = describeMissingFrames(diagnosis);
    // Ranks whose frames are lost only seem to wait for each other.
    boolean omitsRanks =
        !missingFrames.isEmpty() && diagnosis.findNonWaitingRanks(localRank).isEmpty();
    String findings =
        omitsRanks ? missingFrames : missingFrames + diagnosis.describeBlockingRanks(localRank);
    String report =
        "No progress for %s on %s\n  waiting: %s%s%s"
            .formatted(
                formatElapsedTime(elapsedNs),
                describeCall(operation, localRank),
                RankLists.format(diagnosis.findWaitingRanks(localRank)),
                findings,
                formatHints(diagnosis));
    stallReporter.report(
        new ControlMessage.StallReport(
            diagnosis.findNonWaitingRanks(localRank) + missingFrames, elapsedNs, report),
        operation.context.group,
        !diagnosis.replies.isEmpty());
  }

  private String describeMissingFrames(Diagnosis diagnosis) {
    List<String> lines = new ArrayList<>();
    diagnosis.replies.forEach((rank, reply) -> {
      PeerState peer = peers.get(rank);
      if (diagnosis.frameCountsAtQuery.getOrDefault(rank, -1L)
          == peer.framesSent + peer.framesReceived) {
        addMissingFrames(lines, localRank, rank, peer.framesSent - reply.framesReceived());
        addMissingFrames(lines, rank, localRank, reply.framesSent() - peer.framesReceived);
      }
    });
    return String.join("", lines);
  }

  private static void addMissingFrames(
      List<String> lines, int source, int destination, long frameCount) {
    if (frameCount > 0 && lines.size() < MAX_FRAME_LOSS_LINES) {
      lines.add(
          "\n  frames that rank %d sent to rank %d have not arrived; check the network"
              .formatted(source, destination));
    }
  }

  private String formatHints(Diagnosis diagnosis) {
    List<CallSummary> summaries =
        new ArrayList<>(List.of(statusReporter.summarizeCalls(List.of())));
    diagnosis.replies.values().forEach(reply -> summaries.add(reply.calls()));
    return CallSummary.formatHints(summaries);
  }

  /**
   * Returns whether {@code reply} proves that the operation can never finish, and if so fails it.
   */
  boolean failIfProven(Diagnosis diagnosis, Operation operation, int rank, CallReply reply) {
    if (reply.fingerprint() != 0
        && !CallSignature.isSameCall(reply.fingerprint(), operation.fingerprint)) {
      reportMismatch(diagnosis, rank, reply);
      return true;
    }
    if (!hasFinalState(rank, reply)) {
      return false;
    }
    if (reply.state() == CallState.ABSENT) {
      departedRanks.add(rank, reply);
    }
    if (operation.isUnmatchedReceive()) {
      return false; // The watchdog's next scan fails it, with every other receive from that rank.
    }
    boolean unmatchable = statusReporter.getAwaitedRanks(operation).contains(rank);
    if (unmatchable && !operation.halted) {
      String message =
          "Cannot finish on %s\n  waiting for %s%s"
              .formatted(
                  describeCall(operation, localRank),
                  describeFinalState(rank, reply),
                  formatHints(diagnosis));
      propagator.failGroupNow(
          operation.context.group,
          new Failure(Failure.FailureKind.MISMATCH, List.of(rank), message));
    }
    return unmatchable;
  }

  private String describeFinalState(int rank, CallReply reply) {
    return reply.state() == CallState.FINISHED
        ? "rank %d, which has finished this call without the message that rank %d waits for"
            .formatted(rank, localRank)
        : "rank %d, which has left the job without making this call; %s"
            .formatted(rank, reply.calls().lastCall());
  }

  /** Whether {@code rank} will do no more for the call, and no frame is in flight to or from it. */
  private boolean hasFinalState(int rank, CallReply reply) {
    PeerState peer = peers.get(rank);
    return !reply.hasQueuedOutput()
        && (reply.state() == CallState.FINISHED
            || (reply.state() == CallState.ABSENT && reply.makesNoMoreCalls()))
        && reply.framesSent() == peer.framesReceived
        && reply.framesReceived() == peer.framesSent
        && !peer.hasFramesToSend();
  }

  private void reportMismatch(Diagnosis diagnosis, int other, @Nullable CallReply reply) {
    MatchContext context = diagnosis.context;
    CallSignature own = diagnosis.findSignature();
    Map<Integer, String> calls = new TreeMap<>();
    calls.put(
        other,
        reply == null || reply.call().isEmpty() ? "a call that it did not describe" : reply.call());
    calls.put(
        localRank,
        own != null && context != null
            ? own.describeAgainst(
                context.group.rankOf(other), reply == null ? List.of() : reply.batchDigests())
            : context != null && diagnosis.sequence < context.nextSequence
                ? "a call that it has forgotten"
                : "left the job without making this call; " + statusReporter.describeLastCall());
    var text = new StringBuilder("Mismatched collectives on ");
    if (context != null) {
      text.append(context.describeCall(diagnosis.sequence));
    } else if (reply != null && !reply.callLabel().isEmpty()) {
      text.append(reply.callLabel());
    } else {
      text.append("a communicator or plan that this rank no longer has");
    }
    text.append(':');
    calls.forEach((rank, call) -> text.append("\n  rank ").append(rank).append(": ").append(call));
    if (!diagnosis.detail.isEmpty()) {
      text.append("\n  ").append(diagnosis.detail);
    } else if (diagnosis.operation == null && Set.copyOf(calls.values()).size() == 1) {
      text.append(
          "\n  Rank %d sent a message that rank %d's call does not expect."
              .formatted(other, localRank));
    }
    if (own == null && !diagnosis.detail.contains(MatchContext.CALLBACK_RULE)) {
      text.append(formatHints(diagnosis));
    }
    var failure =
        new Failure(Failure.FailureKind.MISMATCH, List.of(localRank, other), text.toString());
    if (context == null) {
      failures.add(diagnosis.contextId, failure, Map.of());
    } else {
      propagator.failGroupNowAt(context, diagnosis.sequence, failure);
    }
  }

  private static String formatElapsedTime(long elapsedNs) {
    long tenths = TimeUnit.NANOSECONDS.toMillis(elapsedNs) / 100;
    if (tenths < 10) {
      return formatDuration(elapsedNs);
    }
    return tenths / 10 + (tenths % 10 == 0 ? "" : "." + tenths % 10) + " s";
  }

  private static String formatDuration(long ns) {
    long ms = TimeUnit.NANOSECONDS.toMillis(ns);
    return ms > 0 && ms % 1000 == 0 ? ms / 1000 + " s" : ms + " ms";
  }
}
