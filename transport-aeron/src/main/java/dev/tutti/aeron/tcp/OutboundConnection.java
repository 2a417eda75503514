package dev.tutti.aeron.tcp;

import dev.tutti.aeron.crypto.JobKeys;
import dev.tutti.aeron.crypto.KeyPurpose;
import dev.tutti.aeron.crypto.Sealer;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The writing end of a connection. Only the token of its {@link StreamHello} comes back on it, and
 * then at most one byte, by which the peer asks it to close.
 */
final class OutboundConnection implements AutoCloseable {
  enum ConnectionState {
    /** No payload has been written, so the connection may fail and be replaced. */
    OPENING,
    OPEN,
    /** Its output is shut down, and the peer closes it after reading the last byte. */
    CLOSING,
    CLOSED
  }

  final TcpSocket socket;

  private final byte[] token = JobKeys.generateRandomBytes(StreamHello.TOKEN_BYTES);
  private final byte[] reply = new byte[StreamHello.TOKEN_BYTES + 1];
  private final @Nullable Sealer recordSealer;
  private MemorySegment unsentHello;
  private int replyBytes;
  private @Nullable RecordWriter recordWriter;
  private ConnectionState state = ConnectionState.OPENING;

  OutboundConnection(
      TcpSocket socket, JobKeys keys, int rank, int peer, long connectionIndex, long streamOffset) {
    this.socket = socket;
    byte[] salt = JobKeys.generateRandomBytes(JobKeys.SALT_BYTES);
    Sealer sealer = keys.createSealer(peer, KeyPurpose.STREAM, salt);
    unsentHello =
        MemorySegment.ofArray(
            StreamHello.encode(rank, salt, sealer, connectionIndex, streamOffset, token));
    recordSealer = keys.isEncrypting() ? sealer : null;
  }

  ConnectionState getState() {
    return state;
  }

  boolean isCloseRequested() {
    return replyBytes > StreamHello.TOKEN_BYTES;
  }

  /** Sends the hello, and reads what the peer has sent back. */
  void advance() throws IOException {
    if (unsentHello.byteSize() > 0) {
      unsentHello = unsentHello.asSlice(socket.send(unsentHello, false));
    } else if (socket.readable) {
      try {
        readReply();
      } catch (EOFException e) {
        if (state != ConnectionState.CLOSING) {
          throw e;
        }
        close();
      }
    }
  }

  private void readReply() throws IOException {
    if (isCloseRequested()) {
      if (socket.hasInput()) {
        throw new IOException("Unexpected bytes arrived from the receiving end");
      }
      return;
    }
    replyBytes += socket.receive(MemorySegment.ofArray(reply).asSlice(replyBytes));
    if (state == ConnectionState.OPENING && replyBytes >= token.length) {
      if (!Arrays.equals(token, 0, token.length, reply, 0, token.length)) {
        throw new IOException("The listener does not belong to this job");
      }
      recordWriter = recordSealer == null ? null : new RecordWriter(socket, recordSealer);
      state = ConnectionState.OPEN;
    }
  }

  int write(MemorySegment source, boolean more) throws IOException {
    return recordWriter == null ? socket.send(source, more) : recordWriter.write(source, more);
  }

  /** Closing the socket instead would reset it, and lose queued bytes, if a request is unread. */
  void beginClosing() throws IOException {
    state = ConnectionState.CLOSING;
    recordWriter = null;
    socket.shutDownOutput();
  }

  @Override
  public void close() {
    state = ConnectionState.CLOSED;
    socket.close();
  }
}
