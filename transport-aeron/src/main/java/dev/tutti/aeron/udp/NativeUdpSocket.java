package dev.tutti.aeron.udp;

import dev.tutti.aeron.common.NativeSockets;
import dev.tutti.aeron.common.TransportException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** The socket for Linux. It uses the segmentation offloads, which the JDK does not expose. */
final class NativeUdpSocket implements UdpSocket {
  private static final int SOL_SOCKET = 1;
  private static final int SO_SNDBUF = 7;
  private static final int SO_RCVBUF = 8;
  private static final int SOL_UDP = 17;
  private static final int UDP_SEGMENT = 103;
  private static final int UDP_GRO = 104;

  // How a kernel, a NIC or a tunnel rejects a segmented send.
  private static final int EIO = 5;
  private static final int EINVAL = 22;
  private static final int EMSGSIZE = 90;

  private final NativeSockets sockets = new NativeSockets();
  private final UdpPeers peers;
  private final @Nullable MemorySegment[] addresses;
  private final int port;

  /** -1 once closed, since the process may reuse the number. */
  private int descriptor;

  private boolean gsoSupported = true;

  NativeUdpSocket(InetAddress ip, int bufferBytes, UdpPeers peers) throws IOException {
    this.peers = peers;
    addresses = new MemorySegment[peers.getRankCount()];
    descriptor = requireSuccess(sockets.open(ip, NativeSockets.SOCK_DGRAM), ip);
    try {
      requireSuccess(sockets.setOption(descriptor, SOL_SOCKET, SO_SNDBUF, bufferBytes), ip);
      requireSuccess(sockets.setOption(descriptor, SOL_SOCKET, SO_RCVBUF, bufferBytes), ip);
      requireSuccess(sockets.bind(descriptor, new InetSocketAddress(ip, 0)), ip);
      port = requireSuccess(sockets.getLocalPort(descriptor), ip);
    } catch (IOException e) {
      close();
      throw e;
    }
    // If the kernel lacks GRO, each read returns one datagram.
    var _ = sockets.setOption(descriptor, SOL_UDP, UDP_GRO, 1);
  }

  @SuppressWarnings("CanIgnoreReturnValueSuggester")
  private int requireSuccess(int result, InetAddress ip) throws IOException {
    if (result < 0) {
      throw new IOException(
          "cannot open a UDP socket on "
              + ip.getHostAddress()
              + ": "
              + sockets.describeError(result));
    }
    return result;
  }

  @Override
  public int getPort() {
    return port;
  }

  @Override
  public void send(int peer, MemorySegment memory, long offset, int byteCount, int datagramBytes) {
    MemorySegment address = addresses[peer];
    if (address == null) {
      address = NativeSockets.encodeAddress(peers.getParameters(peer).toSocketAddress());
      addresses[peer] = address;
    }
    if (byteCount > datagramBytes
        && sendSegmented(memory.asSlice(offset, byteCount), datagramBytes, address)) {
      return;
    }
    int sent = 0;
    do {
      var datagram = memory.asSlice(offset + sent, Math.min(datagramBytes, byteCount - sent));
      var _ = sockets.sendTo(descriptor, datagram, address);
      sent += datagramBytes;
    } while (sent < byteCount);
  }

  /** Returns false if GSO is not supported, which only a failed send may reveal. */
  private boolean sendSegmented(MemorySegment datagrams, int datagramBytes, MemorySegment address) {
    gsoSupported =
        gsoSupported && sockets.setOption(descriptor, SOL_UDP, UDP_SEGMENT, datagramBytes) == 0;
    if (gsoSupported) {
      int result = sockets.sendTo(descriptor, datagrams, address);
      gsoSupported = result != -EIO && result != -EINVAL && result != -EMSGSIZE;
      var _ = sockets.setOption(descriptor, SOL_UDP, UDP_SEGMENT, 0);
    }
    return gsoSupported;
  }

  @Override
  public int receive(MemorySegment buffer) {
    int result = sockets.receive(descriptor, buffer, 0);
    if (result < 0 && result != NativeSockets.WOULD_BLOCK) {
      throw new TransportException(
          "Cannot read UDP port " + port + ": " + sockets.describeError(result));
    }
    return Math.max(result, 0);
  }

  @Override
  public void close() {
    if (descriptor >= 0) {
      sockets.close(descriptor);
      descriptor = -1;
    }
  }
}
