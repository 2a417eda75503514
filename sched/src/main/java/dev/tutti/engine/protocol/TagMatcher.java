package dev.tutti.engine.protocol;

import dev.tutti.engine.call.Failure;
import dev.tutti.engine.state.InboundMessage;
import dev.tutti.engine.state.PeerState;
import dev.tutti.engine.state.PointToPointEnvelope;
import dev.tutti.engine.state.PointToPointOperation;
import dev.tutti.engine.wire.FrameCodec;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.shaded.agrona.collections.Long2ObjectHashMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Matches point-to-point messages to receives by source and tag. Once matched, such a message is
 * received like any other.
 */
public final class TagMatcher {
  private final PeerState localPeer;
  private final OperationRegistry operations;
  private final FailureRegistry failures;
  private final PayloadReceiver payloadReceiver;
  private final FailureSink failureSink;
  private final Long2ObjectHashMap<MatchQueues> queuesByGroupId = new Long2ObjectHashMap<>();

  public TagMatcher(
      PeerState localPeer,
      OperationRegistry operations,
      FailureRegistry failures,
      PayloadReceiver payloadReceiver,
      FailureSink failureSink) {
    this.localPeer = localPeer;
    this.operations = operations;
    this.failures = failures;
    this.payloadReceiver = payloadReceiver;
    this.failureSink = failureSink;
  }

  /** Matches a receive or probe with an unexpected message, or else adds it to the posted queue. */
  public void postReceive(PointToPointOperation receive) {
    MatchQueues queues = getQueues(receive.context.group.id);
    PointToPointEnvelope envelope = receive.envelope();
    InboundMessage message =
        queues.findMessage(receive.getSourceJobRank(), envelope.tag, envelope.isReceive());
    if (message == null) {
      queues.addReceive(receive);
    } else {
      deliver(message, receive);
    }
  }

  /** Buffers a send to this rank itself, and finishes it. */
  public void sendToSelf(PointToPointOperation send) {
    MemoryRegion payload = send.slots[0];
    InboundMessage message = payloadReceiver.acquireMessage();
    message.reset(
        localPeer, send.context.id, send.envelope().tag, send.fingerprint, payload.bytes());
    try {
      payloadReceiver.bufferPayload(message, payload, 0, payload.bytes());
    } catch (RuntimeException | OutOfMemoryError e) {
      payloadReceiver.discard(message);
      failureSink.onStepFailed(send, e);
      return;
    }
    operations.finish(send);
    onMessage(message);
  }

  /**
   * The common case: consumes an EAGER frame if a receive is posted, and returns whether it did.
   */
  boolean tryConsume(PeerState source, long frame, long payloadAddress, int byteCount) {
    MatchQueues queues = queuesByGroupId.get(FrameCodec.context(frame));
    int tag = FrameCodec.sequence(frame);
    PointToPointOperation receive =
        queues == null ? null : queues.pollReceive(source.rank, tag, false);
    if (receive == null) {
      return false;
    }
    receive.recordMatch(source.rank, tag, FrameCodec.fingerprint(frame), byteCount);
    if (bindBuffer(receive)) {
      payloadReceiver.consumeEager(
          receive, receive.schedule.getInstruction(0), source, payloadAddress, byteCount);
    } else {
      payloadReceiver.discardEager(source, byteCount);
    }
    return true;
  }

  void onMessage(InboundMessage message) {
    // By id, since a group can fail before this rank has created it.
    if (failures.find(message.contextId) != null) {
      payloadReceiver.discard(message);
      return;
    }
    MatchQueues queues = getQueues(message.contextId);
    for (PointToPointOperation posted;
        (posted = queues.pollReceive(message.source.rank, message.sequence, true)) != null; ) {
      if (deliver(message, posted)) {
        return;
      }
    }
    queues.addMessage(message);
  }

  /** Removes an unmatched receive or probe from the posted queue. */
  void withdrawReceive(PointToPointOperation receive) {
    getQueues(receive.context.group.id).removeReceive(receive);
  }

  /** Discards the unexpected messages of a group that has failed. */
  public void discardMessages(long groupId) {
    MatchQueues queues = queuesByGroupId.remove(groupId);
    if (queues != null) {
      queues.unexpectedMessages().forEach(payloadReceiver::discard);
    }
  }

  public void discardAllMessages() {
    listUnexpectedMessages().forEach(payloadReceiver::discard);
    queuesByGroupId.clear();
  }

  public List<InboundMessage> listUnexpectedMessages() {
    List<InboundMessage> messages = new ArrayList<>();
    queuesByGroupId.values().forEach(queues -> messages.addAll(queues.unexpectedMessages()));
    return messages;
  }

  public void removeEmptyQueues() {
    queuesByGroupId.values().removeIf(MatchQueues::isEmpty);
  }

  private MatchQueues getQueues(long groupId) {
    return queuesByGroupId.computeIfAbsent(groupId, (long _) -> new MatchQueues());
  }

  /** Returns whether the operation consumed the message, which a probe does not. */
  private boolean deliver(InboundMessage message, PointToPointOperation receive) {
    receive.recordMatch(
        message.source.rank, message.sequence, message.fingerprint, message.byteCount);
    if (!receive.envelope().isReceive()) {
      operations.finish(receive);
      return false;
    }
    if (bindBuffer(receive)) {
      payloadReceiver.attach(message, receive, receive.schedule.getInstruction(0));
    } else {
      payloadReceiver.discard(message);
    }
    return true;
  }

  /** Returns whether the receive accepts its match, and now has memory for it. */
  private boolean bindBuffer(PointToPointOperation receive) {
    PointToPointEnvelope envelope = receive.envelope();
    try {
      receive.slots[0] = Objects.requireNonNull(envelope.bufferProvider).provideBuffer(envelope);
      if (receive.hasClosedMemory()) {
        throw new IllegalStateException("The arena is closed");
      }
      return true;
    } catch (PointToPointEnvelope.MismatchException e) {
      List<Integer> ranks = List.of(receive.getSourceJobRank(), localPeer.rank);
      String message =
          "Rank %d failed on %s\n  %s".formatted(localPeer.rank, receive, e.getMessage());
      receive.halted = true;
      failureSink.failGroup(
          receive.context.group, new Failure(Failure.FailureKind.MISMATCH, ranks, message, e));
      return false;
    } catch (RuntimeException | OutOfMemoryError e) {
      failureSink.onStepFailed(receive, e);
      return false;
    }
  }
}
