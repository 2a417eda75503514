package dev.tutti.aeron;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.aeron.common.InterfaceInfo;
import dev.tutti.aeron.control.ControlAddress;
import dev.tutti.aeron.control.ControlFrame;
import dev.tutti.aeron.control.ControlFrame.ControlFrameType;
import dev.tutti.aeron.crypto.EphemeralKey;
import dev.tutti.aeron.crypto.JobKeys;
import dev.tutti.aeron.crypto.KeyPurpose;
import dev.tutti.aeron.crypto.SealedChannel;
import dev.tutti.aeron.crypto.Sealer;
import dev.tutti.aeron.udp.MockUdpPeers;
import dev.tutti.aeron.udp.UdpEndpointParameters;
import dev.tutti.shaded.agrona.CloseHelper;
import dev.tutti.transport.Transport;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;

/**
 * Ranks 1 and above of a job whose rank 0 is real. Each claims a host of its own, and has a real,
 * encrypted control connection on loopback. One thread drives them all, in lockstep.
 */
final class MockRanks implements AutoCloseable {
  final int rankCount;
  private final EphemeralKey key = EphemeralKey.generate();
  private final MockUdpPeers udpPeers = new MockUdpPeers();
  private final List<SealedChannel> connections = new ArrayList<>();
  private final List<ByteBuffer> receiveBuffers = new ArrayList<>();

  /** The control frames to and from rank 0, and their bytes before encryption. */
  long frameCount;

  long byteCount;

  /** What rank 0 put in the launcher's store, and what it sent over the control connections. */
  String hubLine;

  byte[] jobSecret;

  MockRanks(int rankCount) throws IOException {
    this.rankCount = rankCount;
  }

  /** Runs the start-up of the whole job, and returns rank 0's transport. */
  Transport startJob() throws IOException {
    var hubRecord = new CompletableFuture<BootstrapRecord>();
    var exchange =
        BootstrapExchange.ofAllGather(line -> {
          hubLine = line;
          hubRecord.complete(BootstrapRecord.decode(0, line));
          return listRecords();
        });
    var options =
        new TransportOptions(
            TransportMode.AUTO, "127.0.0.1", false, null, "", Duration.ofMinutes(2), 0, true);
    var transport =
        CompletableFuture.supplyAsync(
            () -> AeronTransport.connect(0, rankCount, exchange, options),
            Thread.ofPlatform().daemon()::start);
    connectAll(hubRecord.join().control());
    jobSecret = Base64.getDecoder().decode(receiveValue());
    assertThat(RankEnvironment.decode(receiveValue()).address()).isNotNull();
    allGather(rank -> getAddress(rank).getHostAddress());
    allGather(_ -> "r0");
    allGather(_ -> "");
    String parameters = udpPeers.getParameters().encode();
    var hubParameters = UdpEndpointParameters.decode(allGather(_ -> parameters));
    sendValues(_ -> "");
    while (!transport.isDone()) {
      udpPeers.poll(jobSecret, hubParameters);
      LockSupport.parkNanos(100_000);
    }
    assertThat(receiveValue()).isEmpty();
    return transport.join();
  }

  private List<String> listRecords() {
    var lines = new ArrayList<>(List.of(hubLine));
    for (int rank = 1; rank < rankCount; rank++) {
      var addresses = List.of(new InterfaceInfo(getAddress(rank), 8, 1500));
      var host = new HostIdentity(rank, rank, rank, rank, addresses);
      var control = new ControlAddress(0, key.getPublicKey());
      lines.add(new BootstrapRecord(TransportMode.AUTO, true, "", rank, host, control).encode());
    }
    return lines;
  }

  /** Only published: no packet is sent to it. */
  private static InetAddress getAddress(int rank) {
    return InetAddress.ofLiteral("127.1." + rank / 256 + "." + rank % 256);
  }

  private void connectAll(ControlAddress hub) throws IOException {
    var salt = ByteBuffer.allocate(64).put(hub.publicKey()).put(key.getPublicKey());
    byte[] secret = key.agree(hub.publicKey(), salt.array());
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), hub.port());
    for (int rank = 1; rank < rankCount; rank++) {
      var keys = new JobKeys(rank, secret, true);
      Sealer handshakeSealer = keys.createSealer(0, KeyPurpose.CONTROL_HANDSHAKE);
      connections.add(
          new SealedChannel(
              openSocket(address, 2 * rank, handshakeSealer),
              keys.createSealer(0, KeyPurpose.CONTROL),
              keys.createOpener(0, KeyPurpose.CONTROL)));
      receiveBuffers.add(ByteBuffer.allocate(256).flip());
      // Rank 0 keeps its end of the keep-alive socket. Closing this one saves file descriptors.
      openSocket(address, 2 * rank + 1, handshakeSealer).close();
    }
  }

  private static SocketChannel openSocket(InetSocketAddress address, int index, Sealer sealer)
      throws IOException {
    var handshake = ByteBuffer.allocate(Integer.BYTES + Sealer.TAG_BYTES).putInt(index);
    sealer.seal(ByteBuffer.allocate(0), handshake);
    var socket = connectWhenListening(address);
    socket.write(handshake.flip());
    return socket;
  }

  static SocketChannel connectWhenListening(InetSocketAddress address) throws IOException {
    while (true) {
      try {
        return SocketChannel.open(address);
      } catch (ConnectException _) {
        LockSupport.parkNanos(1_000_000);
      }
    }
  }

  /** Returns rank 0's value. */
  private String allGather(IntFunction<String> valueOfRank) throws IOException {
    sendValues(valueOfRank);
    String[] values = receiveValue().split("\n", -1);
    assertThat(values).hasSize(rankCount).endsWith(valueOfRank.apply(rankCount - 1));
    return values[0];
  }

  private void sendValues(IntFunction<String> valueOfRank) throws IOException {
    sendFromAll(ControlFrameType.MESSAGE, rank -> ("+" + valueOfRank.apply(rank)).getBytes(UTF_8));
  }

  private String receiveValue() throws IOException {
    return StartupBarrier.decodeValue(receiveOnAll().body());
  }

  /** Each rank sends one frame to rank 0. */
  void sendFromAll(ControlFrameType type, IntFunction<byte[]> bodyOfRank) throws IOException {
    for (int rank = 1; rank < rankCount; rank++) {
      byteCount +=
          connections
              .get(rank - 1)
              .write(new ControlFrame(type, 0, bodyOfRank.apply(rank)).encode());
      frameCount++;
    }
  }

  /** Each rank receives one frame. Returns that of rank 1. */
  ControlFrame receiveOnAll() throws IOException {
    ControlFrame first = receiveFrame(1);
    for (int rank = 2; rank < rankCount; rank++) {
      assertThat(receiveFrame(rank).type()).isEqualTo(first.type());
    }
    return first;
  }

  ControlFrame receiveFrame(int rank) throws IOException {
    ByteBuffer buffer = receiveBuffers.get(rank - 1);
    ControlFrame frame;
    while ((frame = ControlFrame.decode(buffer)) == null) {
      buffer = ByteBuffer.allocate(2 * buffer.remaining() + 256).put(buffer);
      int readBytes = connections.get(rank - 1).read(buffer);
      assertThat(readBytes).isPositive();
      byteCount += readBytes;
      buffer.flip();
    }
    receiveBuffers.set(rank - 1, ByteBuffer.allocate(buffer.remaining()).put(buffer).flip());
    frameCount++;
    return frame;
  }

  void disconnect(int rank) throws IOException {
    connections.get(rank - 1).close();
  }

  @Override
  public void close() {
    CloseHelper.closeAll(connections);
    CloseHelper.close(udpPeers);
  }
}
