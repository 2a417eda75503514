package dev.tutti.engine.state;

import dev.tutti.engine.wire.FrameCodec;
import dev.tutti.schedule.Instruction;
import dev.tutti.transport.SharedMemory;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An incoming message that could not be consumed when its first frame arrived. Pooled. */
@SuppressWarnings("NullAway.Init") // Read from a frame each time that it leaves the pool.
public final class InboundMessage {
  public PeerState source;
  public long contextId;
  public int sequence;
  public int ordinal;
  public long fingerprint;
  public long byteCount;
  public long transferId;
  public long handle;
  public long lease;
  public long generation;

  /** Whether its RTS is unanswered, so that the payload is still with the sender. */
  public boolean awaitsCts;

  public boolean holdsCredit;
  public boolean deferred;
  public int deferredPollCount;

  /**
   * Holds the bytes from {@link #appliedBytes} up to {@link #receivedBytes}, at their own offsets.
   */
  public long bufferAddress;

  public long receivedBytes;
  public long appliedBytes;
  public boolean started;

  public @Nullable Operation operation;
  public int stepIndex;

  /** The next unexpected message of the same call. */
  public @Nullable InboundMessage next;

  /** The receive that it has matched. */
  public Instruction step() {
    return Objects.requireNonNull(operation).schedule.getInstruction(stepIndex);
  }

  /** Removes it from its list of unexpected messages, and returns the next. */
  public @Nullable InboundMessage unlink() {
    InboundMessage successor = next;
    next = null;
    return successor;
  }

  /** Reads the header of an EAGER, EAGER_FIRST or RTS frame. */
  public void readHeader(PeerState peer, long frame, long length) {
    int type = FrameCodec.type(frame);
    reset(
        peer,
        FrameCodec.context(frame),
        FrameCodec.sequence(frame),
        FrameCodec.fingerprint(frame),
        length);
    ordinal = FrameCodec.ordinal(frame);
    awaitsCts = type == FrameCodec.RTS;
    holdsCredit = !awaitsCts;
    if (type != FrameCodec.EAGER) {
      transferId = FrameCodec.transferId(frame);
      handle = FrameCodec.handle(frame);
      lease = FrameCodec.lease(frame);
      generation = FrameCodec.generation(frame);
    }
  }

  public void reset(
      PeerState peer, long contextId, int sequenceOrTag, long callFingerprint, long length) {
    if (source != peer) {
      source = peer;
    }
    this.contextId = contextId;
    sequence = sequenceOrTag;
    fingerprint = callFingerprint;
    byteCount = length;
    transferId = -1;
    handle = SharedMemory.PRIVATE;
    awaitsCts = false;
    holdsCredit = false;
    started = false;
    deferredPollCount = 0;
    receivedBytes = 0;
    appliedBytes = 0;
  }
}
