package dev.tutti.engine.wire;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/**
 * The layout of a stream, which is a sequence of segments, in native byte order.
 *
 * <pre>
 * offset 0          8         16
 *        transferId byteCount payload
 * </pre>
 *
 * <p>A segment holds the next bytes of the message that an EAGER_FIRST or RTS frame has announced.
 * The segments of one message are consecutive; they stop early if its sender fails.
 */
public final class SegmentCodec {
  public static final int HEADER_BYTES = 16;

  /** A sender that fails copies the rest of its current segment, so this bounds that copy. */
  public static final int MAX_PAYLOAD_BYTES = 1 << 20;

  private static final int BYTE_COUNT_OFFSET = 8;

  private SegmentCodec() {}

  public static void putHeader(MemorySegment header, long transferId, long byteCount) {
    header.set(JAVA_LONG_UNALIGNED, 0, transferId);
    header.set(JAVA_LONG_UNALIGNED, BYTE_COUNT_OFFSET, byteCount);
  }

  public static long transferId(MemorySegment header) {
    return header.get(JAVA_LONG_UNALIGNED, 0);
  }

  public static long byteCount(MemorySegment header) {
    return header.get(JAVA_LONG_UNALIGNED, BYTE_COUNT_OFFSET);
  }
}
