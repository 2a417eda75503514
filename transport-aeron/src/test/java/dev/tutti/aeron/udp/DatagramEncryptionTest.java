package dev.tutti.aeron.udp;

import static dev.tutti.shaded.aeron.protocol.DataHeaderFlyweight.HEADER_LENGTH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.aeron.crypto.JobKeys;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.DatagramChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two ranks whose datagrams pass through the test's own relay, which records or modifies them. */
@Timeout(60)
class DatagramEncryptionTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  @TempDir Path directory;

  private final SplittableRandom random = new SplittableRandom(3);

  private interface RelayPolicy {
    /** Returns the datagrams to deliver in place of {@code datagram}. */
    List<byte[]> relay(byte[] datagram);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void capturedTrafficShowsPayloadAndAeronHeadersOnlyWithoutEncryption(boolean encrypting)
      throws IOException {
    var captured = new ArrayList<byte[]>();
    // Loss adds NAKs, probes and retransmissions to the capture.
    long retransmissions =
        exchangeThroughRelay(
            encrypting,
            datagram -> {
              captured.add(datagram);
              return random.nextInt(20) == 0 ? List.of() : List.of(datagram);
            });
    assertThat(retransmissions).isPositive();

    long jobId = new JobKeys(0, UdpTestRank.SECRET, true).deriveJobId();
    byte[] marker = allocate(Long.BYTES).putLong(UdpTestRank.MARKER).array();
    byte[] streamId = allocate(Integer.BYTES).putInt((int) (jobId >>> 32)).array();
    assertThat(captured).allMatch(datagram -> datagram.length <= 1472);
    if (encrypting) {
      assertThat(captured).noneMatch(datagram -> contains(datagram, marker));
      // Four random bytes match somewhere in about one capture of a few thousand.
      assertThat(captured).filteredOn(datagram -> contains(datagram, streamId)).hasSizeLessThan(3);
      assertThat(captured)
          .map(datagram -> List.of(datagram[0], ByteBuffer.wrap(datagram).getLong(8)))
          .as("source rank and nonce")
          .doesNotHaveDuplicates();
    } else {
      assertThat(captured).anyMatch(datagram -> contains(datagram, marker));
      assertThat(captured).allMatch(datagram -> contains(datagram, streamId));
    }
  }

  @Test
  void alteredAndReplayedDatagramsDoNotAffectDelivery() throws IOException {
    var history = new ArrayList<byte[]>();
    long retransmissions =
        exchangeThroughRelay(
            true,
            datagram -> {
              history.add(datagram);
              byte[] altered = datagram.clone();
              // Half of the flips hit the last bytes of a payload, where a receiver would see them.
              int index =
                  random.nextBoolean() ? random.nextInt(altered.length) : altered.length - 17;
              altered[index] ^= (byte) (1 << random.nextInt(8));
              // The history holds both directions, so this also reflects datagrams to their sender.
              byte[] replayed = history.get(random.nextInt(history.size()));
              return switch (random.nextInt(10)) {
                case 0 -> List.of(altered);
                case 1 -> List.of(Arrays.copyOf(datagram, random.nextInt(datagram.length)));
                default -> List.of(altered, replayed, datagram);
              };
            });
    assertThat(retransmissions).isPositive();
  }

  @Test
  void cipherOpensEachDatagramOnceAndRejectsEveryAlteredBit() {
    var sender = createCipher(1, UdpTestRank.SECRET);
    var receiver = createCipher(0, UdpTestRank.SECRET);
    byte[] first = seal(sender);
    byte[] second = seal(sender);
    for (int bit = 0; bit < first.length * Byte.SIZE; bit++) {
      byte[] altered = first.clone();
      altered[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
      assertThat(open(receiver, altered)).as("bit %d", bit).isEqualTo(-1);
    }
    assertThat(open(receiver, seal(createCipher(1, new byte[32])))).as("other job").isEqualTo(-1);
    assertThat(Stream.of(second, first, second, first).map(sealed -> open(receiver, sealed)))
        .containsExactly(1, 1, -1, -1);
  }

  @Test
  void replayWindowAcceptsEachRecentCounterExactlyOnce() {
    var window = new ReplayWindow();
    var accepted = new HashSet<Long>();
    long highest = 0;
    for (int i = 0; i < 50_000; i++) {
      long counter = highest + random.nextInt(-1500, random.nextInt(100) == 0 ? 5000 : 30);
      boolean fresh = window.isFresh(counter);
      if (counter < 0 || accepted.contains(counter)) {
        assertThat(fresh).as("counter %d", counter).isFalse();
      } else if (counter >= highest - ReplayWindow.MIN_LENGTH) {
        assertThat(fresh).as("counter %d", counter).isTrue();
      }
      if (fresh) {
        window.record(counter);
        accepted.add(counter);
        highest = Math.max(highest, counter);
      }
    }
  }

  /** Exchanges frames until all have arrived in order, and returns the retransmission count. */
  private long exchangeThroughRelay(boolean encrypting, RelayPolicy policy) throws IOException {
    int frameCount = 600;
    try (var zero = new UdpTestRank(0, 2, 64 << 10, encrypting, 0, directory);
        var one = new UdpTestRank(1, 2, 64 << 10, encrypting, 0, directory);
        var relay = DatagramChannel.open()) {
      relay.bind(new InetSocketAddress(LOOPBACK, 0)).configureBlocking(false);
      var ranks = List.of(zero, one);
      var local = zero.link.getLocalParameters();
      String endpoint =
          UdpEndpointParameters.formatEndpoint(LOOPBACK, relay.socket().getLocalPort());
      for (var rank : ranks) {
        rank.registerPeers(
            _ -> new UdpEndpointParameters(endpoint, local.termBytes(), local.datagramBytes()));
      }
      var buffer = ByteBuffer.allocate(UdpSocket.MAX_BYTES);
      while (Math.min(zero.receivedCounts[1], one.receivedCounts[0]) < frameCount) {
        for (int rank = 0; rank < 2; rank++) {
          var sender = ranks.get(rank);
          int maxBytes = sender.link.getMaxFrameBytes(1 - rank);
          int byteCount = random.nextBoolean() ? maxBytes : 32 * random.nextInt(1, 20);
          sender.trySend(
              1 - rank, byteCount, Math.min(3, frameCount - sender.sentCounts[1 - rank]));
          sender.poll();
        }
        for (SocketAddress source; (source = relay.receive(buffer.clear())) != null; ) {
          var destination = source.equals(local.toSocketAddress()) ? one : zero;
          for (byte[] datagram : policy.relay(Arrays.copyOf(buffer.array(), buffer.position()))) {
            relay.send(
                ByteBuffer.wrap(datagram), destination.link.getLocalParameters().toSocketAddress());
          }
        }
      }
      return zero.link.countRetransmissions() + one.link.countRetransmissions();
    }
  }

  private static DatagramCipher createCipher(int rank, byte[] secret) {
    var peers = new UdpPeers(0, rank, 4);
    IntStream.range(0, 4)
        .forEach(peer -> peers.registerPeer(peer, new UdpEndpointParameters("", 0, 0)));
    return new DatagramCipher(peers, new JobKeys(rank, secret, true));
  }

  @SuppressWarnings("ByteBufferBackingArray") // The buffer is allocated here.
  private static byte[] seal(DatagramCipher cipher) {
    var buffer = allocate(HEADER_LENGTH + DatagramCipher.OVERHEAD_BYTES);
    cipher.seal(0, buffer, 0, HEADER_LENGTH);
    return buffer.array();
  }

  private static int open(DatagramCipher cipher, byte[] sealed) {
    var buffer = allocate(sealed.length).put(sealed);
    int length = DatagramCipher.readPlaintextBytes(buffer, 0, sealed.length);
    return length < 0 ? -1 : cipher.open(buffer, 0, length);
  }

  private static ByteBuffer allocate(int byteCount) {
    return ByteBuffer.allocate(byteCount).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static boolean contains(byte[] datagram, byte[] pattern) {
    return IntStream.rangeClosed(0, datagram.length - pattern.length)
        .anyMatch(i -> Arrays.equals(datagram, i, i + pattern.length, pattern, 0, pattern.length));
  }
}
