package dev.tutti.engine.wire;

import static dev.tutti.shaded.agrona.UnsafeApi.getInt;
import static dev.tutti.shaded.agrona.UnsafeApi.getLong;
import static dev.tutti.shaded.agrona.UnsafeApi.putInt;
import static dev.tutti.shaded.agrona.UnsafeApi.putLong;

/**
 * The layout of frames, in native byte order.
 *
 * <pre>
 * offset       0            4        8           16          24     32         40     48    56
 * EAGER        type|ordinal sequence context     fingerprint payload (at 32 if over 8 bytes)
 * EAGER_FIRST  type|ordinal sequence context     fingerprint length transferId
 * RTS          type|ordinal sequence context     fingerprint length transferId handle lease gen.
 * FRAGMENT     type                  transferId                     payload
 * CTS, FIN     type                  transferId
 * CREDIT       type                  byteCount
 * </pre>
 *
 * <p>A point-to-point message has its tag as the sequence, and its content type as the fingerprint.
 * With the transport's own 32 bytes, a message of one number fills exactly one cache line, and
 * longer payloads start on one.
 */
public final class FrameCodec {
  /** A frame that was claimed, but could not be filled. */
  public static final int PADDING = 0;

  /** An eager message in one frame. */
  public static final int EAGER = 1;

  /** The header of an eager message whose fragments follow at once. */
  public static final int EAGER_FIRST = 2;

  /**
   * Request to send: the receiver answers with a CTS, or reads the payload itself and sends a FIN.
   */
  public static final int RTS = 3;

  public static final int FRAGMENT = 4;
  public static final int CTS = 5;
  public static final int FIN = 6;
  public static final int CREDIT = 7;

  private static final int LENGTH_OFFSET = 24;
  private static final int TRANSFER_ID_OFFSET = 32;
  private static final int HANDLE_OFFSET = 40;
  private static final int LEASE_OFFSET = 48;
  private static final int GENERATION_OFFSET = 56;
  public static final int TRANSFER_HEADER_BYTES = 64;
  public static final int REPLY_BYTES = 16;
  public static final int SHORT_HEADER_BYTES = 24;
  public static final int HEADER_BYTES = 32;

  private static final int TYPE_MASK = 7;
  private static final int POINT_TO_POINT_FLAG = 8;
  private static final int ORDINAL_SHIFT = 4;
  private static final int SEQUENCE_OFFSET = 4;
  private static final int CONTEXT_OFFSET = 8;
  private static final int VALUE_OFFSET = 8;
  private static final int FINGERPRINT_OFFSET = 16;

  private FrameCodec() {}

  /** {@code ordinal} numbers the messages of one call between two ranks. */
  public static void putCollectiveHeader(
      long frame, int type, long contextId, int sequence, int ordinal, long fingerprint) {
    putHeader(frame, type | ordinal << ORDINAL_SHIFT, contextId, sequence, fingerprint);
  }

  public static void putPointToPointHeader(
      long frame, int type, long contextId, int tag, long contentType) {
    putHeader(frame, type | POINT_TO_POINT_FLAG, contextId, tag, contentType);
  }

  private static void putHeader(
      long frame, int firstWord, long contextId, int sequence, long fingerprint) {
    putInt(frame, firstWord);
    putInt(frame + SEQUENCE_OFFSET, sequence);
    putLong(frame + CONTEXT_OFFSET, contextId);
    putLong(frame + FINGERPRINT_OFFSET, fingerprint);
  }

  /** The fields that follow the header of an EAGER_FIRST or RTS frame. */
  public static void putTransfer(long frame, long length, long transferId, long handle) {
    putLong(frame + LENGTH_OFFSET, length);
    putLong(frame + TRANSFER_ID_OFFSET, transferId);
    putLong(frame + HANDLE_OFFSET, handle);
  }

  public static void putLease(long frame, long leaseHandle, long generation) {
    putLong(frame + LEASE_OFFSET, leaseHandle);
    putLong(frame + GENERATION_OFFSET, generation);
  }

  public static void putValue(long frame, int type, long value) {
    putInt(frame, type);
    putLong(frame + VALUE_OFFSET, value);
  }

  /** The offset of the payload in an EAGER frame. */
  public static int getHeaderBytesForPayload(long payloadBytes) {
    return payloadBytes <= Long.BYTES ? SHORT_HEADER_BYTES : HEADER_BYTES;
  }

  /** The largest payload of a frame: whole cache lines, and so whole built-in elements. */
  public static int computeFragmentBytes(int frameBytes) {
    return (frameBytes - HEADER_BYTES) & -64;
  }

  public static int getHeaderBytesOfFrame(int frameBytes) {
    return frameBytes <= HEADER_BYTES ? SHORT_HEADER_BYTES : HEADER_BYTES;
  }

  public static int type(long frame) {
    return getInt(frame) & TYPE_MASK;
  }

  public static boolean isPointToPoint(long frame) {
    return (getInt(frame) & POINT_TO_POINT_FLAG) != 0;
  }

  public static int ordinal(long frame) {
    return getInt(frame) >>> ORDINAL_SHIFT;
  }

  public static int sequence(long frame) {
    return getInt(frame + SEQUENCE_OFFSET);
  }

  public static long context(long frame) {
    return getLong(frame + CONTEXT_OFFSET);
  }

  public static long fingerprint(long frame) {
    return getLong(frame + FINGERPRINT_OFFSET);
  }

  public static long length(long frame) {
    return getLong(frame + LENGTH_OFFSET);
  }

  public static long transferId(long frame) {
    return getLong(frame + TRANSFER_ID_OFFSET);
  }

  public static long handle(long frame) {
    return getLong(frame + HANDLE_OFFSET);
  }

  public static long lease(long frame) {
    return getLong(frame + LEASE_OFFSET);
  }

  public static long generation(long frame) {
    return getLong(frame + GENERATION_OFFSET);
  }

  public static long value(long frame) {
    return getLong(frame + VALUE_OFFSET);
  }
}
