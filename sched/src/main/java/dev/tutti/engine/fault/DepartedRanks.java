package dev.tutti.engine.fault;

import dev.tutti.engine.call.Failure;
import dev.tutti.engine.control.CallSummary;
import dev.tutti.engine.control.ControlMessage;
import dev.tutti.engine.protocol.OperationAborter;
import dev.tutti.engine.protocol.OperationRegistry;
import dev.tutti.engine.protocol.PeerTable;
import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.PointToPointEnvelope;
import dev.tutti.engine.state.PointToPointOperation;
import dev.tutti.transport.RankLists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The ranks that are proven to send no more messages, so that a receive needs no new diagnosis. */
public final class DepartedRanks {
  private final PeerTable peers;
  private final OperationRegistry operations;
  private final RankStatusReporter statusReporter;
  private final OperationAborter aborter;
  private final int rank;
  private final Map<Integer, ControlMessage.CallReply> proofsByRank = new HashMap<>();

  public DepartedRanks(
      int rank,
      PeerTable peers,
      OperationRegistry operations,
      RankStatusReporter statusReporter,
      OperationAborter aborter) {
    this.rank = rank;
    this.peers = peers;
    this.operations = operations;
    this.statusReporter = statusReporter;
    this.aborter = aborter;
  }

  void add(int departedRank, ControlMessage.CallReply proof) {
    proofsByRank.put(departedRank, proof);
  }

  /** Fails each receive alone: it may have been posted speculatively, and no rank depends on it. */
  void failUnmatchableReceives(long nowNs) {
    if (proofsByRank.isEmpty()) {
      return;
    }
    List<Operation> receives = new ArrayList<>();
    for (Operation operation : operations.viewPending()) {
      if (operation.isUnmatchedReceive() && !operation.halted && isUnmatchable(operation, nowNs)) {
        receives.add(operation);
      }
    }
    if (!receives.isEmpty()) {
      receives.sort((a, b) -> Long.compare(a.startIndex, b.startIndex));
      CallSummary localCalls = statusReporter.summarizeCalls(List.of());
      for (Operation receive : receives) {
        aborter.abort(List.of(receive), createFailure(receive, localCalls).markRead());
      }
    }
  }

  private boolean isUnmatchable(Operation receive, long nowNs) {
    // This rank may be about to send to its own wildcard receive.
    if (receive instanceof PointToPointOperation message
        && message.getSourceJobRank() == PointToPointEnvelope.ANY
        && (receive.stallState == null
            || nowNs - receive.stallState.sinceNs < Watchdog.FIRST_CHECK_NS)) {
      return false;
    }
    List<Integer> sources = statusReporter.getAwaitedRanks(receive);
    return !sources.isEmpty() && sources.stream().allMatch(this::hasDeparted);
  }

  private boolean hasDeparted(int source) {
    ControlMessage.CallReply proof = proofsByRank.get(source);
    return proof != null && proof.framesSent() == peers.get(source).framesReceived;
  }

  private Failure createFailure(Operation receive, CallSummary localCalls) {
    List<Integer> sources = statusReporter.getAwaitedRanks(receive);
    List<CallSummary> summaries = new ArrayList<>(List.of(localCalls));
    sources.forEach(
        source -> summaries.add(Objects.requireNonNull(proofsByRank.get(source)).calls()));
    String cause =
        sources.size() > 1
            ? ", which have all left the job"
            : ", which has left the job without making this call; "
                + summaries.getLast().lastCall();
    String message =
        "Cannot finish on %s\n  waiting for %s%s%s"
            .formatted(
                DiagnosisEvaluator.describeCall(receive, rank),
                RankLists.format(sources),
                cause,
                CallSummary.formatHints(summaries));
    return new Failure(Failure.FailureKind.MISMATCH, sources, message);
  }
}
