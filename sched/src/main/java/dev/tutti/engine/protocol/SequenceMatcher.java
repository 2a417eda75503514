package dev.tutti.engine.protocol;

import dev.tutti.engine.call.CallOrigin;
import dev.tutti.engine.call.CallSignature;
import dev.tutti.engine.call.PeerTypes;
import dev.tutti.engine.state.InboundMessage;
import dev.tutti.engine.state.MatchContext;
import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.PeerState;
import dev.tutti.engine.wire.FrameCodec;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.schedule.Instruction;
import dev.tutti.shaded.agrona.collections.Long2ObjectHashMap;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Matches a collective's message to its receive by context, sequence number and ordinal. A message
 * that precedes its call waits in the unexpected queue; one that does not match is never consumed.
 */
public final class SequenceMatcher {
  private final int rank;
  private final OperationRegistry operations;
  private final ContextRegistry contexts;
  private final FailureRegistry failures;
  private final PayloadReceiver payloadReceiver;
  private final FailureSink failureSink;

  /** The unexpected queue: for each call's key, a linked list with the latest message first. */
  private final Long2ObjectHashMap<InboundMessage> unexpectedByKey = new Long2ObjectHashMap<>();

  public SequenceMatcher(
      int rank,
      OperationRegistry operations,
      ContextRegistry contexts,
      FailureRegistry failures,
      PayloadReceiver payloadReceiver,
      FailureSink failureSink) {
    this.rank = rank;
    this.operations = operations;
    this.contexts = contexts;
    this.failures = failures;
    this.payloadReceiver = payloadReceiver;
    this.failureSink = failureSink;
  }

  /**
   * The common case: consumes an EAGER frame if its receive is ready, and returns whether it did.
   */
  boolean tryConsume(PeerState source, long frame, long payloadAddress, int byteCount) {
    Operation operation =
        operations.find(
            MatchContext.computeKey(FrameCodec.context(frame), FrameCodec.sequence(frame)));
    Instruction step =
        operation == null ? null : findReceive(operation, source, FrameCodec.ordinal(frame));
    if (operation == null
        || step == null
        || !matches(operation, step, FrameCodec.fingerprint(frame), byteCount)
        || !operation.isReady(step)) {
      return false;
    }
    payloadReceiver.consumeEager(operation, step, source, payloadAddress, byteCount);
    return true;
  }

  void onMessage(InboundMessage message) {
    long key = MatchContext.computeKey(message.contextId, message.sequence);
    Operation operation = operations.find(key);
    if (operation != null) {
      attachOrReject(message, operation);
      return;
    }
    MatchContext context = contexts.find(message.contextId);
    if (context != null && context.widenSequence(message.sequence) < context.nextSequence) {
      reject(message, context, "");
    } else {
      message.next = unexpectedByKey.put(key, message);
    }
  }

  /** Matches the messages that preceded a call. Without an {@code operation}, it expects none. */
  public void matchUnexpectedMessages(
      MatchContext context, long sequence, @Nullable Operation operation) {
    if (unexpectedByKey.isEmpty()) {
      return;
    }
    InboundMessage message =
        unexpectedByKey.remove(MatchContext.computeKey(context.id, (int) sequence));
    while (message != null) {
      InboundMessage next = message.unlink();
      if (operation == null || operation.isComplete()) {
        reject(message, context, "");
      } else {
        attachOrReject(message, operation);
      }
      message = next;
    }
  }

  /** One unexpected message of each call that has any. */
  public List<InboundMessage> listUnexpectedMessages() {
    return new ArrayList<>(unexpectedByKey.values());
  }

  /** Discards the unexpected messages of calls that a failed group will never make. */
  public void discardUnmatchableMessages() {
    if (failures.hasGroupFailure()) {
      discardMessages(message -> {
        MatchContext context = contexts.find(message.contextId);
        return context == null
            ? failures.find(message.contextId) != null
            : !context.permitsSequence(context.widenSequence(message.sequence));
      });
    }
  }

  public void discardMessages(Predicate<InboundMessage> filter) {
    for (InboundMessage first : listUnexpectedMessages()) {
      if (filter.test(first)) {
        unexpectedByKey.remove(MatchContext.computeKey(first.contextId, first.sequence));
        for (InboundMessage message = first, next; message != null; message = next) {
          next = message.unlink();
          payloadReceiver.discard(message);
        }
      }
    }
  }

  private void attachOrReject(InboundMessage message, Operation operation) {
    Instruction step = findReceive(operation, message.source, message.ordinal);
    if (step != null && matches(operation, step, message.fingerprint, message.byteCount)) {
      payloadReceiver.attach(message, operation, step);
    } else if (operation.halted) {
      payloadReceiver.discard(message);
    } else {
      operation.halted = true;
      reject(message, operation.context, describeMismatch(message, operation, step));
    }
  }

  private static @Nullable Instruction findReceive(
      Operation operation, PeerState source, int ordinal) {
    return operation.schedule.findReceive(operation.context.group.rankOf(source.rank), ordinal);
  }

  private boolean matches(
      Operation operation, Instruction step, long taggedFingerprint, long byteCount) {
    long fingerprint = taggedFingerprint ^ operation.getReceiveTag(step);
    return (fingerprint == operation.fingerprint || differsOnlyInOrigin(fingerprint, operation))
        && !operation.isMatched(step.index())
        && !operation.halted
        && (byteCount == operation.getByteCount(step)
            || allocateOpenSlot(operation, step, byteCount));
  }

  private boolean differsOnlyInOrigin(long fingerprint, Operation operation) {
    return CallSignature.isSameCall(fingerprint, operation.fingerprint)
        && !CallOrigin.callersDiffer(fingerprint, operation.fingerprint)
        && contexts.hasCallbackSiteOf(fingerprint);
  }

  /** Returns whether the receive's slot was open, and now has {@code byteCount} bytes of memory. */
  private boolean allocateOpenSlot(Operation operation, Instruction step, long byteCount) {
    if (operation.openSlotAllocator == null
        || operation.getByteCount(step) != MemoryRegion.UNKNOWN_SIZE.bytes()) {
      return false;
    }
    try {
      operation.slots[step.target().slot()] = operation.openSlotAllocator.apply(byteCount);
      return true;
    } catch (RuntimeException | OutOfMemoryError e) {
      failureSink.onStepFailed(operation, e);
      return false;
    }
  }

  /** What is wrong with a message, where the two calls' descriptions would not show it. */
  private String describeMismatch(
      InboundMessage message, Operation operation, @Nullable Instruction step) {
    long expectedTag = step == null ? 0 : operation.getReceiveTag(step);
    long sentTag =
        operation.call.peerTags instanceof PeerTypes
            ? PeerTypes.extractTag(message.fingerprint ^ operation.fingerprint)
            : expectedTag;
    if (!CallSignature.isSameCall(message.fingerprint ^ sentTag, operation.fingerprint)) {
      return "";
    }
    int sourceRank = message.source.rank;
    if (sentTag != expectedTag && sentTag != 0 && expectedTag != 0) {
      return "Rank %d sent %s where rank %d expected %s."
          .formatted(
              sourceRank, PeerTypes.describeTag(sentTag), rank, PeerTypes.describeTag(expectedTag));
    }
    if (CallOrigin.callersDiffer(message.fingerprint, operation.fingerprint)) {
      return "One of them was made in a callback of a JDK future, which runs in no fixed order with"
          + " other calls. Derive the future from Tutti's, or with Futures.allOf or Futures.anyOf.";
    }
    if (!contexts.hasCallbackSiteOf(message.fingerprint)) {
      return "Rank %d made an earlier call in a callback that rank %d has not attached. %s"
          .formatted(sourceRank, rank, MatchContext.CALLBACK_RULE);
    }
    return "Rank %s sent %s bytes where rank %s expected %s."
        .formatted(
            sourceRank,
            message.byteCount,
            rank,
            step == null ? "no message" : operation.getByteCount(step));
  }

  private void reject(InboundMessage message, MatchContext context, String detail) {
    long sequence = context.widenSequence(message.sequence);
    if (context.permitsSequence(sequence)) {
      failureSink.onMismatch(context, sequence, message.source.rank, detail);
    }
    payloadReceiver.discard(message);
  }
}
