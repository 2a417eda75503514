package dev.tutti.engine.state;

import dev.tutti.engine.wire.SegmentCodec;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** What this rank has still to write to one peer's stream. */
public final class OutboundStream {
  /** The sends whose payloads are due, in the order of writing. */
  public final ArrayDeque<PendingSend> sends = new ArrayDeque<>();

  public final MemorySegment header = MemorySegment.ofArray(new byte[SegmentCodec.HEADER_BYTES]);

  /** Whether a connection is reserved, or has been requested. */
  public boolean writing;

  /** The unwritten bytes of the current segment's header. */
  public int remainingHeaderBytes;

  /** The unwritten end of the current segment's payload, or null between segments. */
  public @Nullable MemorySegment remainingPayload;

  /** Holds the current segment's payload, unless that is written from the send's own memory. */
  public byte @Nullable [] stagingBuffer;

  /** The send of the current segment; null if it has been dropped. */
  public @Nullable PendingSend currentSend;

  public boolean hasOutput() {
    return writing || !sends.isEmpty();
  }
}
