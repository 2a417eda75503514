package dev.tutti.internal.membership.tcp;

import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;

final class Sockets {
  private Sockets() {}

  /** Closes with a reset, since the peer takes an orderly close as proof of termination. */
  static void reset(SocketChannel socket) {
    try (socket) {
      socket.setOption(StandardSocketOptions.SO_LINGER, 0);
    } catch (IOException _) {
      // It is closed already.
    }
  }
}
