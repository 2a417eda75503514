package dev.tutti.engine.protocol;

import dev.tutti.engine.state.InboundMessage;
import dev.tutti.engine.state.PeerState;
import dev.tutti.engine.wire.EngineLimits;
import dev.tutti.engine.wire.FrameCodec;
import dev.tutti.memory.MemoryRegion;

/** Validates each frame, and dispatches it by its type. */
public final class FrameReceiver {
  private final SequenceMatcher sequenceMatcher;
  private final TagMatcher tagMatcher;
  private final PayloadReceiver payloadReceiver;
  private final MessageSender sender;
  private final FailureSink failureSink;
  private final long eagerBytes;

  public FrameReceiver(
      SequenceMatcher sequenceMatcher,
      TagMatcher tagMatcher,
      PayloadReceiver payloadReceiver,
      MessageSender sender,
      FailureSink failureSink,
      EngineLimits limits) {
    this.sequenceMatcher = sequenceMatcher;
    this.tagMatcher = tagMatcher;
    this.payloadReceiver = payloadReceiver;
    this.sender = sender;
    this.failureSink = failureSink;
    eagerBytes = limits.eagerBytes();
  }

  public void onFrame(PeerState source, long frame, int frameBytes) {
    source.framesReceived++;
    if (frameBytes >= FrameCodec.SHORT_HEADER_BYTES && FrameCodec.type(frame) == FrameCodec.EAGER) {
      onEagerFrame(source, frame, frameBytes);
    } else if (frameBytes < FrameCodec.REPLY_BYTES || !onOtherFrame(source, frame, frameBytes)) {
      String type = frameBytes < Integer.BYTES ? "none" : String.valueOf(FrameCodec.type(frame));
      failureSink.failJob(
          source.rank,
          "Rank %d sent a malformed frame: type=%s, length=%d"
              .formatted(source.rank, type, frameBytes),
          null);
    }
  }

  private void onEagerFrame(PeerState source, long frame, int frameBytes) {
    int headerBytes = FrameCodec.getHeaderBytesOfFrame(frameBytes);
    long payloadAddress = frame + headerBytes;
    int byteCount = frameBytes - headerBytes;
    boolean consumed =
        FrameCodec.isPointToPoint(frame)
            ? tagMatcher.tryConsume(source, frame, payloadAddress, byteCount)
            : sequenceMatcher.tryConsume(source, frame, payloadAddress, byteCount);
    if (!consumed) {
      InboundMessage message = payloadReceiver.openMessage(source, frame, byteCount);
      payloadReceiver.bufferPayload(message, MemoryRegion.NATIVE, payloadAddress, byteCount);
      matchMessage(message, frame);
    }
  }

  /** Returns whether the frame is well formed. */
  private boolean onOtherFrame(PeerState source, long frame, int frameBytes) {
    int type = FrameCodec.type(frame);
    switch (type) {
      case FrameCodec.EAGER_FIRST, FrameCodec.RTS -> {
        long byteCount =
            frameBytes < FrameCodec.TRANSFER_HEADER_BYTES ? -1 : FrameCodec.length(frame);
        if (byteCount < 0
            || FrameCodec.transferId(frame) < 0
            || (type == FrameCodec.EAGER_FIRST && byteCount > eagerBytes)) {
          return false;
        }
        source.lastReceivedTransferId = FrameCodec.transferId(frame);
        matchMessage(payloadReceiver.openMessage(source, frame, byteCount), frame);
      }
      case FrameCodec.FRAGMENT -> {
        InboundMessage message = source.partialMessages.get(FrameCodec.value(frame));
        int byteCount = frameBytes - FrameCodec.HEADER_BYTES;
        if (message != null) {
          if (byteCount <= 0
              || source.usesStream(message.byteCount)
              || byteCount > message.byteCount - message.receivedBytes) {
            return false;
          }
          payloadReceiver.onFragment(message, frame + FrameCodec.HEADER_BYTES, byteCount);
        }
      }
      case FrameCodec.CTS -> sender.onCts(source, FrameCodec.value(frame));
      case FrameCodec.FIN -> sender.onFin(source, FrameCodec.value(frame));
      case FrameCodec.CREDIT -> source.credit += FrameCodec.value(frame);
      default -> {
        return type == FrameCodec.PADDING;
      }
    }
    return true;
  }

  private void matchMessage(InboundMessage message, long frame) {
    if (FrameCodec.isPointToPoint(frame)) {
      tagMatcher.onMessage(message);
    } else {
      sequenceMatcher.onMessage(message);
    }
  }
}
