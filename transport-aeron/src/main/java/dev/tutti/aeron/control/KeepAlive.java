package dev.tutti.aeron.control;

import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import jdk.net.ExtendedSocketOptions;

/** Makes an idle socket fail within 5 + 5 × 3 = 20 seconds once its peer's host is unreachable. */
public final class KeepAlive {
  private static final int IDLE_S = 5;
  private static final int PROBE_COUNT = 5;
  private static final int INTERVAL_S = 3;

  private KeepAlive() {}

  public static void enable(SocketChannel socket) throws IOException {
    socket.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
    if (socket.supportedOptions().contains(ExtendedSocketOptions.TCP_KEEPIDLE)) {
      socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, IDLE_S);
      socket.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, PROBE_COUNT);
      socket.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, INTERVAL_S);
    }
  }
}
