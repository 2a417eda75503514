package dev.tutti.aeron.control;

import dev.tutti.aeron.crypto.SealedChannel;
import dev.tutti.shaded.agrona.CloseHelper;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A non-blocking connection between a rank and rank 0. Between hosts it is encrypted, and has a
 * second socket that stays idle, since TCP sends no keep-alive probes while data is unacknowledged.
 */
final class ControlConnection implements AutoCloseable {
  private final int peer;
  private final SocketChannel dataSocket;
  private final @Nullable SealedChannel sealed;
  private final ByteChannel stream;
  private final @Nullable SocketChannel keepAliveSocket;
  private final SelectionKey dataKey;
  private final Queue<ByteBuffer> sendQueue = new ArrayDeque<>();
  private ByteBuffer receiveBuffer = ByteBuffer.allocate(1024);
  private boolean outputShutdownRequested;
  private boolean endOfStream;

  ControlConnection(
      int peer,
      SocketChannel dataSocket,
      @Nullable SealedChannel sealed,
      @Nullable SocketChannel keepAliveSocket,
      Selector selector)
      throws IOException {
    this.peer = peer;
    this.dataSocket = dataSocket;
    this.sealed = sealed;
    this.stream = sealed == null ? dataSocket : sealed;
    this.keepAliveSocket = keepAliveSocket;
    dataSocket.setOption(StandardSocketOptions.TCP_NODELAY, true);
    dataKey = dataSocket.configureBlocking(false).register(selector, SelectionKey.OP_READ, this);
    if (keepAliveSocket != null) {
      KeepAlive.enable(keepAliveSocket);
      keepAliveSocket.configureBlocking(false).register(selector, SelectionKey.OP_READ, this);
    }
  }

  int getPeer() {
    return peer;
  }

  /** Whether more frames may arrive. */
  boolean isReceiving() {
    return isOpen() && !endOfStream;
  }

  private boolean isOpen() {
    return dataSocket.isOpen();
  }

  boolean hasQueuedOutput() {
    return isOpen() && !sendQueue.isEmpty();
  }

  void send(ByteBuffer encoded) {
    if (isOpen() && !outputShutdownRequested) {
      sendQueue.add(encoded.duplicate());
      flush();
    }
  }

  /** Half-closes the data socket once the queued frames are sent. */
  void shutdownOutput() {
    if (isOpen()) {
      outputShutdownRequested = true;
      flush();
    }
  }

  /** Handles a ready key, and adds the complete frames to {@code received}. */
  void processKey(SelectionKey key, Queue<ControlFrame> received) throws IOException {
    if (keepAliveSocket != null && key != dataKey) {
      // Only an error matters here. The data socket reports an orderly close, after the last frame.
      if (keepAliveSocket.read(ByteBuffer.allocate(1)) < 0) {
        key.cancel();
      }
      return;
    }
    readFrames(received);
    flush();
  }

  private void readFrames(Queue<ControlFrame> received) throws IOException {
    int byteCount;
    while ((byteCount = stream.read(receiveBuffer)) > 0) {
      receiveBuffer.flip();
      for (ControlFrame frame; (frame = ControlFrame.decode(receiveBuffer)) != null; ) {
        received.add(frame);
      }
      if (!receiveBuffer.compact().hasRemaining()) {
        receiveBuffer = ByteBuffer.allocate(2 * receiveBuffer.capacity()).put(receiveBuffer.flip());
      }
    }
    endOfStream = byteCount < 0;
  }

  private void flush() {
    try {
      for (ByteBuffer next; (next = sendQueue.peek()) != null; sendQueue.remove()) {
        stream.write(next);
        if (next.hasRemaining() || (sealed != null && sealed.hasPendingOutput())) {
          break;
        }
      }
      if (outputShutdownRequested && sendQueue.isEmpty()) {
        dataSocket.shutdownOutput();
      }
    } catch (IOException e) {
      // The read side reports the failure, after the frames that the peer had sent.
      sendQueue.clear();
    }
    dataKey.interestOps(
        (endOfStream ? 0 : SelectionKey.OP_READ)
            | (sendQueue.isEmpty() ? 0 : SelectionKey.OP_WRITE));
  }

  @Override
  public void close() {
    CloseHelper.quietCloseAll(dataSocket, keepAliveSocket);
  }
}
