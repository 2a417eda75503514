package dev.tutti.engine.state;

import dev.tutti.engine.wire.SegmentCodec;
import java.lang.foreign.MemorySegment;

/** How far this rank has read one peer's stream. */
public final class InboundStream {
  public final MemorySegment header = MemorySegment.ofArray(new byte[SegmentCodec.HEADER_BYTES]);

  /** How many of the peer's partial messages take the stream. */
  public int expectedMessageCount;

  /** Whether each poll reads the stream. */
  public boolean polled;

  /** Whether it has carried a malformed segment, after which it is never read. */
  public boolean corrupt;

  public int receivedHeaderBytes;

  /** The unread bytes of the current segment's payload; 0 until its header has been accepted. */
  public long remainingPayloadBytes;

  /** The transfer id of the current or last segment. */
  public long transferId = -1;

  /** Holds the start of an element whose end has not arrived, and so cannot be reduced yet. */
  public byte[] partialElement = {};

  public int partialElementBytes;
}
