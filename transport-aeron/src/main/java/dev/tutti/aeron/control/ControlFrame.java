package dev.tutti.aeron.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The unit of transfer on a {@link ControlConnection}.
 *
 * @param rank a message's destination on the way to rank 0, and its source from there on; or the
 *     rank that was lost
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record ControlFrame(ControlFrameType type, int rank, byte[] body) {
  /** A message of 16 MiB, and its type byte. */
  static final int MAX_BODY_BYTES = (16 << 20) + 1;

  private static final int HEADER_BYTES = 1 + 2 * Integer.BYTES;

  private static final List<ControlFrameType> TYPES = List.of(ControlFrameType.values());

  public enum ControlFrameType {
    MESSAGE,
    RANK_LOST,
    /** Rank 0 is closing, and requests the last messages that it should relay. */
    HUB_CLOSING,
    /** On the way to rank 0: a message for all ranks that ends the job. */
    ABORT
  }

  public static ControlFrame createRankLost(int rank, String reason) {
    return new ControlFrame(ControlFrameType.RANK_LOST, rank, reason.getBytes(UTF_8));
  }

  public String getText() {
    return new String(body, UTF_8);
  }

  public ByteBuffer encode() {
    var out = ByteBuffer.allocate(HEADER_BYTES + body.length);
    return out.put((byte) TYPES.indexOf(type)).putInt(rank).putInt(body.length).put(body).flip();
  }

  /** Consumes one frame, or nothing if it is incomplete. */
  public static @Nullable ControlFrame decode(ByteBuffer in) throws ProtocolException {
    if (in.remaining() < HEADER_BYTES) {
      return null;
    }
    int type = in.mark().get();
    if (type < 0 || type >= TYPES.size()) {
      throw new ProtocolException("invalid control frame: type=" + type);
    }
    int rank = in.getInt();
    int length = in.getInt();
    if (length < 0 || length > MAX_BODY_BYTES) {
      throw new ProtocolException(
          "invalid control frame: length=" + length + ", maxLength=" + MAX_BODY_BYTES);
    }
    if (in.remaining() < length) {
      in.reset();
      return null;
    }
    byte[] body = new byte[length];
    in.get(body);
    return new ControlFrame(TYPES.get(type), rank, body);
  }
}
