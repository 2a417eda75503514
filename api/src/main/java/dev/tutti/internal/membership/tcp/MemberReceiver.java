package dev.tutti.internal.membership.tcp;

import dev.tutti.aeron.crypto.JobKeys;
import dev.tutti.internal.membership.Member;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * The receiving end of a {@link MemberSender}. Nothing is ever written to it, so TCP keeps sending
 * keep-alive probes, and the sender's termination arrives as an orderly end of stream.
 */
final class MemberReceiver {
  static final int HEADER_BYTES = Member.ENCODED_BYTES + JobKeys.SALT_BYTES;

  /** Exceeds a decision with the longest vote from each of 4,096 members. */
  private static final int MAX_PAYLOAD_BYTES = 16 << 20;

  final SocketChannel socket;

  private final MemberDirectory directory;
  private final ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
  private final ByteBuffer length = ByteBuffer.allocate(Integer.BYTES);
  private ReadableByteChannel source;
  private @Nullable Member sender;
  private @Nullable ByteBuffer payload;

  MemberReceiver(SocketChannel socket, MemberDirectory directory) {
    this.socket = socket;
    this.directory = directory;
    this.source = socket;
  }

  /** Returns the sender once it has proved its identity, by an empty first frame; else null. */
  @Nullable Member authenticate() throws IOException {
    if (sender == null && fill(header)) {
      Member claimed = Member.read(new DataInputStream(new ByteArrayInputStream(header.array())));
      if (claimed.slot() >= directory.addresses().size()
          || claimed.slot() == directory.self().slot()) {
        throw new ProtocolException("Invalid membership header: slot=" + claimed.slot());
      }
      source = directory.sealChannel(socket, claimed, header.array(), directory.self());
      sender = claimed;
    }
    if (sender == null || readPayload() == null) {
      return null;
    }
    source = directory.isOnLoopback(sender) ? socket : source;
    return sender;
  }

  /**
   * Returns the next frame's payload, or null if it is incomplete.
   *
   * @throws EOFException if the sender has closed the connection
   */
  byte @Nullable [] readPayload() throws IOException {
    if (payload == null && fill(length)) {
      int byteCount = length.flip().getInt(0);
      if (byteCount < 0 || byteCount > MAX_PAYLOAD_BYTES) {
        throw new ProtocolException(
            "Invalid membership frame: length=" + byteCount + ", maxLength=" + MAX_PAYLOAD_BYTES);
      }
      payload = ByteBuffer.allocate(byteCount);
    }
    if (payload == null || !fill(payload)) {
      return null;
    }
    byte[] complete = payload.array();
    payload = null;
    return complete;
  }

  private boolean fill(ByteBuffer buffer) throws IOException {
    while (buffer.hasRemaining()) {
      int byteCount = source.read(buffer);
      if (byteCount < 0) {
        throw new EOFException();
      } else if (byteCount == 0) {
        return false;
      }
    }
    return true;
  }
}
