package dev.tutti.engine.fault;

import dev.tutti.engine.call.CallSignature;
import dev.tutti.engine.census.ThreadCensus;
import dev.tutti.engine.census.WaitRegistry;
import dev.tutti.engine.completion.CallbackExecutor;
import dev.tutti.engine.control.CallSummary;
import dev.tutti.engine.control.ControlMessage;
import dev.tutti.engine.control.ControlMessage.AwaitedCall;
import dev.tutti.engine.control.ControlMessage.CallState;
import dev.tutti.engine.control.RankStatus;
import dev.tutti.engine.protocol.ContextRegistry;
import dev.tutti.engine.protocol.OperationRegistry;
import dev.tutti.engine.protocol.PeerTable;
import dev.tutti.engine.protocol.TagMatcher;
import dev.tutti.engine.state.CollectiveOperation;
import dev.tutti.engine.state.InboundMessage;
import dev.tutti.engine.state.MatchContext;
import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.PeerState;
import dev.tutti.engine.state.PointToPointEnvelope;
import dev.tutti.engine.state.PointToPointOperation;
import dev.tutti.schedule.Opcode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Reports this rank's calls and the ranks that they wait for, whatever its program is doing. */
public final class RankStatusReporter {
  private static final int MAX_DESCRIBED_OPERATIONS = 16;
  private static final int MAX_SUMMARY_LINES = 2;
  private static final long DESCRIPTION_TIMEOUT_MS = 500;

  private final int rank;
  private final OperationRegistry operations;
  private final ContextRegistry contexts;
  private final PeerTable peers;
  private final TagMatcher tagMatcher;
  private final ShutdownState shutdownState;
  private final WaitRegistry waitRegistry;
  private final CallbackExecutor callbackExecutor;

  private final Queue<CompletableFuture<String>> descriptionRequests =
      new ConcurrentLinkedQueue<>();
  private @Nullable MatchContext lastContext;
  private @Nullable CallSignature lastSignature;
  private boolean lastWasPointToPoint;
  private boolean hasUsedCallbackContext;

  public RankStatusReporter(
      int rank,
      OperationRegistry operations,
      ContextRegistry contexts,
      PeerTable peers,
      TagMatcher tagMatcher,
      ShutdownState shutdownState,
      WaitRegistry waitRegistry,
      CallbackExecutor callbackExecutor) {
    this.rank = rank;
    this.operations = operations;
    this.contexts = contexts;
    this.peers = peers;
    this.tagMatcher = tagMatcher;
    this.shutdownState = shutdownState;
    this.waitRegistry = waitRegistry;
    this.callbackExecutor = callbackExecutor;
  }

  /** On the hot path, where a comparison is cheaper than a store's write barrier. */
  public void recordCall(MatchContext context, CallSignature signature, boolean isPointToPoint) {
    if (context != lastContext) {
      lastContext = context;
      hasUsedCallbackContext |= context.isCallback;
    }
    if (signature != lastSignature) {
      lastSignature = signature;
    }
    lastWasPointToPoint = isPointToPoint;
  }

  /** Safe from any thread: the engine's owner writes the description, so no lock is awaited. */
  public String requestDescription() {
    var request = new CompletableFuture<String>();
    descriptionRequests.add(request);
    try {
      return request.get(DESCRIPTION_TIMEOUT_MS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException e) {
      // The engine is closed, or its owner is blocked in an op's kernel.
    }
    request.cancel(false);
    descriptionRequests.removeIf(CompletableFuture::isDone);
    return "%d calls are pending, and the engine does not respond\n%s"
        .formatted(operations.count(), describeLastCall());
  }

  void completeDescriptionRequests() {
    for (CompletableFuture<String> request; (request = descriptionRequests.poll()) != null; ) {
      request.complete(describePendingOperations());
    }
  }

  private String describePendingOperations() {
    List<Operation> pending = operations.listByAge();
    var text = new StringBuilder(pending.isEmpty() ? "no call is pending\n" : "");
    pending.stream()
        .limit(MAX_DESCRIBED_OPERATIONS)
        .forEach(operation -> text.append("pending on ").append(operation).append('\n'));
    if (pending.size() > MAX_DESCRIBED_OPERATIONS) {
      text.append("and ").append(pending.size() - MAX_DESCRIBED_OPERATIONS).append(" more\n");
    }
    return text.append(describeLastCall()).toString();
  }

  public ControlMessage.CallReply createReply(ControlMessage.CallQuery query, int sourceRank) {
    long sequence = query.sequence();
    // By key first, since the registry keeps only the latest callbacks' contexts.
    Operation operation =
        operations.find(MatchContext.computeKey(query.contextId(), (int) sequence));
    if (operation != null
        && (operation instanceof PointToPointOperation
            || operation.context.id != query.contextId())) {
      operation = null;
    }
    MatchContext context = operation != null ? operation.context : contexts.find(query.contextId());
    CallSignature signature =
        operation != null
            ? operation.call.signature
            : context == null ? null : context.findSignature(sequence);
    boolean made = context != null && sequence < context.nextSequence;
    List<Operation> described =
        operation != null
            ? List.of(operation)
            : query.detailed() ? findStalledOperations() : List.of();
    List<AwaitedCall> waits = new ArrayList<>();
    described.forEach(waiting -> waits.addAll(getAwaitedCalls(waiting)));
    boolean leaving = shutdownState.makesNoMoreCalls();
    boolean mayBeInCallback =
        context == null
            ? hasUsedCallbackContext && query.contextId() != ControlMessage.NO_CALL
            : isInCallback(context);
    PeerState peer = peers.get(sourceRank);
    int groupRank = context == null ? -1 : context.group.rankOf(sourceRank);
    return new ControlMessage.CallReply(
        query.diagnosisId(),
        operation != null ? CallState.PENDING : made ? CallState.FINISHED : CallState.ABSENT,
        signature == null ? 0 : signature.fingerprint(0),
        signature != null
            ? signature.describeAgainst(groupRank, query.batchDigests())
            : made ? "a call that it has forgotten" : "",
        signature == null ? List.of() : signature.computeBatchDigests(groupRank),
        context == null ? "" : context.describeCall(sequence),
        query.detailed() || leaving
            ? summarizeCalls(described, mayBeInCallback)
            : new CallSummary(describeLastCall(), List.of(), List.of(), mayBeInCallback),
        leaving,
        // The failure of this call is in flight to the querying rank, which must not attribute it
        // here.
        peer.hasFramesToSend() || (context != null && !context.permitsSequence(sequence)),
        peer.framesSent,
        peer.framesReceived,
        waits);
  }

  /** Null unless a thread waits without a timeout, and only a message can advance this rank. */
  public @Nullable RankStatus getStatus(boolean withCensus) {
    if (waitRegistry.getWaiterCount() == 0 || !isQuiescent()) {
      return null;
    }
    List<Operation> pending = operations.listByAge();
    Set<Integer> awaitedRanks = new TreeSet<>();
    Set<List<Integer>> receiveSources = new LinkedHashSet<>();
    for (Operation operation : pending) {
      List<Integer> ranks = getAwaitedRanks(operation);
      awaitedRanks.addAll(ranks);
      if (operation.isUnmatchedReceive()) {
        receiveSources.add(ranks);
      }
    }
    Map<Long, Long> framesSent = new HashMap<>();
    Map<Long, Long> framesReceived = new HashMap<>();
    for (PeerState peer : peers.listActive()) {
      // Replying to a query creates a peer, which must not change the status.
      if (peer.framesSent > 0 || peer.framesReceived > 0 || peer.hasFramesToSend()) {
        framesSent.put((long) peer.rank, peer.hasFramesToSend() ? -1 : peer.framesSent);
        framesReceived.put((long) peer.rank, peer.framesReceived);
      }
    }
    Operation blocking = findBlockingOperation();
    if (blocking != null) {
      pending.remove(blocking);
      pending.addFirst(blocking);
    }
    boolean leaving = shutdownState.makesNoMoreCalls();
    boolean needsCensus = withCensus && !(leaving && shutdownState.rejectsCalls());
    return new RankStatus(
        waitRegistry.engineId.nonce(),
        operations.finishedCount(),
        blocking != null,
        leaving,
        List.copyOf(awaitedRanks),
        List.copyOf(receiveSources),
        framesSent,
        framesReceived,
        needsCensus ? ThreadCensus.getRecent() : ThreadCensus.EMPTY,
        summarizeCalls(pending));
  }

  /** Whether no pending operation can end without a message, and no callback task is queued. */
  boolean isQuiescent() {
    for (Operation operation : operations.viewPending()) {
      if (!operation.isStalled()
          || operation.timeoutNs != Operation.NO_TIMEOUT
          || operation.halted
          || operation.context.group.failure != null) {
        return false;
      }
    }
    return !callbackExecutor.addThreadIfBlocked();
  }

  /** The operation that a deadlock is reported on; null if none holds up this rank. */
  @Nullable Operation findBlockingOperation() {
    boolean includesReceives = mayWaitForReceive();
    return operations.listByAge().stream()
        .filter(operation -> includesReceives || !operation.isUnmatchedReceive())
        .min(
            Comparator.comparing((Operation each) -> !waitRegistry.isDirectlyAwaited(each))
                .thenComparing(Operation::isUnmatchedReceive)
                .thenComparingLong(each -> each.startIndex))
        .orElse(null);
  }

  /** The thread that closes the job does not wait for unmatched receives. */
  boolean mayWaitForReceive() {
    return waitRegistry.getWaiterCount() > (shutdownState.hasBegun() ? 1 : 0);
  }

  CallSummary summarizeCalls(List<Operation> pending) {
    return summarizeCalls(pending, false);
  }

  private CallSummary summarizeCalls(List<Operation> pending, boolean involvesCallback) {
    return new CallSummary(
        describeLastCall(),
        pending.stream().limit(MAX_SUMMARY_LINES).map(Operation::toString).toList(),
        tagMatcher.listUnexpectedMessages().stream()
            .limit(MAX_SUMMARY_LINES)
            .map(this::describeUnmatched)
            .toList(),
        involvesCallback || hasCallInCallback());
  }

  private String describeUnmatched(InboundMessage message) {
    MatchContext context = contexts.find(message.contextId);
    return "rank %d has an unmatched message from rank %d with tag %d%s"
        .formatted(
            rank,
            message.source.rank,
            message.sequence,
            context == null ? "" : " on " + context.name());
  }

  private boolean hasCallInCallback() {
    for (Operation operation : operations.viewPending()) {
      if (isInCallback(operation.context)) {
        return true;
      }
    }
    return isInCallback(lastContext);
  }

  private static boolean isInCallback(@Nullable MatchContext context) {
    return context != null
        && (context.isCallback || (context.continuesCall && isInCallback(context.parent)));
  }

  List<AwaitedCall> getAwaitedCalls(Operation operation) {
    long context =
        operation instanceof CollectiveOperation ? operation.context.id : ControlMessage.NO_CALL;
    return getAwaitedRanks(operation).stream()
        .map(peer -> new AwaitedCall(peer, context, operation.sequence))
        .toList();
  }

  /** The other ranks whose message or CTS an operation still needs. */
  List<Integer> getAwaitedRanks(Operation operation) {
    TreeSet<Integer> ranks = new TreeSet<>();
    if (operation instanceof PointToPointOperation message) {
      int peer = message.getSourceJobRank();
      Arrays.stream(
              peer == PointToPointEnvelope.ANY ? operation.context.group.members : new int[] {peer})
          .forEach(ranks::add);
    } else {
      for (int step = 0; step < operation.schedule.size(); step++) {
        if (waitsForPeer(operation, step)) {
          ranks.add(operation.getPeerJobRank(step));
        }
      }
    }
    ranks.remove(rank);
    return List.copyOf(ranks);
  }

  /** Such as "its last call was barrier() on communicator world, call 3". */
  String describeLastCall() {
    if (lastContext == null) {
      return "it has made no call";
    }
    String operand =
        lastWasPointToPoint
            ? lastContext.name()
            : lastContext.describeCall(lastContext.nextSequence - 1);
    return "its last call was " + lastSignature + " on " + operand;
  }

  /** The operations that a waiting rank is stalled in; those of a busy rank block no other rank. */
  private List<Operation> findStalledOperations() {
    boolean isWaiting = waitRegistry.getWaiterCount() > 0 || shutdownState.hasBegun();
    return operations.listByAge().stream()
        .filter(
            operation -> operation.isStalled() && (isWaiting || operation.hasForeignDependents()))
        .limit(MAX_DESCRIBED_OPERATIONS)
        .toList();
  }

  private static boolean waitsForPeer(Operation operation, int step) {
    Opcode kind = operation.schedule.getInstruction(step).kind();
    if (operation.hasEnded(step)) {
      return false;
    }
    if (!kind.isReceive()) {
      return kind == Opcode.SEND && operation.isReady(operation.schedule.getInstruction(step));
    }
    InboundMessage message = operation.getMessage(step);
    return message == null || (!message.awaitsCts && message.receivedBytes < message.byteCount);
  }
}
