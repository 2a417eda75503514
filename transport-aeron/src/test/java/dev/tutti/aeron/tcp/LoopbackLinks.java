package dev.tutti.aeron.tcp;

import dev.tutti.aeron.common.HostTopology;
import dev.tutti.aeron.crypto.JobKeys;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** The links of a job's ranks on loopback, which one thread drives. */
final class LoopbackLinks implements AutoCloseable {
  /** The links read it each time that they connect, so a test may redirect a rank's entry. */
  final List<InetSocketAddress> addresses = new ArrayList<>();

  private final List<TcpLink> links = new ArrayList<>();

  LoopbackLinks(int rankCount, int maxConnectionCount, boolean encrypted) throws IOException {
    byte[] secret = JobKeys.generateRandomBytes(JobKeys.SECRET_BYTES);
    var topology = new HostTopology(IntStream.range(0, rankCount).toArray(), false);
    for (int rank = 0; rank < rankCount; rank++) {
      var listener = new TcpListener(InetAddress.getLoopbackAddress());
      addresses.add(new InetSocketAddress(InetAddress.getLoopbackAddress(), listener.getPort()));
      var keys = new JobKeys(rank, secret, encrypted);
      links.add(new TcpLink(rank, topology, listener, addresses, keys, maxConnectionCount));
    }
  }

  TcpLink get(int rank) {
    return links.get(rank);
  }

  /** The test's timeout ends a wait that would last forever. */
  void maintainUntil(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      if (Thread.interrupted()) {
        throw new AssertionError("the condition never held");
      }
      links.forEach(link -> link.maintain(_ -> {}));
    }
  }

  @Override
  public void close() {
    links.forEach(TcpLink::close);
  }
}
