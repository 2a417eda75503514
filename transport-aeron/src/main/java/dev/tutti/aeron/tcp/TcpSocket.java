package dev.tutti.aeron.tcp;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tutti.aeron.common.NativeSockets;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A nonblocking TCP socket, which listens or is connected. */
final class TcpSocket implements AutoCloseable {
  /** Safepoints wait for a call, and the other direction must keep up meanwhile. */
  private static final int MAX_BYTES_PER_CALL = 1 << 20;

  private static final int BACKLOG = 4096;
  private static final int TOO_MANY_FILES = -24;
  private static final int TOO_MANY_FILES_IN_SYSTEM = -23;

  private static final int IPPROTO_TCP = 6;
  private static final int TCP_NODELAY = 1;
  private static final int TCP_INFO = 11;
  private static final int TCP_CONGESTION = 13;
  private static final int MAX_CONGESTION_NAME_BYTES = 16;
  private static final int TCP_RTO_MAX_MS = 44;
  private static final int MAX_RETRANSMISSION_TIMEOUT_MS = 1000;

  // Fields of struct tcp_info.
  private static final int UNACKED_OFFSET = 24;
  private static final int BYTES_ACKED_OFFSET = 120;
  private static final int NOTSENT_BYTES_OFFSET = 144;
  private static final int TCP_INFO_WORDS = 19;

  private final NativeSockets sockets;
  private int descriptor;

  /** Set by a {@link SocketPoller}: whether a read or an accept would not have blocked. */
  boolean readable;

  private TcpSocket(NativeSockets sockets, int descriptor) {
    this.sockets = sockets;
    this.descriptor = descriptor;
  }

  /** Listens on a port that the operating system assigns. */
  static TcpSocket listen(NativeSockets sockets, InetAddress address) throws IOException {
    TcpSocket socket = open(sockets, address);
    socket.closeOnError(sockets.bind(socket.descriptor, new InetSocketAddress(address, 0)));
    // Accepted sockets inherit it.
    socket.closeOnError(sockets.setOption(socket.descriptor, IPPROTO_TCP, TCP_NODELAY, 1));
    socket.closeOnError(sockets.listen(socket.descriptor, BACKLOG));
    return socket;
  }

  /** Starts to connect. Until that has finished, {@link #send} writes nothing. */
  static TcpSocket connect(NativeSockets sockets, InetSocketAddress address) throws IOException {
    TcpSocket socket = open(sockets, address.getAddress());
    socket.closeOnError(sockets.setOption(socket.descriptor, IPPROTO_TCP, TCP_NODELAY, 1));
    // From Linux 6.15. It keeps the back-off from outlasting a short outage.
    var _ =
        sockets.setOption(
            socket.descriptor, IPPROTO_TCP, TCP_RTO_MAX_MS, MAX_RETRANSMISSION_TIMEOUT_MS);
    socket.avoidPacing();
    int result = sockets.connect(socket.descriptor, address);
    socket.closeOnError(result == NativeSockets.IN_PROGRESS ? 0 : result);
    return socket;
  }

  private static TcpSocket open(NativeSockets sockets, InetAddress address) throws IOException {
    int descriptor = sockets.open(address, NativeSockets.SOCK_STREAM);
    if (descriptor < 0) {
      throw new IOException(sockets.describeError(descriptor));
    }
    return new TcpSocket(sockets, descriptor);
  }

  /**
   * BBR paces each burst at the rate of earlier ones, which delays a collective by a quarter. Any
   * other choice of the administrator stands. Reno is the algorithm that every user may select.
   */
  private void avoidPacing() {
    var name = MemorySegment.ofArray(new byte[MAX_CONGESTION_NAME_BYTES + 1]);
    var _ = sockets.getOption(descriptor, IPPROTO_TCP, TCP_CONGESTION, name);
    if (name.getString(0).startsWith("bbr") && !setCongestionControl("cubic")) {
      var _ = setCongestionControl("reno");
    }
  }

  private boolean setCongestionControl(String name) {
    var value = MemorySegment.ofArray(name.getBytes(US_ASCII));
    return sockets.setOption(descriptor, IPPROTO_TCP, TCP_CONGESTION, value) == 0;
  }

  int getDescriptor() {
    return descriptor;
  }

  int getLocalPort() throws IOException {
    return check(sockets.getLocalPort(descriptor));
  }

  /** Returns null if no connection waits, or if the next one has failed meanwhile. */
  @Nullable TcpSocket accept() throws IOException {
    int result = sockets.accept(descriptor);
    if (result == TOO_MANY_FILES || result == TOO_MANY_FILES_IN_SYSTEM) {
      throw new IOException(sockets.describeError(result));
    }
    return result < 0 ? null : new TcpSocket(sockets, result);
  }

  /** Returns the number of bytes written, which is 0 under back pressure. */
  int send(MemorySegment source, boolean more) throws IOException {
    return check(sockets.send(descriptor, limit(source), more ? NativeSockets.MSG_MORE : 0));
  }

  /**
   * Returns the number of bytes read, which is 0 if none has arrived.
   *
   * @throws EOFException at the end of the stream
   */
  int receive(MemorySegment target) throws IOException {
    return checkReceived(sockets.receive(descriptor, limit(target), 0));
  }

  /** Like {@link #receive} of one byte, which stays in the socket. */
  boolean hasInput() throws IOException {
    var target = MemorySegment.ofArray(new byte[1]);
    return checkReceived(sockets.receive(descriptor, target, NativeSockets.MSG_PEEK)) > 0;
  }

  void shutDownOutput() throws IOException {
    var _ = check(sockets.shutDownOutput(descriptor));
  }

  /** For a listening socket: how many connections wait to be accepted. */
  int countQueuedConnections() {
    return readInfo().get(JAVA_INT, UNACKED_OFFSET);
  }

  boolean hasUnacknowledgedBytes() {
    MemorySegment info = readInfo();
    return info.get(JAVA_INT, UNACKED_OFFSET) != 0 || info.get(JAVA_INT, NOTSENT_BYTES_OFFSET) != 0;
  }

  long countAcknowledgedBytes() {
    return readInfo().get(JAVA_LONG, BYTES_ACKED_OFFSET);
  }

  /** The fields that the kernel does not report are 0. */
  private MemorySegment readInfo() {
    var info = MemorySegment.ofArray(new long[TCP_INFO_WORDS]);
    var _ = sockets.getOption(descriptor, IPPROTO_TCP, TCP_INFO, info);
    return info;
  }

  private static MemorySegment limit(MemorySegment segment) {
    return segment.byteSize() > MAX_BYTES_PER_CALL
        ? segment.asSlice(0, MAX_BYTES_PER_CALL)
        : segment;
  }

  private int checkReceived(int result) throws IOException {
    if (result == 0) {
      throw new EOFException("The connection was closed");
    }
    return check(result);
  }

  private int check(int result) throws IOException {
    if (result < 0 && result != NativeSockets.WOULD_BLOCK) {
      throw new IOException(sockets.describeError(result));
    }
    return Math.max(result, 0);
  }

  private void closeOnError(int result) throws IOException {
    if (result < 0) {
      close();
      throw new IOException(sockets.describeError(result));
    }
  }

  @Override
  public void close() {
    if (descriptor >= 0) {
      sockets.close(descriptor);
      descriptor = -1;
    }
  }
}
