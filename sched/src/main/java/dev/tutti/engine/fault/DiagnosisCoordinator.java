package dev.tutti.engine.fault;

import dev.tutti.engine.control.ControlMessage;
import dev.tutti.engine.control.ControlMessage.AwaitedCall;
import dev.tutti.engine.control.ControlMessage.CallReply;
import dev.tutti.engine.control.ControlMessageSender;
import dev.tutti.engine.fault.Diagnosis.DiagnosisPurpose;
import dev.tutti.engine.protocol.ContextRegistry;
import dev.tutti.engine.protocol.PeerTable;
import dev.tutti.engine.state.CollectiveOperation;
import dev.tutti.engine.state.InboundMessage;
import dev.tutti.engine.state.MatchContext;
import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.PeerState;
import dev.tutti.engine.state.PointToPointOperation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Diagnoses calls that do not finish. It queries the ranks that a call waits for, then the ranks
 * that those wait for, until it reaches ranks that wait for none.
 */
public final class DiagnosisCoordinator {
  private static final long REPLY_TIMEOUT_NS = TimeUnit.SECONDS.toNanos(2);
  private static final long TIMEOUT_DIAGNOSIS_NS = TimeUnit.MILLISECONDS.toNanos(500);

  /** Otherwise a slow all-to-all sends P² queries through rank 0, which slows it further. */
  private static final int MAX_CHECK_QUERIES = 4;

  private final int rank;
  private final ContextRegistry contexts;
  private final PeerTable peers;
  private final FailureQueue failureQueue;
  private final RankStatusReporter statusReporter;
  private final DiagnosisEvaluator evaluator;
  private final DiagnosisElection election;
  private final ControlMessageSender controlSender;
  private final LongSupplier clockNs;

  private final Map<Long, Diagnosis> openDiagnoses = new LinkedHashMap<>();
  private long nextId;
  private long sampledWaitCount;

  public DiagnosisCoordinator(
      int rank,
      ContextRegistry contexts,
      PeerTable peers,
      FailureQueue failureQueue,
      RankStatusReporter statusReporter,
      DiagnosisEvaluator evaluator,
      DiagnosisElection election,
      ControlMessageSender controlSender,
      LongSupplier clockNs) {
    this.rank = rank;
    this.contexts = contexts;
    this.peers = peers;
    this.failureQueue = failureQueue;
    this.statusReporter = statusReporter;
    this.evaluator = evaluator;
    this.election = election;
    this.controlSender = controlSender;
    this.clockNs = clockNs;
  }

  boolean isIdle() {
    return openDiagnoses.isEmpty() && failureQueue.rejectedMessages.isEmpty();
  }

  /** Does nothing while the same diagnosis is open for another call of its context. */
  void begin(DiagnosisPurpose purpose, Operation operation) {
    MatchContext context = operation.context;
    if (isOpen(purpose, operation)) {
      return;
    }
    if (purpose != DiagnosisPurpose.CHECK) {
      election.announce(context.group, purpose == DiagnosisPurpose.TIMEOUT, clockNs.getAsLong());
    }
    long contextId = operation instanceof CollectiveOperation ? context.id : ControlMessage.NO_CALL;
    long deadlineNs =
        clockNs.getAsLong()
            + (purpose == DiagnosisPurpose.TIMEOUT ? TIMEOUT_DIAGNOSIS_NS : REPLY_TIMEOUT_NS);
    var diagnosis =
        new Diagnosis(purpose, contextId, operation.sequence, context, operation, deadlineNs);
    long id = nextId++;
    openDiagnoses.put(id, diagnosis);
    List<AwaitedCall> waits = statusReporter.getAwaitedCalls(operation);
    boolean isSampled =
        purpose == DiagnosisPurpose.CHECK && operation instanceof CollectiveOperation;
    followWaits(id, diagnosis, isSampled ? sampleWaits(waits) : waits);
    if (purpose == DiagnosisPurpose.STALL) {
      for (int member : context.group.members) {
        sendQuery(id, diagnosis, new AwaitedCall(member, contextId, operation.sequence));
      }
    }
  }

  /** Each rank starts at another index and moves on, so that every awaited rank is soon queried. */
  private List<AwaitedCall> sampleWaits(List<AwaitedCall> waits) {
    if (waits.size() <= MAX_CHECK_QUERIES) {
      return waits;
    }
    var sample = new ArrayList<AwaitedCall>();
    while (sample.size() < MAX_CHECK_QUERIES) {
      sample.add(waits.get(Math.floorMod(rank + sampledWaitCount++, waits.size())));
    }
    return sample;
  }

  /** For a message that is still unmatched when the job ends. */
  void diagnoseUnmatchedMessage(InboundMessage message) {
    MatchContext context = contexts.find(message.contextId);
    long sequence = context == null ? message.sequence : context.widenSequence(message.sequence);
    diagnoseMismatch(message.contextId, context, sequence, message.source.rank, "");
  }

  private void diagnoseMismatch(
      long contextId, @Nullable MatchContext context, long sequence, int sender, String detail) {
    for (Diagnosis other : openDiagnoses.values()) {
      if (other.purpose == DiagnosisPurpose.MISMATCH
          && other.contextId == contextId
          && other.sequence <= sequence) {
        return;
      }
    }
    var diagnosis =
        new Diagnosis(
            DiagnosisPurpose.MISMATCH,
            contextId,
            sequence,
            context,
            null,
            clockNs.getAsLong() + REPLY_TIMEOUT_NS);
    diagnosis.detail = detail;
    long id = nextId++;
    openDiagnoses.put(id, diagnosis);
    sendQuery(id, diagnosis, new AwaitedCall(sender, contextId, sequence));
  }

  public void onDiagnosisStarted(ControlMessage.DiagnosisStarted started) {
    MatchContext rootContext = contexts.find(started.groupId());
    if (rootContext != null) {
      election.recordAnnouncement(rootContext.group, started.isTimeout(), clockNs.getAsLong());
    }
  }

  public void onReply(int sourceRank, CallReply reply) {
    Diagnosis diagnosis = openDiagnoses.get(reply.diagnosisId());
    if (diagnosis == null || diagnosis.isObsolete() || !diagnosis.queries.containsKey(sourceRank)) {
      return;
    }
    diagnosis.replies.put(sourceRank, reply);
    if (diagnosis.timeoutFailure != null) {
      return;
    }
    Operation operation = diagnosis.operation;
    if (operation != null
        && diagnosis.wasQueriedAboutThisCall(sourceRank)
        && evaluator.failIfProven(diagnosis, operation, sourceRank, reply)) {
      openDiagnoses.remove(reply.diagnosisId());
    } else if (diagnosis.purpose == DiagnosisPurpose.STALL
        || diagnosis.purpose == DiagnosisPurpose.TIMEOUT) {
      followWaits(reply.diagnosisId(), diagnosis, reply.awaitedCalls());
    }
  }

  /**
   * Begins the queued diagnoses, and concludes those that have all their replies or have expired.
   */
  public void concludeDiagnoses(long nowNs) {
    for (FailureQueue.RejectedMessage rejected;
        (rejected = failureQueue.rejectedMessages.poll()) != null; ) {
      MatchContext context = rejected.context();
      diagnoseMismatch(
          context.id, context, rejected.sequence(), rejected.sourceRank(), rejected.detail());
    }
    if (openDiagnoses.isEmpty()) {
      return;
    }
    for (var entry : new ArrayList<>(openDiagnoses.entrySet())) {
      Diagnosis diagnosis = entry.getValue();
      if (diagnosis.isObsolete()) {
        openDiagnoses.remove(entry.getKey());
      } else if (diagnosis.hasAllReplies() || nowNs - diagnosis.deadlineNs >= 0) {
        if (diagnosis.purpose == DiagnosisPurpose.TIMEOUT && diagnosis.timeoutFailure == null) {
          evaluator.notifyTimeout(diagnosis);
          queryAgain(entry.getKey(), diagnosis);
        } else {
          openDiagnoses.remove(entry.getKey());
          evaluator.conclude(diagnosis);
        }
      }
    }
  }

  /** Control messages are ordered, so each new reply confirms that the failure has arrived. */
  private void queryAgain(long id, Diagnosis diagnosis) {
    List<AwaitedCall> replied =
        diagnosis.queries.values().stream()
            .filter(wait -> diagnosis.replies.containsKey(wait.rank()))
            .toList();
    diagnosis.queries.clear();
    diagnosis.replies.clear();
    replied.forEach(wait -> sendQuery(id, diagnosis, wait));
  }

  private void followWaits(long id, Diagnosis diagnosis, List<AwaitedCall> waits) {
    for (AwaitedCall wait : waits) {
      diagnosis.awaitedRanks.add(wait.rank());
      sendQuery(id, diagnosis, wait);
    }
  }

  private void sendQuery(long id, Diagnosis diagnosis, AwaitedCall wait) {
    if (wait.rank() != rank && diagnosis.queries.putIfAbsent(wait.rank(), wait) == null) {
      if (diagnosis.purpose == DiagnosisPurpose.STALL) {
        PeerState peer = peers.get(wait.rank());
        diagnosis.frameCountsAtQuery.put(wait.rank(), peer.framesSent + peer.framesReceived);
      }
      controlSender.send(
          wait.rank(),
          new ControlMessage.CallQuery(
              id,
              wait.contextId(),
              wait.sequence(),
              diagnosis.purpose != DiagnosisPurpose.CHECK,
              diagnosis.wasQueriedAboutThisCall(wait.rank())
                  ? diagnosis.computeBatchDigests(wait.rank())
                  : List.of()));
    }
  }

  private boolean isOpen(DiagnosisPurpose purpose, Operation operation) {
    for (Diagnosis each : openDiagnoses.values()) {
      if (each.purpose == purpose
          && each.operation != null
          && haveSameQueries(each.operation, operation)) {
        return true;
      }
    }
    return false;
  }

  /** A point-to-point diagnosis says nothing about a collective, or about another peer. */
  private static boolean haveSameQueries(Operation one, Operation other) {
    return one.context == other.context
        && (one instanceof PointToPointOperation first
            ? other instanceof PointToPointOperation second
                && first.envelope().peer == second.envelope().peer
            : other instanceof CollectiveOperation);
  }
}
