package dev.tutti.aeron.control;

import static dev.tutti.transport.Transport.ALL_RANKS;

import dev.tutti.aeron.control.ControlFrame.ControlFrameType;
import dev.tutti.aeron.crypto.SealedChannel;
import dev.tutti.shaded.agrona.CloseHelper;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Carries control messages and lost-rank events over a star of {@link ControlConnection}s around
 * rank 0, the <em>hub</em>. It relays them in the order that it reads them. Of the events that end
 * a job, an abort or a lost rank, it relays only the first: one for each rank would be P² messages.
 */
public final class ControlChannel implements AutoCloseable {
  public static final int HUB = 0;

  // How long close() waits for a peer that does not read: with queued output, and without.
  private static final long MAX_CLOSE_NS = 60_000_000_000L;
  private static final long LINGER_NS = 1_000_000_000;

  private final int rank;
  private final @Nullable ControlConnection[] connections;
  private final Selector selector;
  private final Queue<ControlFrame> unrouted = new ArrayDeque<>();
  private final Queue<ControlFrame> inbox = new ArrayDeque<>();
  private boolean closing;
  private boolean jobEndRelayed;

  public ControlChannel(int rank, int rankCount) throws IOException {
    this.rank = rank;
    this.connections = new ControlConnection[rankCount];
    this.selector = Selector.open();
  }

  void addConnection(
      int peer,
      SocketChannel dataSocket,
      @Nullable SealedChannel sealed,
      @Nullable SocketChannel keepAliveSocket)
      throws IOException {
    connections[peer] = new ControlConnection(peer, dataSocket, sealed, keepAliveSocket, selector);
  }

  public void sendMessage(int peer, byte[] message) {
    if (message.length > ControlFrame.MAX_BODY_BYTES) {
      throw new IllegalArgumentException(
          "A control message of %d bytes is over the limit of %d"
              .formatted(message.length, ControlFrame.MAX_BODY_BYTES));
    }
    if (rank == HUB) {
      sendFrame(peer, new ControlFrame(ControlFrameType.MESSAGE, HUB, message));
    } else {
      sendFrame(HUB, new ControlFrame(ControlFrameType.MESSAGE, peer, message));
    }
  }

  /** Sends to all other ranks, unless they have been told of another abort or of a lost rank. */
  public void broadcastAbort(byte[] message) {
    if (rank == HUB) {
      relayJobEnd(new ControlFrame(ControlFrameType.MESSAGE, HUB, message));
    } else {
      sendFrame(HUB, new ControlFrame(ControlFrameType.ABORT, HUB, message));
    }
  }

  /** The next frame for this rank, whose {@code rank} is its source or the lost rank. */
  public @Nullable ControlFrame pollFrame() {
    return inbox.poll();
  }

  /**
   * Reads and writes the ready sockets, waiting up to {@code timeoutMs} for one.
   *
   * @return whether any socket was ready
   */
  public boolean pollSockets(long timeoutMs) {
    try {
      if ((timeoutMs == 0 ? selector.selectNow() : selector.select(timeoutMs)) > 0) {
        for (var key : selector.selectedKeys()) {
          if (key.isValid()) {
            processKey(key);
          }
        }
        selector.selectedKeys().clear();
        return true;
      }
    } catch (IOException e) {
      inbox.add(ControlFrame.createRankLost(rank, "its connections failed: " + e.getMessage()));
    }
    return false;
  }

  private void processKey(SelectionKey key) {
    var connection = (ControlConnection) key.attachment();
    try {
      try {
        connection.processKey(key, unrouted);
      } finally {
        for (ControlFrame frame; (frame = unrouted.poll()) != null; ) {
          routeFrame(connection, frame);
        }
      }
      if (!connection.isReceiving() && !closing) {
        reportRankLost(connection, "its process ended, or it left the job");
      }
    } catch (IOException e) {
      unrouted.clear();
      reportRankLost(connection, "the connection to it failed: " + e.getMessage());
    }
  }

  private void routeFrame(ControlConnection from, ControlFrame frame) throws ProtocolException {
    int minRank = rank == HUB ? ALL_RANKS : 0;
    if (frame.rank() < minRank || frame.rank() >= connections.length) {
      throw new ProtocolException(
          "invalid control frame: rank=" + frame.rank() + ", rankCount=" + connections.length);
    }
    if (rank == HUB) {
      var message = new ControlFrame(ControlFrameType.MESSAGE, from.getPeer(), frame.body());
      if (frame.type() == ControlFrameType.ABORT) {
        relayJobEnd(message);
      } else if (frame.rank() != HUB) {
        sendFrame(frame.rank(), message);
      }
      if (frame.rank() == HUB || frame.rank() == ALL_RANKS) {
        inbox.add(message);
      }
    } else if (frame.type() == ControlFrameType.HUB_CLOSING) {
      from.shutdownOutput();
    } else {
      inbox.add(frame);
    }
  }

  private void reportRankLost(ControlConnection connection, String reason) {
    connection.close();
    var frame = ControlFrame.createRankLost(connection.getPeer(), reason);
    relayJobEnd(frame);
    inbox.add(frame);
  }

  private void relayJobEnd(ControlFrame frame) {
    if (!jobEndRelayed) {
      sendFrame(ALL_RANKS, frame);
      jobEndRelayed = true;
    }
  }

  private void sendFrame(int peer, ControlFrame frame) {
    var encoded = frame.encode();
    if (peer == ALL_RANKS) {
      for (var connection : connections) {
        if (connection != null && connection.getPeer() != frame.rank()) {
          connection.send(encoded);
        }
      }
    } else if (connections[peer] != null) {
      connections[peer].send(encoded);
    }
  }

  /**
   * Drains each connection first. Rank 0 thereby relays every message that was sent before its
   * {@code HUB_CLOSING} arrived, and no socket is reset for unread bytes, which may discard
   * messages.
   */
  @Override
  public void close() {
    closing = true;
    var open = Arrays.stream(connections).filter(Objects::nonNull).toList();
    if (rank == HUB) {
      sendFrame(ALL_RANKS, new ControlFrame(ControlFrameType.HUB_CLOSING, HUB, new byte[0]));
    } else {
      open.forEach(ControlConnection::shutdownOutput);
    }
    long startNs = System.nanoTime();
    long lastEventNs = startNs;
    while (System.nanoTime() - startNs < MAX_CLOSE_NS
        && (open.stream().anyMatch(ControlConnection::hasQueuedOutput)
            || (open.stream().anyMatch(ControlConnection::isReceiving)
                && System.nanoTime() - lastEventNs < LINGER_NS))) {
      if (pollSockets(10)) {
        lastEventNs = System.nanoTime();
      }
    }
    CloseHelper.quietCloseAll(open);
    CloseHelper.quietClose(selector);
  }
}
