package dev.tutti.aeron.udp;

import dev.tutti.aeron.common.NativeSockets;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.DatagramChannel;

/** The one nonblocking socket through which a rank exchanges datagrams with all of its peers. */
interface UdpSocket extends AutoCloseable {
  /** The most that one call sends or receives. */
  int MAX_BYTES = 1 << 16;

  /** Binds an ephemeral port. */
  static UdpSocket open(InetAddress ip, int bufferBytes, UdpPeers peers) throws IOException {
    return NativeSockets.isSupported()
        ? new NativeUdpSocket(ip, bufferBytes, peers)
        : new NioUdpSocket(ip, bufferBytes, peers);
  }

  /** The largest socket buffers that the kernel grants, up to {@code requestedBytes}. */
  static int probeBufferBytes(int requestedBytes) throws IOException {
    try (var probe = DatagramChannel.open()) {
      probe.setOption(StandardSocketOptions.SO_RCVBUF, requestedBytes);
      probe.setOption(StandardSocketOptions.SO_SNDBUF, requestedBytes);
      return Math.min(
          probe.getOption(StandardSocketOptions.SO_RCVBUF),
          probe.getOption(StandardSocketOptions.SO_SNDBUF));
    }
  }

  int getPort();

  /**
   * Sends a range of {@code memory} as datagrams of {@code datagramBytes}; the last may be shorter.
   * A datagram that the kernel rejects counts as lost.
   */
  void send(int peer, MemorySegment memory, long offset, int byteCount, int datagramBytes);

  /**
   * Reads one datagram, or several consecutive ones of one sender.
   *
   * @return their total length, or 0 if there was none
   */
  int receive(MemorySegment buffer);

  @Override
  void close();
}
