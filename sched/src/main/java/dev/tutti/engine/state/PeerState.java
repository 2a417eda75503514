package dev.tutti.engine.state;

import dev.tutti.engine.wire.FrameCodec;
import dev.tutti.shaded.agrona.collections.IntArrayQueue;
import dev.tutti.shaded.agrona.collections.Long2ObjectHashMap;
import dev.tutti.shaded.agrona.collections.LongArrayQueue;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The traffic with one other rank of the job, in both directions. */
public final class PeerState {
  /** What holding an unexpected message costs besides its payload. */
  private static final int MESSAGE_OVERHEAD_BYTES = 256;

  public final int rank;

  /** The largest payload of an ordinary frame. */
  public final int fragmentBytes;

  /** The size from which a payload takes the stream instead of frames. */
  private final long minStreamBytes;

  /** How many more bytes this rank may send eagerly. */
  public long credit;

  /** Credit that this rank has freed but not yet returned. */
  public long unreturnedCredit;

  /** How many polls have waited for credit since the last EAGER frame. */
  public long creditWaitCount;

  public long framesSent;
  public long framesReceived;
  public long nextTransferId;
  public long lastReceivedTransferId = -1;
  public boolean backlogged;

  /** The values of the replies that wait to be sent. */
  public final LongArrayQueue replyValues = new LongArrayQueue(8, Long.MIN_VALUE);

  /** The frame type of each of those. */
  public final IntArrayQueue replyTypes = new IntArrayQueue();

  public final ArrayDeque<PendingSend> queuedSends = new ArrayDeque<>();
  public final Long2ObjectHashMap<PendingSend> sendsAwaitingCts = new Long2ObjectHashMap<>();
  public final ArrayDeque<PendingSend> fragmentedSends = new ArrayDeque<>();

  /** The messages whose fragments or segments are due, by transfer id. */
  public final Long2ObjectHashMap<InboundMessage> partialMessages = new Long2ObjectHashMap<>();

  /** Null until a payload takes the stream to the peer. */
  public @Nullable OutboundStream outboundStream;

  private @Nullable InboundStream inboundStream;

  public PeerState(int rank, int maxFrameBytes, long minStreamBytes, long credit) {
    this.rank = rank;
    this.fragmentBytes = FrameCodec.computeFragmentBytes(maxFrameBytes);
    this.minStreamBytes = minStreamBytes;
    this.credit = credit;
  }

  /** Whether a payload that does not fit one EAGER frame takes the stream, in either direction. */
  public boolean usesStream(long byteCount) {
    return byteCount >= minStreamBytes;
  }

  public InboundStream getInboundStream() {
    if (inboundStream == null) {
      inboundStream = new InboundStream();
    }
    return inboundStream;
  }

  public static long computeCreditCost(long byteCount) {
    return byteCount + MESSAGE_OVERHEAD_BYTES;
  }

  public boolean hasFramesToSend() {
    return !replyValues.isEmpty()
        || !queuedSends.isEmpty()
        || !fragmentedSends.isEmpty()
        || (outboundStream != null && outboundStream.hasOutput());
  }
}
