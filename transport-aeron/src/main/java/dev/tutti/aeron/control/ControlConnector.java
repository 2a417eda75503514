package dev.tutti.aeron.control;

import dev.tutti.aeron.common.Deadline;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;

/**
 * Opens and authenticates the connections between rank 0 and the other ranks. It is created before
 * the launcher's exchange, which carries its {@link ControlAddress}. Rank 0 listens only until it
 * is closed.
 */
public sealed interface ControlConnector extends AutoCloseable
    permits LoopbackConnector, NetworkConnector {
  int CONNECT_TIMEOUT_MS = 10_000;

  static ControlConnector create(int rank, int rankCount, boolean oneHost) throws IOException {
    return oneHost ? new LoopbackConnector(rank, rankCount) : new NetworkConnector(rank);
  }

  ControlAddress getLocalAddress();

  /** For rank 0. Returns once every other rank is connected to {@code channel}. */
  void acceptRanks(
      ControlChannel channel, InetAddress hubIp, List<ControlAddress> ranks, Deadline deadline)
      throws IOException;

  /** For the other ranks. */
  void connectToHub(
      ControlChannel channel, InetAddress hubIp, ControlAddress hub, Deadline deadline)
      throws IOException;

  @Override
  void close();
}
