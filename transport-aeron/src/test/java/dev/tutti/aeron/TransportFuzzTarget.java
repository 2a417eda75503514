package dev.tutti.aeron;

import static dev.tutti.shaded.aeron.protocol.DataHeaderFlyweight.HEADER_LENGTH;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.aeron.common.TransportException;
import dev.tutti.aeron.control.ControlFrame;
import dev.tutti.aeron.udp.DatagramValidator;
import dev.tutti.aeron.udp.UdpEndpointParameters;
import dev.tutti.aeron.udp.UdpPeers;
import dev.tutti.shaded.aeron.protocol.DataHeaderFlyweight;
import dev.tutti.shaded.agrona.BitUtil;
import dev.tutti.shaded.agrona.concurrent.UnsafeBuffer;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.SplittableRandom;

/** A Jazzer target that passes arbitrary bytes to every decoder in this module. */
public final class TransportFuzzTarget {
  static final int TERM_BYTES = 65_536;
  private static final int DATAGRAM_BYTES = 1408;
  private static final int STREAM = 7;
  private static final int FIRST_SESSION = 100;

  /** The session from rank 1 to rank 0. */
  private static final int SESSION = FIRST_SESSION + (1 << 16);

  /** Valid datagrams from rank 1: heartbeat, data and padding. */
  static final List<byte[]> DATAGRAMS =
      List.of(
          createDataFrame(DataHeaderFlyweight.HDR_TYPE_DATA, TERM_BYTES - 32, 0, 32),
          createDataFrame(DataHeaderFlyweight.HDR_TYPE_DATA, 64, 70, 96),
          createDataFrame(DataHeaderFlyweight.HDR_TYPE_PAD, TERM_BYTES - 640, 640, 32));

  private TransportFuzzTarget() {}

  public static void fuzzerTestOneInput(byte[] input) {
    decodeBootstrapRecord(new String(input, ISO_8859_1));
    decodeBootstrapRecord(BootstrapText.FORMAT + Base64.getUrlEncoder().encodeToString(input));
    decodeControlFrames(input);
    if (isValidDatagram(input) && input[6] <= DataHeaderFlyweight.HDR_TYPE_DATA) {
      assertFramesStayInTerm(input);
    }
  }

  static boolean isValidDatagram(byte[] datagram) {
    var peers = new UdpPeers(((long) STREAM << 32) | FIRST_SESSION, 0, 3);
    peers.registerPeer(1, new UdpEndpointParameters("", TERM_BYTES, DATAGRAM_BYTES));
    return new DatagramValidator(peers).findSource(new UnsafeBuffer(datagram)) == 1;
  }

  /** Walks the frames as a subscriber would. */
  private static void assertFramesStayInTerm(byte[] datagram) {
    var frame = new DataHeaderFlyweight(new UnsafeBuffer(datagram));
    assertThat(List.of(frame.streamId(), frame.sessionId())).containsExactly(STREAM, SESSION);
    long termOffset = frame.termOffset();
    int offset = 0;
    while (offset < datagram.length && frame.frameLength() != 0) {
      frame.wrap(datagram, offset, HEADER_LENGTH);
      boolean padding = frame.headerType() == DataHeaderFlyweight.HDR_TYPE_PAD;
      assertThat(frame.frameLength())
          .isBetween(32, padding ? TERM_BYTES : datagram.length - offset);
      assertThat(padding || frame.sessionId() == SESSION).isTrue();
      offset += BitUtil.align(frame.frameLength(), 32);
    }
    assertThat(termOffset).isNotNegative();
    assertThat(termOffset + offset).isLessThanOrEqualTo(TERM_BYTES);
  }

  private static void decodeBootstrapRecord(String line) {
    BootstrapRecord decoded;
    try {
      decoded = BootstrapRecord.decode(0, line);
    } catch (TransportException e) {
      return;
    }
    try {
      assertThat(AddressSelector.selectAddresses(List.of(decoded.host(), decoded.host())))
          .hasSize(2);
    } catch (TransportException e) {
      assertThat(e).hasMessageContaining("Candidates");
    }
  }

  private static void decodeControlFrames(byte[] input) {
    var in = ByteBuffer.wrap(input);
    try {
      int start = 0;
      for (ControlFrame message;
          (message = ControlFrame.decode(in)) != null;
          start = in.position()) {
        assertThat(message.encode()).isEqualTo(in.slice(start, in.position() - start));
      }
      assertThat(in.position()).isEqualTo(start);
    } catch (ProtocolException e) {
      assertThat(e).hasMessageStartingWith("invalid control frame");
    }
  }

  static byte[] mutate(byte[] sample, SplittableRandom random) {
    int length = random.nextInt(4) == 0 ? random.nextInt(2 * sample.length) : sample.length;
    byte[] bytes = Arrays.copyOf(sample, length);
    for (int changes = random.nextInt(3); changes > 0 && length > 0; changes--) {
      bytes[random.nextInt(length)] = (byte) random.nextInt();
    }
    return bytes;
  }

  private static byte[] createDataFrame(
      int type, int termOffset, int frameBytes, int datagramBytes) {
    byte[] bytes = new byte[datagramBytes];
    new DataHeaderFlyweight(new UnsafeBuffer(bytes))
        .streamId(STREAM)
        .sessionId(SESSION)
        .termOffset(termOffset)
        .flags(DataHeaderFlyweight.BEGIN_AND_END_FLAGS)
        .headerType(type)
        .frameLength(frameBytes);
    return bytes;
  }
}
