package dev.tutti.aeron.udp;

import static dev.tutti.shaded.aeron.logbuffer.FrameDescriptor.FRAME_ALIGNMENT;
import static dev.tutti.shaded.aeron.protocol.HeaderFlyweight.HDR_TYPE_DATA;
import static dev.tutti.shaded.aeron.protocol.HeaderFlyweight.HDR_TYPE_PAD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.aeron.crypto.JobKeys;
import dev.tutti.shaded.aeron.protocol.DataHeaderFlyweight;
import dev.tutti.shaded.agrona.BitUtil;
import dev.tutti.shaded.agrona.DirectBuffer;
import dev.tutti.shaded.agrona.collections.MutableLong;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.HashMap;
import java.util.Map;

/**
 * One loopback socket that stands for any number of remote peers of rank 0. Each confirms the
 * frames that it receives, and sends them back. It retransmits nothing, so a test keeps few in
 * flight.
 */
@SuppressWarnings("ByteBufferBackingArray") // The buffers come from DatagramCipher.allocateBuffer.
public final class MockUdpPeers implements AutoCloseable {
  private static final int TERM_BYTES = 512 << 10;
  private static final int DATAGRAM_BYTES = 1408;
  private static final int WINDOW_BYTES = 32 << 10;

  private final DatagramChannel socket = DatagramChannel.open();
  private final ByteBuffer buffer = DatagramCipher.allocateBuffer();
  private final DataHeaderFlyweight frame = new DataHeaderFlyweight();
  private final Map<Integer, MockUdpPeer> mocks = new HashMap<>();

  private record MockUdpPeer(
      UdpPeers table, AeronFrameEncoder encoder, DatagramCipher cipher, MutableLong position) {}

  public MockUdpPeers() throws IOException {
    socket
        .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
        .configureBlocking(false);
  }

  /** What each mock publishes at start-up. */
  public UdpEndpointParameters getParameters() {
    var local = socket.socket();
    return new UdpEndpointParameters(
        UdpEndpointParameters.formatEndpoint(local.getLocalAddress(), local.getLocalPort()),
        TERM_BYTES,
        DATAGRAM_BYTES);
  }

  /**
   * Answers the datagrams that have arrived.
   *
   * @param secret the job's secret, for {@link JobKeys}; the job must encrypt
   * @param realParameters what rank 0 published at start-up
   */
  public void poll(byte[] secret, UdpEndpointParameters realParameters) {
    try {
      for (SocketAddress source; (source = socket.receive(buffer.clear())) != null; ) {
        int length = DatagramCipher.readPlaintextBytes(buffer, 0, buffer.position());
        MockUdpPeer mock =
            mocks.computeIfAbsent(
                DatagramCipher.readDestination(buffer, 0),
                rank -> createMock(rank, secret, realParameters));
        assertThat(mock.cipher.open(buffer, 0, length)).isZero();
        frame.wrap(buffer.array(), DatagramCipher.HEADER_BYTES, length);
        if (frame.headerType() == HDR_TYPE_DATA || frame.headerType() == HDR_TYPE_PAD) {
          answerFrame(mock, source);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static MockUdpPeer createMock(int rank, byte[] secret, UdpEndpointParameters real) {
    var keys = new JobKeys(rank, secret, true);
    var table = new UdpPeers(keys.deriveJobId(), rank, 1);
    table.registerPeer(0, real);
    return new MockUdpPeer(
        table, new AeronFrameEncoder(table), new DatagramCipher(table, keys), new MutableLong());
  }

  private void answerFrame(MockUdpPeer mock, SocketAddress destination) throws IOException {
    int sessionId = frame.sessionId();
    long position = mock.position.get();
    assertThat(mock.table.getParameters(0).computePosition(frame.termId(), frame.termOffset()))
        .isEqualTo(position);
    if (frame.frameLength() > 0) {
      position += BitUtil.align(frame.frameLength(), FRAME_ALIGNMENT);
      mock.position.set(position);
      frame.sessionId(mock.table.getSessionId(mock.table.getRank(), 0));
      sendSealed(mock, frame.capacity(), destination);
    }
    DirectBuffer status =
        mock.encoder.encodeStatus(0, sessionId, position, position + WINDOW_BYTES);
    status.getBytes(0, buffer.array(), DatagramCipher.HEADER_BYTES, status.capacity());
    sendSealed(mock, status.capacity(), destination);
  }

  private void sendSealed(MockUdpPeer mock, int length, SocketAddress destination)
      throws IOException {
    mock.cipher.seal(0, buffer.clear(), 0, length);
    socket.send(buffer.limit(length + DatagramCipher.OVERHEAD_BYTES), destination);
    buffer.clear();
  }

  /** Frees the mocks' state, so that a test can measure the real rank's heap. */
  void forgetPeers() {
    mocks.clear();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
