package dev.tutti.aeron.control;

import static dev.tutti.aeron.control.ControlChannel.HUB;

import dev.tutti.aeron.common.ControlSockets;
import dev.tutti.aeron.common.Deadline;
import dev.tutti.aeron.crypto.EphemeralKey;
import dev.tutti.aeron.crypto.JobKeys;
import dev.tutti.aeron.crypto.KeyPurpose;
import dev.tutti.aeron.crypto.Opener;
import dev.tutti.aeron.crypto.SealedChannel;
import dev.tutti.aeron.crypto.Sealer;
import dev.tutti.shaded.agrona.CloseHelper;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Connects ranks that may be on several hosts. Each rank agrees on keys with rank 0 by X25519, and
 * opens a data socket and a keep-alive socket, with the indices {@code 2 * rank} and {@code 2 *
 * rank + 1}. On each it first sends the index and an empty sealed record, which proves that it has
 * the keys.
 */
final class NetworkConnector implements ControlConnector {
  private static final int SOCKETS_PER_RANK = 2;
  private static final int HANDSHAKE_BYTES = Integer.BYTES + Sealer.TAG_BYTES;
  private static final long RETRY_INTERVAL_NS = 5_000_000;

  private final int rank;
  private final EphemeralKey localKey = EphemeralKey.generate();
  private final Map<Integer, JobKeys> keysByPeer = new ConcurrentHashMap<>();

  /** Rank 0 only reserves a port at first, since its address is not selected yet. */
  private final @Nullable SocketChannel portReservation;

  private final ControlAddress localAddress;

  NetworkConnector(int rank) throws IOException {
    this.rank = rank;
    portReservation = rank == HUB ? SocketChannel.open().bind(null) : null;
    localAddress =
        new ControlAddress(
            portReservation == null ? 0 : portReservation.socket().getLocalPort(),
            localKey.getPublicKey());
  }

  @Override
  public ControlAddress getLocalAddress() {
    return localAddress;
  }

  @Override
  public void acceptRanks(
      ControlChannel channel, InetAddress hubIp, List<ControlAddress> ranks, Deadline deadline)
      throws IOException {
    CloseHelper.quietClose(portReservation);
    var address = new InetSocketAddress(hubIp, localAddress.port());
    try (var listener = new HubListener(address, ranks.size(), SOCKETS_PER_RANK)) {
      listener.acceptRanks(
          socket -> readHandshake(socket, ranks),
          (peer, sockets) ->
              addConnection(channel, peer, ranks.get(peer), sockets.get(0), sockets.get(1)),
          deadline);
    }
  }

  /** Returns the socket's index, or null if its client is not a rank of this job. */
  private @Nullable Integer readHandshake(SocketChannel socket, List<ControlAddress> ranks)
      throws IOException {
    var handshake = ByteBuffer.allocate(HANDSHAKE_BYTES);
    while (handshake.hasRemaining()) {
      if (socket.read(handshake) < 0) {
        return null;
      }
    }
    int index = handshake.flip().getInt();
    int peer = index / SOCKETS_PER_RANK;
    if (peer <= HUB || peer >= ranks.size()) {
      return null;
    }
    Opener opener = getKeys(peer, ranks.get(peer)).createOpener(peer, KeyPurpose.CONTROL_HANDSHAKE);
    int length = opener.open(index % SOCKETS_PER_RANK, handshake, ByteBuffer.allocate(0));
    return length == Opener.REJECTED ? null : index;
  }

  @Override
  public void connectToHub(
      ControlChannel channel, InetAddress hubIp, ControlAddress hub, Deadline deadline)
      throws IOException {
    var address = new InetSocketAddress(hubIp, hub.port());
    Sealer sealer = getKeys(HUB, hub).createSealer(HUB, KeyPurpose.CONTROL_HANDSHAKE);
    SocketChannel dataSocket = null;
    SocketChannel keepAliveSocket = null;
    try {
      dataSocket = connectWithRetry(address, deadline);
      writeHandshake(dataSocket, sealer);
      keepAliveSocket = ControlSockets.connect(address, CONNECT_TIMEOUT_MS);
      writeHandshake(keepAliveSocket, sealer);
      addConnection(channel, HUB, hub, dataSocket, keepAliveSocket);
    } catch (IOException | RuntimeException e) {
      CloseHelper.quietCloseAll(dataSocket, keepAliveSocket);
      throw e;
    }
  }

  private void writeHandshake(SocketChannel socket, Sealer sealer) throws IOException {
    var handshake = ByteBuffer.allocate(HANDSHAKE_BYTES);
    handshake.putInt(SOCKETS_PER_RANK * rank + (int) sealer.getNextCounter());
    sealer.seal(ByteBuffer.allocate(0), handshake);
    socket.write(handshake.flip());
  }

  /** Rank 0 starts to listen only after the launcher's exchange. */
  private static SocketChannel connectWithRetry(InetSocketAddress address, Deadline deadline)
      throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        return ControlSockets.connect(address, CONNECT_TIMEOUT_MS);
      } catch (ConnectException e) {
        if (deadline.hasExpired()) {
          throw e;
        }
        LockSupport.parkNanos(Math.min(attempt, 20) * RETRY_INTERVAL_NS);
      }
    }
  }

  private void addConnection(
      ControlChannel channel,
      int peer,
      ControlAddress peerAddress,
      SocketChannel dataSocket,
      SocketChannel keepAliveSocket)
      throws IOException {
    JobKeys keys = getKeys(peer, peerAddress);
    var sealed =
        new SealedChannel(
            dataSocket,
            keys.createSealer(peer, KeyPurpose.CONTROL),
            keys.createOpener(peer, KeyPurpose.CONTROL));
    channel.addConnection(peer, dataSocket, sealed, keepAliveSocket);
  }

  private JobKeys getKeys(int peer, ControlAddress peerAddress) {
    return keysByPeer.computeIfAbsent(
        peer,
        _ -> {
          var salt =
              ByteBuffer.allocate(2 * EphemeralKey.PUBLIC_KEY_BYTES)
                  .put((rank == HUB ? localAddress : peerAddress).publicKey())
                  .put((rank == HUB ? peerAddress : localAddress).publicKey());
          return new JobKeys(rank, localKey.agree(peerAddress.publicKey(), salt.array()), true);
        });
  }

  @Override
  public void close() {
    CloseHelper.quietClose(portReservation);
  }
}
