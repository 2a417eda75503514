package dev.tutti.engine.fault;

import dev.tutti.engine.call.CallSignature;
import dev.tutti.engine.call.Failure;
import dev.tutti.engine.control.CallSummary;
import dev.tutti.engine.control.ControlMessage;
import dev.tutti.engine.control.ControlMessage.AwaitedCall;
import dev.tutti.engine.control.ControlMessage.CallReply;
import dev.tutti.engine.control.ControlMessage.CallState;
import dev.tutti.engine.state.MatchContext;
import dev.tutti.engine.state.Operation;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The queries that this rank has sent about one call, and their replies. */
final class Diagnosis {
  private static final int MAX_DESCRIBED_RANKS = 8;

  enum DiagnosisPurpose {
    /** Looks only for proof that an operation without progress can never finish. */
    CHECK,
    /** Finds the ranks to name in a stall report. */
    STALL,
    /** Finds the ranks to name in a timeout. */
    TIMEOUT,
    /** Fetches the call of a rank whose message did not match. */
    MISMATCH
  }

  final DiagnosisPurpose purpose;
  final long contextId;
  final long sequence;
  final long deadlineNs;

  /** Null for a message on a context that this rank does not have. */
  final @Nullable MatchContext context;

  final @Nullable Operation operation;

  /** The operation's, which changes if a plan runs again. */
  final long startIndex;

  String detail = "";

  /** A timeout that has been sent to the other ranks, whose receipt they are confirming. */
  @Nullable Failure timeoutFailure;

  final Map<Integer, AwaitedCall> queries = new TreeMap<>();
  final Map<Integer, CallReply> replies = new TreeMap<>();
  final TreeSet<Integer> awaitedRanks = new TreeSet<>();

  /** The frames exchanged with each rank when it was queried, to tell lost frames from traffic. */
  final Map<Integer, Long> frameCountsAtQuery = new TreeMap<>();

  Diagnosis(
      DiagnosisPurpose purpose,
      long contextId,
      long sequence,
      @Nullable MatchContext context,
      @Nullable Operation operation,
      long deadlineNs) {
    this.purpose = purpose;
    this.contextId = contextId;
    this.sequence = sequence;
    this.context = context;
    this.operation = operation;
    this.startIndex = operation == null ? 0 : operation.startIndex;
    this.deadlineNs = deadlineNs;
  }

  /** Whether the call has finished or failed in the meantime. */
  boolean isObsolete() {
    return operation == null
        ? context != null && !context.permitsSequence(sequence)
        : operation.isComplete() || operation.startIndex != startIndex;
  }

  /** Null if this rank has not made the call, or no longer knows it. */
  @Nullable CallSignature findSignature() {
    if (operation != null) {
      return operation.call.signature;
    }
    return context == null ? null : context.findSignature(sequence);
  }

  /** If the call is a batch, returns the digests that {@code jobRank} compares with its own. */
  List<Long> computeBatchDigests(int jobRank) {
    CallSignature signature = findSignature();
    return signature == null || context == null
        ? List.of()
        : signature.computeBatchDigests(context.group.rankOf(jobRank));
  }

  boolean hasAllReplies() {
    return replies.size() == queries.size();
  }

  /** Whether {@code rank} was queried about the call under diagnosis, and not about another. */
  boolean wasQueriedAboutThisCall(int rank) {
    AwaitedCall wait = queries.get(rank);
    return wait != null && wait.contextId() == contextId && wait.sequence() == sequence;
  }

  /** The ranks that are waited for, and that wait for no rank themselves. */
  List<Integer> findNonWaitingRanks(int localRank) {
    if (replies.isEmpty() && !queries.isEmpty() && localRank != 0) {
      return List.of(
          0); // Control messages pass through rank 0, so no reply arrives while it is paused.
    }
    return awaitedRanks.stream()
        .filter(rank -> rank != localRank)
        .filter(rank -> !replies.containsKey(rank) || replies.get(rank).awaitedCalls().isEmpty())
        .toList();
  }

  List<Integer> findWaitingRanks(int localRank) {
    TreeSet<Integer> ranks = new TreeSet<>(List.of(localRank));
    replies.forEach((rank, reply) -> {
      if (!reply.awaitedCalls().isEmpty()) {
        ranks.add(rank);
      }
    });
    return List.copyOf(ranks);
  }

  /** The ranks that wait for no rank or, where ranks wait in a cycle, all of those. */
  List<Integer> getBlockingRanks(int localRank) {
    List<Integer> blockingRanks = findNonWaitingRanks(localRank);
    if (!blockingRanks.isEmpty()) {
      return blockingRanks;
    }
    return replies.isEmpty()
        ? List.of(localRank)
        : awaitedRanks.stream().filter(rank -> rank != localRank).toList();
  }

  /** One line for each of {@link #getBlockingRanks}. */
  String describeBlockingRanks(int localRank) {
    List<Integer> blockingRanks = findNonWaitingRanks(localRank);
    if (blockingRanks.isEmpty() && replies.isEmpty()) {
      return "\n  waiting for this rank itself";
    }
    var text = new StringBuilder();
    if (blockingRanks.isEmpty()) {
      text.append("\n  the ranks wait for each other");
      blockingRanks = getBlockingRanks(localRank);
    }
    for (int rank : blockingRanks.subList(0, Math.min(blockingRanks.size(), MAX_DESCRIBED_RANKS))) {
      text.append("\n  waiting for rank ").append(rank).append(", ").append(describeRank(rank));
    }
    if (blockingRanks.size() > MAX_DESCRIBED_RANKS) {
      text.append("\n  and for ")
          .append(blockingRanks.size() - MAX_DESCRIBED_RANKS)
          .append(" more");
    }
    return text.toString();
  }

  private String describeRank(int rank) {
    CallReply reply = replies.get(rank);
    if (reply == null) {
      return "which does not answer: its process is paused or overloaded";
    }
    boolean absent =
        reply.state() == CallState.ABSENT
            && contextId != ControlMessage.NO_CALL
            && wasQueriedAboutThisCall(rank);
    CallSummary calls = reply.calls();
    if (!reply.awaitedCalls().isEmpty() && !calls.pendingCalls().isEmpty()) {
      return "which waits on " + calls.pendingCalls().getFirst();
    }
    if (reply.makesNoMoreCalls()) {
      return "which has left the job; " + calls.lastCall();
    }
    return (absent ? "which has not made this call; " : "and ") + calls.lastCall();
  }
}
