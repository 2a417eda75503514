package dev.tutti.aeron.tcp;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tutti.aeron.common.NativeSockets;
import dev.tutti.aeron.crypto.JobKeys;
import dev.tutti.aeron.tcp.OutboundConnection.ConnectionState;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * The streams that this rank writes, on a bounded number of connections. At the bound, writers wait
 * in order, and the least recently used idle connections close. A connection always becomes idle,
 * because its peer reads whatever arrives, so the wait cannot deadlock.
 */
final class OutboundStreams implements AutoCloseable {
  /** Shorter than the time after which firewalls forget a connection. */
  private static final long IDLE_TIMEOUT_NS = SECONDS.toNanos(10);

  private static final long RETRY_INTERVAL_NS = MILLISECONDS.toNanos(50);

  /** The stream to one peer, which outlives its connections. */
  private static final class PeerStream {
    final int peer;
    @Nullable OutboundConnection connection;
    long connectionCount;
    long writtenBytes;
    long lastUsedNs;
    long nextAttemptNs;
    String lastOpenError = "";
    boolean reserved;
    boolean broken;

    PeerStream(int peer) {
      this.peer = peer;
    }

    boolean hasState(ConnectionState state) {
      return connection != null && connection.getState() == state;
    }
  }

  private final int rank;
  private final int maxConnectionCount;
  private final NativeSockets sockets;
  private final List<InetSocketAddress> addresses;
  private final JobKeys keys;
  private final StreamFaultListener faultListener;
  private final @Nullable PeerStream[] streamsByPeer;

  /** The streams that count towards the bound: each has a connection, or is about to retry. */
  private final List<PeerStream> admitted = new ArrayList<>();

  private final SequencedSet<PeerStream> waiting = new LinkedHashSet<>();

  OutboundStreams(
      int rank,
      int rankCount,
      int maxConnectionCount,
      NativeSockets sockets,
      List<InetSocketAddress> addresses,
      JobKeys keys,
      StreamFaultListener faultListener) {
    this.rank = rank;
    this.maxConnectionCount = maxConnectionCount;
    this.sockets = sockets;
    this.addresses = addresses;
    this.keys = keys;
    this.faultListener = faultListener;
    streamsByPeer = new PeerStream[rankCount];
  }

  /** Returns whether the connection to {@code peer} is open. If not, {@link #advance} opens it. */
  boolean reserve(int peer) {
    PeerStream stream = getStream(peer);
    boolean open = stream.hasState(ConnectionState.OPEN);
    if (!open && !stream.reserved && !stream.broken) {
      waiting.add(stream);
    }
    stream.reserved = true;
    return open;
  }

  int write(int peer, MemorySegment source, boolean more) {
    PeerStream stream = getStream(peer);
    try {
      int byteCount = stream.connection == null ? 0 : stream.connection.write(source, more);
      stream.writtenBytes += byteCount;
      return byteCount;
    } catch (IOException e) {
      markBroken(stream, e);
      return 0;
    }
  }

  void release(int peer, long nowNs) {
    PeerStream stream = getStream(peer);
    stream.reserved = false;
    stream.lastUsedNs = nowNs;
    if (stream.connection != null && stream.connection.isCloseRequested()) {
      closeIfIdle(stream);
    }
  }

  void addSockets(SocketPoller poller) {
    for (PeerStream stream : admitted) {
      if (stream.connection != null) {
        poller.add(stream.connection.socket);
      }
    }
  }

  /** Opens and closes connections. Call it after polling their sockets. */
  void advance(long nowNs) {
    admitted.removeIf(stream -> !advanceConnection(stream, nowNs));
    waiting.removeIf(stream -> !stream.reserved || stream.hasState(ConnectionState.OPEN));
    for (Iterator<PeerStream> streams = waiting.iterator();
        streams.hasNext() && admitted.size() < maxConnectionCount; ) {
      PeerStream stream = streams.next();
      if (!admitted.contains(stream)) {
        streams.remove();
        admitted.add(stream);
        connect(stream, nowNs);
      }
    }
    if (admitted.size() == maxConnectionCount && !waiting.isEmpty()) {
      evictIdleConnections();
    }
  }

  /** Returns whether the stream still counts towards the bound. */
  private boolean advanceConnection(PeerStream stream, long nowNs) {
    OutboundConnection connection = stream.connection;
    if (connection == null) {
      boolean retries = stream.reserved && !stream.broken;
      if (retries && nowNs - stream.nextAttemptNs >= 0) {
        connect(stream, nowNs);
      }
      return retries;
    }
    try {
      connection.advance();
    } catch (IOException e) {
      if (connection.getState() == ConnectionState.OPENING) {
        scheduleRetry(stream, e, nowNs);
      } else {
        markBroken(stream, e);
      }
      return true;
    }
    if (connection.isCloseRequested() || nowNs - stream.lastUsedNs > IDLE_TIMEOUT_NS) {
      closeIfIdle(stream);
    }
    if (connection.getState() == ConnectionState.CLOSED) {
      stream.connection = null;
    }
    return stream.connection != null;
  }

  private void connect(PeerStream stream, long nowNs) {
    try {
      TcpSocket socket = TcpSocket.connect(sockets, addresses.get(stream.peer));
      long index = stream.connectionCount++;
      stream.lastUsedNs = nowNs;
      stream.connection =
          new OutboundConnection(socket, keys, rank, stream.peer, index, stream.writtenBytes);
      stream.connection.advance();
    } catch (IOException e) {
      scheduleRetry(stream, e, nowNs);
    }
  }

  /** An error that persists is reported as a stall. */
  private static void scheduleRetry(PeerStream stream, IOException error, long nowNs) {
    dropConnection(stream);
    stream.lastOpenError = String.valueOf(error.getMessage());
    stream.nextAttemptNs = nowNs + RETRY_INTERVAL_NS;
  }

  private void evictIdleConnections() {
    long closingCount =
        admitted.stream().filter(stream -> stream.hasState(ConnectionState.CLOSING)).count();
    admitted.stream()
        .filter(stream -> !stream.reserved && stream.hasState(ConnectionState.OPEN))
        .sorted((a, b) -> Long.signum(a.lastUsedNs - b.lastUsedNs))
        .limit(Math.max(0, waiting.size() - closingCount))
        .forEachOrdered(this::closeIfIdle);
  }

  private void closeIfIdle(PeerStream stream) {
    try {
      if (!stream.reserved && stream.connection != null && stream.hasState(ConnectionState.OPEN)) {
        stream.connection.beginClosing();
      }
    } catch (IOException e) {
      markBroken(stream, e);
    }
  }

  private void markBroken(PeerStream stream, IOException error) {
    dropConnection(stream);
    stream.broken = true;
    waiting.remove(stream);
    faultListener.onBroken(stream.peer, String.valueOf(error.getMessage()));
  }

  private static void dropConnection(PeerStream stream) {
    if (stream.connection != null) {
      stream.connection.close();
      stream.connection = null;
    }
  }

  /** The streams that wait for the network or for their peer, rather than for a connection slot. */
  List<PendingOutput> listPendingOutput() {
    List<PendingOutput> pending = new ArrayList<>();
    for (PeerStream stream : admitted) {
      OutboundConnection connection = stream.connection;
      if (connection == null || connection.getState() == ConnectionState.OPENING) {
        pending.add(
            new PendingOutput(stream.peer, false, ~stream.writtenBytes, stream.lastOpenError));
      } else if (connection.socket.hasUnacknowledgedBytes()) {
        long progress = stream.writtenBytes + connection.socket.countAcknowledgedBytes();
        pending.add(new PendingOutput(stream.peer, true, progress, ""));
      }
    }
    return pending;
  }

  private PeerStream getStream(int peer) {
    PeerStream stream = streamsByPeer[peer];
    if (stream == null) {
      stream = new PeerStream(peer);
      streamsByPeer[peer] = stream;
    }
    return stream;
  }

  @Override
  public void close() {
    admitted.forEach(OutboundStreams::dropConnection);
    admitted.clear();
  }
}
