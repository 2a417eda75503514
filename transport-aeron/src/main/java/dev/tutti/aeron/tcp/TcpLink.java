package dev.tutti.aeron.tcp;

import dev.tutti.aeron.common.HostTopology;
import dev.tutti.aeron.crypto.JobKeys;
import dev.tutti.transport.Streams;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;

/**
 * Carries streams between hosts over TCP. A connection has one direction, and its writer opens it
 * on first use, so two ranks never race to connect.
 */
public final class TcpLink implements Streams, AutoCloseable {
  /** In each direction. With 64 ranks, a host then needs at most 8,192 ephemeral ports. */
  public static final int MAX_CONNECTION_COUNT = 128;

  /** From about two datagrams, an open stream is faster. */
  private static final long MIN_MESSAGE_BYTES = 2 << 10;

  /** The same in a job so large that a message may have to open a connection first. */
  private static final long MIN_RECONNECTING_MESSAGE_BYTES = 16 << 10;

  /** How often the sockets are polled while a read or a write waits for a connection. */
  private static final long CONNECTING_POLL_INTERVAL_NS = 20_000;

  private final int rank;
  private final long minMessageBytes;
  private final HostTopology topology;
  private final List<InetSocketAddress> addresses;
  private final SocketPoller poller;
  private final OutboundStreams outbound;
  private final InboundStreams inbound;
  private final Map<Integer, String> faultsByPeer = new LinkedHashMap<>();
  private long lastPollNs = System.nanoTime();

  /**
   * Takes ownership of {@code listener}.
   *
   * @param addresses each rank's listener; its port is 0 if the rank's platform has no streams
   */
  public TcpLink(
      int rank,
      HostTopology topology,
      TcpListener listener,
      List<InetSocketAddress> addresses,
      JobKeys keys,
      int maxConnectionCount) {
    this.rank = rank;
    this.topology = topology;
    this.addresses = addresses;
    int rankCount = topology.getRankCount();
    minMessageBytes =
        rankCount <= maxConnectionCount ? MIN_MESSAGE_BYTES : MIN_RECONNECTING_MESSAGE_BYTES;
    StreamFaultListener faultListener = faultsByPeer::putIfAbsent;
    poller = new SocketPoller(listener.sockets);
    outbound =
        new OutboundStreams(
            rank, rankCount, maxConnectionCount, listener.sockets, addresses, keys, faultListener);
    inbound =
        new InboundStreams(listener.socket, rankCount, maxConnectionCount, keys, faultListener);
  }

  @Override
  public long getMinMessageBytes(int peer) {
    return topology.areOnSameHost(rank, peer) || getAddress(peer).getPort() == 0
        ? UNAVAILABLE
        : minMessageBytes;
  }

  @Override
  public boolean beginWriting(int peer) {
    if (outbound.reserve(peer)) {
      return true;
    }
    pollSocketsIfDue();
    return false;
  }

  @Override
  public int write(int peer, MemorySegment source, boolean more) {
    return outbound.write(peer, source, more);
  }

  @Override
  public void endWriting(int peer) {
    outbound.release(peer, lastPollNs);
  }

  @Override
  public int read(int peer, MemorySegment target) {
    if (!inbound.isConnected(peer)) {
      pollSocketsIfDue();
    }
    return inbound.read(peer, target);
  }

  /** Opens and closes connections, and passes each peer that has unread bytes to the consumer. */
  public void maintain(IntConsumer onReadable) {
    pollSockets();
    inbound.forEachReadableSource(onReadable);
  }

  /** Why the streams with these peers broke. Entries are only added. */
  public Map<Integer, String> getFaultsByPeer() {
    return faultsByPeer;
  }

  public List<PendingOutput> listPendingOutput() {
    return outbound.listPendingOutput();
  }

  /** Whether, at the last {@link #maintain}, this rank was holding up nothing from the source. */
  public boolean isDrained(int source) {
    return inbound.isDrained(source);
  }

  public InetSocketAddress getAddress(int anyRank) {
    return addresses.get(anyRank);
  }

  private void pollSocketsIfDue() {
    if (System.nanoTime() - lastPollNs >= CONNECTING_POLL_INTERVAL_NS) {
      pollSockets();
    }
  }

  private void pollSockets() {
    outbound.addSockets(poller);
    inbound.addSockets(poller);
    poller.poll();
    long nowNs = System.nanoTime();
    inbound.advance(nowNs);
    outbound.advance(nowNs);
    lastPollNs = System.nanoTime();
  }

  @Override
  public void close() {
    outbound.close();
    inbound.close();
  }
}
