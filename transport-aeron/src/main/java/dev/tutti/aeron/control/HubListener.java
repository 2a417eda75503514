package dev.tutti.aeron.control;

import dev.tutti.aeron.common.Deadline;
import dev.tutti.aeron.common.TransportException;
import dev.tutti.aeron.control.AuthenticatingAcceptor.Handshake;
import dev.tutti.shaded.agrona.CloseHelper;
import dev.tutti.transport.RankLists;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rank 0's listening socket, which accepts a fixed number of sockets from each other rank. */
final class HubListener implements AutoCloseable {
  private static final int EXTRA_BACKLOG = 256;

  /** Takes ownership of the sockets of one rank. */
  interface RankConsumer {
    void accept(int rank, List<SocketChannel> sockets) throws IOException;
  }

  private final int rankCount;
  private final int socketsPerRank;
  private final ServerSocketChannel serverSocket;
  private final InetSocketAddress address;

  /** The sockets of each rank that has not opened all of them; null once it has. */
  private final List<@Nullable SocketChannel @Nullable []> partialRanks = new ArrayList<>();

  HubListener(InetSocketAddress localAddress, int rankCount, int socketsPerRank)
      throws IOException {
    this.rankCount = rankCount;
    this.socketsPerRank = socketsPerRank;
    for (int rank = 0; rank < rankCount; rank++) {
      partialRanks.add(rank == ControlChannel.HUB ? null : new SocketChannel[socketsPerRank]);
    }
    serverSocket = ServerSocketChannel.open();
    try {
      serverSocket.bind(localAddress, rankCount * socketsPerRank + EXTRA_BACKLOG);
      address = (InetSocketAddress) serverSocket.getLocalAddress();
    } catch (IOException e) {
      serverSocket.close();
      throw new TransportException(
          "rank 0 cannot listen at " + localAddress + ": " + e.getMessage(), e);
    }
  }

  int getPort() {
    return address.getPort();
  }

  /** {@code handshake} returns a socket's index, from {@code rank * socketsPerRank}. */
  void acceptRanks(Handshake<Integer> handshake, RankConsumer consumer, Deadline deadline)
      throws IOException {
    try (var acceptor = new AuthenticatingAcceptor<>(rankCount * socketsPerRank, handshake)) {
      acceptor.startAccepting(serverSocket);
      for (int missingCount = rankCount - 1; missingCount > 0; ) {
        if (deadline.hasExpired()) {
          throw deadline.createTimeoutException(
              formatMissingRanks()
                  + " never connected to rank 0 at "
                  + address.getAddress().getHostAddress());
        }
        var client = acceptor.pollClient();
        if (client != null && addSocket(client.request(), client.channel(), consumer)) {
          missingCount--;
        }
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw Deadline.createInterruptException();
    }
  }

  /** Returns whether this was the last socket of its rank. */
  private boolean addSocket(int index, SocketChannel socket, RankConsumer consumer)
      throws IOException {
    int rank = index / socketsPerRank;
    var sockets = partialRanks.get(rank);
    if (sockets == null || sockets[index % socketsPerRank] != null) {
      socket.close();
      return false;
    }
    sockets[index % socketsPerRank] = socket;
    var opened = new ArrayList<SocketChannel>();
    for (var candidate : sockets) {
      if (candidate == null) {
        return false;
      }
      opened.add(candidate);
    }
    consumer.accept(rank, Collections.unmodifiableList(opened));
    partialRanks.set(rank, null);
    return true;
  }

  private String formatMissingRanks() {
    return RankLists.format(
        IntStream.range(0, rankCount).filter(r -> partialRanks.get(r) != null).boxed().toList());
  }

  /** Also closes the sockets that no consumer has taken. */
  @Override
  public void close() {
    CloseHelper.quietClose(serverSocket);
    for (var sockets : partialRanks) {
      if (sockets != null) {
        CloseHelper.quietCloseAll(sockets);
      }
    }
  }
}
