package dev.tutti.aeron.udp;

import static dev.tutti.shaded.aeron.protocol.DataHeaderFlyweight.HDR_TYPE_DATA;
import static dev.tutti.shaded.aeron.protocol.DataHeaderFlyweight.HDR_TYPE_PAD;
import static dev.tutti.shaded.aeron.protocol.DataHeaderFlyweight.HEADER_LENGTH;
import static dev.tutti.shaded.aeron.protocol.HeaderFlyweight.HDR_TYPE_NAK;
import static dev.tutti.shaded.aeron.protocol.HeaderFlyweight.HDR_TYPE_SM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.shaded.aeron.protocol.DataHeaderFlyweight;
import dev.tutti.shaded.agrona.concurrent.UnsafeBuffer;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(20)
class GsoBatchTest {
  private static final int DATAGRAM_BYTES = 1472;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void datagramsArriveAsTheyWereAdded(boolean portable) throws IOException {
    var random = new Random(11);
    byte[] contents = new byte[128 * DATAGRAM_BYTES];
    random.nextBytes(contents);
    var log = new UnsafeBuffer(ByteBuffer.allocateDirect(contents.length).put(contents));
    var loopback = InetAddress.getLoopbackAddress();
    var peers = new UdpPeers(1, 0, 2);
    try (var in = new NioUdpSocket(loopback, 1 << 20, peers);
        var out =
            portable
                ? new NioUdpSocket(loopback, 1 << 20, peers)
                : UdpSocket.open(loopback, 1 << 20, peers)) {
      String endpoint = UdpEndpointParameters.formatEndpoint(loopback, in.getPort());
      peers.registerPeer(1, new UdpEndpointParameters(endpoint, 1 << 16, DATAGRAM_BYTES));
      var sender = new DatagramSender(out, peers, null);
      for (int round = 0; round < 50; round++) {
        List<ByteBuffer> expected = new ArrayList<>();
        int offset = 0;
        // The first rounds have only full datagrams, and more than fit in one batch.
        for (int remaining = round < 2 ? 50 : 1 + random.nextInt(50); remaining > 0; remaining--) {
          int length =
              round < 2 || random.nextInt(8) > 0
                  ? DATAGRAM_BYTES
                  : 32 + random.nextInt(DATAGRAM_BYTES - 32);
          offset += round >= 2 && random.nextInt(8) == 0 ? DATAGRAM_BYTES : 0;
          sender.addDatagram(1, log.addressOffset() + offset, length);
          expected.add(ByteBuffer.wrap(contents, offset, length));
          offset += length;
        }
        sender.flush();
        byte[] read = new byte[UdpSocket.MAX_BYTES];
        for (ByteBuffer datagram : expected) {
          int length;
          while ((length = in.receive(MemorySegment.ofArray(read))) == 0) {
            Thread.onSpinWait();
          }
          assertThat(ByteBuffer.wrap(read, 0, length)).as("round %d", round).isEqualTo(datagram);
        }
      }
    } finally {
      Reference.reachabilityFence(log);
    }
  }

  @Test
  void feedbackIsSeparatedFromDataAndFromOtherFeedback() {
    var status = new TestDatagram(HDR_TYPE_SM, 0, 36, 36);
    var nak = new TestDatagram(HDR_TYPE_NAK, 0, 28, 28);
    assertThat(getContiguousLength(createDatagram(0, 64), status)).isEqualTo(64);
    assertThat(getContiguousLength(createDatagram(0, 64), nak)).isEqualTo(64);
    assertThat(getContiguousLength(status, status)).isEqualTo(36);
    assertThat(getContiguousLength(nak, nak)).isEqualTo(28);
    assertThat(getContiguousLength(nak)).isEqualTo(28);
  }

  @Test
  void consecutiveFramesAreContiguous() {
    assertThat(
            getContiguousLength(
                createDatagram(0, DATAGRAM_BYTES),
                createDatagram(DATAGRAM_BYTES, DATAGRAM_BYTES),
                createDatagram(2 * DATAGRAM_BYTES, 70)))
        .isEqualTo(2 * DATAGRAM_BYTES + 96);
  }

  @Test
  void contiguousRangeEndsAtLostDatagram() {
    assertThat(
            getContiguousLength(
                createDatagram(0, DATAGRAM_BYTES),
                createDatagram(DATAGRAM_BYTES, DATAGRAM_BYTES),
                createDatagram(3 * DATAGRAM_BYTES, DATAGRAM_BYTES)))
        .isEqualTo(2 * DATAGRAM_BYTES);
  }

  @Test
  void contiguousRangeEndsAtTermEnd() {
    var padding = new TestDatagram(HDR_TYPE_PAD, DATAGRAM_BYTES, 640, HEADER_LENGTH);
    assertThat(
            getContiguousLength(
                createDatagram(0, DATAGRAM_BYTES), padding, createDatagram(0, DATAGRAM_BYTES)))
        .isEqualTo(DATAGRAM_BYTES + HEADER_LENGTH);
  }

  @Test
  void contiguousRangeExcludesHeartbeats() {
    var heartbeat = new TestDatagram(HDR_TYPE_DATA, DATAGRAM_BYTES, 0, HEADER_LENGTH);
    assertThat(getContiguousLength(createDatagram(0, DATAGRAM_BYTES), heartbeat))
        .isEqualTo(DATAGRAM_BYTES);
    assertThat(getContiguousLength(heartbeat, heartbeat)).isEqualTo(HEADER_LENGTH);
  }

  private record TestDatagram(int type, int termOffset, int frameLength, int bytesSent) {}

  private static TestDatagram createDatagram(int termOffset, int frameLength) {
    return new TestDatagram(HDR_TYPE_DATA, termOffset, frameLength, (frameLength + 31) & -32);
  }

  private static int getContiguousLength(TestDatagram... datagrams) {
    var read = ByteBuffer.allocateDirect(1 << 16);
    var header = new DataHeaderFlyweight();
    for (TestDatagram datagram : datagrams) {
      header.wrap(read, read.position(), HEADER_LENGTH);
      header
          .termOffset(datagram.termOffset)
          .headerType(datagram.type)
          .frameLength(datagram.frameLength);
      read.position(read.position() + datagram.bytesSent);
    }
    return new DatagramValidator(new UdpPeers(1, 0, 2))
        .getContiguousLength(new UnsafeBuffer(read, 0, read.position()));
  }
}
