package dev.tutti.aeron.control;

import dev.tutti.aeron.common.Deadline;
import dev.tutti.aeron.common.LoopbackInterface;
import dev.tutti.shaded.agrona.CloseHelper;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.SocketChannel;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Connects the ranks of one host without a secret or a cipher. Each rank binds a loopback port
 * before it publishes it, and the kernel lets no other process connect from that port, so the port
 * authenticates the rank.
 */
final class LoopbackConnector implements ControlConnector {
  private final int port;
  private @Nullable HubListener listener;
  private @Nullable SocketChannel boundSocket;

  LoopbackConnector(int rank, int rankCount) throws IOException {
    var anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    if (rank == ControlChannel.HUB) {
      listener = new HubListener(anyPort, rankCount, 1);
      port = listener.getPort();
      return;
    }
    var socket = SocketChannel.open();
    try {
      port = ((InetSocketAddress) socket.bind(anyPort).getLocalAddress()).getPort();
    } catch (IOException e) {
      socket.close();
      LoopbackInterface.requireUp();
      throw e;
    }
    boundSocket = socket;
  }

  @Override
  public ControlAddress getLocalAddress() {
    return new ControlAddress(port, new byte[0]);
  }

  @Override
  public void acceptRanks(
      ControlChannel channel, InetAddress hubIp, List<ControlAddress> ranks, Deadline deadline)
      throws IOException {
    var ranksByAddress = new HashMap<SocketAddress, Integer>();
    for (int rank = 0; rank < ranks.size(); rank++) {
      ranksByAddress.put(new InetSocketAddress(hubIp, ranks.get(rank).port()), rank);
    }
    Objects.requireNonNull(listener)
        .acceptRanks(
            socket -> ranksByAddress.get(socket.getRemoteAddress()),
            (rank, sockets) -> channel.addConnection(rank, sockets.getFirst(), null, null),
            deadline);
  }

  @Override
  public void connectToHub(
      ControlChannel channel, InetAddress hubIp, ControlAddress hub, Deadline deadline)
      throws IOException {
    var socket = Objects.requireNonNull(boundSocket);
    socket.socket().connect(new InetSocketAddress(hubIp, hub.port()), CONNECT_TIMEOUT_MS);
    channel.addConnection(ControlChannel.HUB, socket, null, null);
    boundSocket = null;
  }

  @Override
  public void close() {
    CloseHelper.quietCloseAll(listener, boundSocket);
  }
}
