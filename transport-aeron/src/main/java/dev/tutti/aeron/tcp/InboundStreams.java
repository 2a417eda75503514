package dev.tutti.aeron.tcp;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tutti.aeron.common.TransportException;
import dev.tutti.aeron.crypto.JobKeys;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The streams that this rank reads, on a bounded number of connections. At the bound, new ones wait
 * in the listener's backlog, and the sources of the least recently used are asked to close theirs.
 */
final class InboundStreams implements AutoCloseable {
  /** At the bound, a client that takes longer to send its hello or to close is passed over. */
  private static final long RESPONSE_TIMEOUT_NS = MILLISECONDS.toNanos(200);

  /** A connection whose hello has not arrived yet. */
  private static final class PendingHandshake {
    final TcpSocket socket;
    final long acceptedNs;
    final byte[] hello = new byte[StreamHello.BYTES];
    int receivedBytes;

    PendingHandshake(TcpSocket socket, long acceptedNs) {
      this.socket = socket;
      this.acceptedNs = acceptedNs;
    }
  }

  private final TcpSocket listener;
  private final int maxConnectionCount;
  private final JobKeys keys;
  private final StreamFaultListener faultListener;
  private final List<PendingHandshake> handshakes = new ArrayList<>();
  private final List<InboundConnection> connections = new ArrayList<>();
  private final @Nullable InboundConnection[] connectionsBySource;
  private final long[] readBytesBySource;
  private final long[] minConnectionIndexBySource;
  private final BitSet readableSources = new BitSet();
  private final BitSet brokenSources = new BitSet();
  private long useCount;

  InboundStreams(
      TcpSocket listener,
      int rankCount,
      int maxConnectionCount,
      JobKeys keys,
      StreamFaultListener faultListener) {
    this.listener = listener;
    this.maxConnectionCount = maxConnectionCount;
    this.keys = keys;
    this.faultListener = faultListener;
    connectionsBySource = new InboundConnection[rankCount];
    readBytesBySource = new long[rankCount];
    minConnectionIndexBySource = new long[rankCount];
  }

  boolean isConnected(int source) {
    return connectionsBySource[source] != null;
  }

  int read(int source, MemorySegment target) {
    InboundConnection connection = connectionsBySource[source];
    if (connection == null) {
      return 0;
    }
    try {
      int byteCount = connection.read(target);
      readBytesBySource[source] += byteCount;
      connection.lastUseIndex = ++useCount;
      return byteCount;
    } catch (IOException e) {
      removeConnection(connection, e);
      return 0;
    }
  }

  void addSockets(SocketPoller poller) {
    poller.add(listener);
    handshakes.forEach(handshake -> poller.add(handshake.socket));
    connections.forEach(connection -> poller.add(connection.socket));
  }

  /** Accepts and closes connections. Call it after polling their sockets. */
  void advance(long nowNs) {
    readableSources.clear();
    for (int i = connections.size() - 1; i >= 0; i--) {
      InboundConnection connection = connections.get(i);
      try {
        readableSources.set(connection.source, connection.hasInput());
      } catch (IOException e) {
        removeConnection(connection, e);
      }
    }
    handshakes.removeIf(handshake -> handshake.socket.readable && finishHandshake(handshake));
    if (listener.readable) {
      acceptConnections(nowNs);
    }
  }

  void forEachReadableSource(IntConsumer action) {
    for (int source = -1; (source = readableSources.nextSetBit(source + 1)) >= 0; ) {
      action.accept(source);
    }
  }

  /** Whether, at the last {@link #advance}, this rank was holding up nothing from the source. */
  boolean isDrained(int source) {
    return isConnected(source) ? !readableSources.get(source) : !isFull();
  }

  private boolean isFull() {
    return connections.size() + handshakes.size() >= maxConnectionCount;
  }

  private void acceptConnections(long nowNs) {
    if (isFull()
        && !handshakes.isEmpty()
        && nowNs - handshakes.getFirst().acceptedNs > RESPONSE_TIMEOUT_NS) {
      // If the client is a rank, it has written no payload yet, and connects again.
      handshakes.removeFirst().socket.close();
    }
    try {
      TcpSocket socket;
      for (int i = 0;
          i < maxConnectionCount && !isFull() && (socket = listener.accept()) != null;
          i++) {
        var handshake = new PendingHandshake(socket, nowNs);
        if (!finishHandshake(handshake)) {
          handshakes.add(handshake);
        }
      }
    } catch (IOException e) {
      throw new TransportException("Cannot accept a TCP connection: " + e.getMessage(), e);
    }
    if (isFull()) {
      requestCloses(listener.countQueuedConnections(), nowNs);
    }
  }

  /** Returns false while the hello is incomplete. */
  private boolean finishHandshake(PendingHandshake handshake) {
    try {
      var unread = MemorySegment.ofArray(handshake.hello).asSlice(handshake.receivedBytes);
      handshake.receivedBytes += handshake.socket.receive(unread);
      if (handshake.receivedBytes < StreamHello.BYTES) {
        return false;
      }
      var hello = StreamHello.decode(handshake.hello, keys, connectionsBySource.length);
      if (hello != null && admit(handshake.socket, hello)) {
        return true;
      }
    } catch (IOException _) {
      // The client is unknown. If it is a rank, it connects again.
    }
    handshake.socket.close();
    return true;
  }

  private boolean admit(TcpSocket socket, StreamHello hello) throws IOException {
    int source = hello.source();
    if (hello.connectionIndex() < minConnectionIndexBySource[source]
        || isConnected(source)
        || brokenSources.get(source)) {
      return false;
    }
    minConnectionIndexBySource[source] = hello.connectionIndex() + 1;
    if (hello.streamOffset() != readBytesBySource[source]) {
      markBroken(
          source,
          "A connection ended early: writtenBytes=%d, readBytes=%d"
              .formatted(hello.streamOffset(), readBytesBySource[source]));
      return false;
    }
    if (socket.send(MemorySegment.ofArray(hello.token()), false) < StreamHello.TOKEN_BYTES) {
      return false;
    }
    var connection = new InboundConnection(socket, hello, keys.isEncrypting());
    connection.lastUseIndex = ++useCount;
    connections.add(connection);
    connectionsBySource[source] = connection;
    return true;
  }

  /** Asks for as many closes as there are waiting connections. */
  private void requestCloses(int queuedCount, long nowNs) {
    long outstandingCount =
        connections.stream()
            .filter(connection -> connection.wasCloseRequestedSince(nowNs - RESPONSE_TIMEOUT_NS))
            .count();
    List<InboundConnection> evicted =
        connections.stream()
            .filter(connection -> !connection.isCloseRequested())
            .sorted(Comparator.comparingLong(connection -> connection.lastUseIndex))
            .limit(Math.max(0, queuedCount - outstandingCount))
            .toList();
    for (InboundConnection connection : evicted) {
      try {
        connection.requestClose(nowNs);
      } catch (IOException e) {
        removeConnection(connection, e);
      }
    }
  }

  /** The end of the stream is how a source closes its connection, and so is no fault. */
  private void removeConnection(InboundConnection connection, IOException cause) {
    connections.remove(connection);
    connectionsBySource[connection.source] = null;
    connection.socket.close();
    if (!(cause instanceof EOFException) || connection.hasPartialRecord()) {
      markBroken(connection.source, String.valueOf(cause.getMessage()));
    }
  }

  private void markBroken(int source, String cause) {
    brokenSources.set(source);
    faultListener.onBroken(source, cause);
  }

  @Override
  public void close() {
    listener.close();
    handshakes.forEach(handshake -> handshake.socket.close());
    connections.forEach(connection -> connection.socket.close());
  }
}
