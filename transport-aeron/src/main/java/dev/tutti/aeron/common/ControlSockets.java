package dev.tutti.aeron.common;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.Objects;

/**
 * Opens the sockets of the rendezvous and of control messages. They send only small packets, in
 * both directions, so that they can start a job and report a fault on a network that drops large
 * ones.
 */
public final class ControlSockets {
  /** TCP's default, which every IP network carries. */
  private static final int MAX_SEGMENT_BYTES = 536;

  private static final int IPPROTO_TCP = 6;
  private static final int TCP_MAXSEG = 2;

  private ControlSockets() {}

  /** Returns a blocking socket that is connected to {@code address}. */
  public static SocketChannel connect(InetSocketAddress address, int timeoutMs) throws IOException {
    SocketChannel socket = open(address.getAddress());
    try {
      socket.socket().connect(address, timeoutMs);
      return socket;
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  /** Returns a socket that is to be connected to {@code address}. */
  public static SocketChannel open(InetAddress address) throws IOException {
    var socket = SocketChannel.open();
    try {
      if (!address.isLoopbackAddress() && NativeSockets.isSupported()) {
        limitSegmentSize(socket.bind(null).socket().getLocalPort());
      }
      return socket;
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  /** The JDK has no such option and hides the descriptor, so the port identifies the socket. */
  private static void limitSegmentSize(int localPort) {
    var sockets = new NativeSockets();
    // The new socket usually has one of the last descriptors.
    String[] names = Objects.requireNonNullElse(new File("/proc/self/fd").list(), new String[0]);
    for (int index = names.length - 1; index >= 0; index--) {
      int descriptor = Integer.parseInt(names[index]);
      // The option fails on a UDP socket that has the same port.
      if (sockets.getLocalPort(descriptor) == localPort
          && sockets.setOption(descriptor, IPPROTO_TCP, TCP_MAXSEG, MAX_SEGMENT_BYTES) == 0) {
        return;
      }
    }
  }
}
