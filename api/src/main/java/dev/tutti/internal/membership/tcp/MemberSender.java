package dev.tutti.internal.membership.tcp;

import dev.tutti.aeron.control.KeepAlive;
import dev.tutti.aeron.crypto.JobKeys;
import dev.tutti.aeron.crypto.SealedChannel;
import dev.tutti.internal.membership.Member;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * A non-blocking connection that carries one member's frames to another. It needs no reply, so it
 * is established even if the peer is paused. Frames are encrypted only as the socket takes them, so
 * a broadcast keeps one copy.
 */
final class MemberSender {
  final SocketChannel socket;

  private final SelectionKey key;
  private final InetSocketAddress address;
  private final ByteBuffer header;
  private final SealedChannel sealedChannel;
  private final WritableByteChannel frameChannel;
  private final ByteBuffer emptyFrame = ByteBuffer.allocate(Integer.BYTES);
  private final Queue<ByteBuffer> frames = new ArrayDeque<>();

  /** {@code key} is that of an unconnected socket. A probe sends nothing, not even its header. */
  MemberSender(SelectionKey key, MemberDirectory directory, Member peer, boolean probe)
      throws IOException {
    this.key = key;
    socket = (SocketChannel) key.channel();
    socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
    KeepAlive.enable(socket);
    address = new InetSocketAddress(directory.addresses().get(peer.slot()), peer.port());
    var bytes = new ByteArrayOutputStream();
    directory.self().write(new DataOutputStream(bytes));
    bytes.write(JobKeys.generateRandomBytes(JobKeys.SALT_BYTES));
    header = ByteBuffer.wrap(bytes.toByteArray());
    sealedChannel = directory.sealChannel(socket, peer, header.array(), peer);
    frameChannel = directory.isOnLoopback(peer) ? socket : sealedChannel;
    if (probe) {
      header.limit(0);
      emptyFrame.limit(0);
    }
  }

  void enqueue(ByteBuffer frame) {
    frames.add(frame.duplicate());
  }

  boolean hasPendingOutput() {
    return emptyFrame.hasRemaining() || !frames.isEmpty() || sealedChannel.hasPendingOutput();
  }

  /**
   * Connects and writes as far as possible, and returns whether the socket is connected.
   *
   * @throws EOFException if the peer has closed the connection
   */
  boolean advance() throws IOException {
    if (!socket.isConnected()
        && !(socket.isConnectionPending() ? socket.finishConnect() : socket.connect(address))) {
      key.interestOps(SelectionKey.OP_CONNECT);
      return false;
    }
    if (socket.read(ByteBuffer.allocate(1)) < 0) {
      throw new EOFException();
    }
    if (write(header, socket) && write(emptyFrame, sealedChannel)) {
      while (!frames.isEmpty() && write(frames.element(), frameChannel)) {
        frames.remove();
      }
    }
    key.interestOps(SelectionKey.OP_READ | (hasPendingOutput() ? SelectionKey.OP_WRITE : 0));
    return true;
  }

  /** Returns whether the socket has taken all of {@code bytes}. */
  private boolean write(ByteBuffer bytes, WritableByteChannel channel) throws IOException {
    if (bytes.hasRemaining()) {
      channel.write(bytes);
    }
    return sealedChannel.flush() && !bytes.hasRemaining();
  }
}
