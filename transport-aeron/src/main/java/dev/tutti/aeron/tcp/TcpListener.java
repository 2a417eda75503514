package dev.tutti.aeron.tcp;

import dev.tutti.aeron.common.NativeSockets;
import java.io.IOException;
import java.net.InetAddress;

/** A rank's listening socket, whose port it publishes before it can create its {@link TcpLink}. */
public final class TcpListener implements AutoCloseable {
  final NativeSockets sockets = new NativeSockets();
  final TcpSocket socket;

  public TcpListener(InetAddress address) throws IOException {
    socket = TcpSocket.listen(sockets, address);
  }

  public int getPort() throws IOException {
    return socket.getLocalPort();
  }

  @Override
  public void close() {
    socket.close();
  }
}
