package dev.tutti.aeron.udp;

import dev.tutti.shaded.aeron.driver.media.NetworkUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/**
 * The address and the limits of a rank's UDP link. A pair of ranks uses the smaller of each length.
 *
 * @param endpoint its address and port, in the syntax of an Aeron channel
 * @param datagramBytes the length of the largest datagram, before encryption
 */
public record UdpEndpointParameters(String endpoint, int termBytes, int datagramBytes) {
  private static final int MIN_WINDOW_BYTES = 32 << 10;

  public String encode() {
    return String.join(" ", endpoint, Integer.toString(termBytes), Integer.toString(datagramBytes));
  }

  public static UdpEndpointParameters decode(String encoded) {
    var fields = encoded.split(" ", -1);
    return new UdpEndpointParameters(
        fields[0], Integer.parseInt(fields[1]), Integer.parseInt(fields[2]));
  }

  static String formatEndpoint(InetAddress ip, int port) {
    return NetworkUtil.formatAddressAndPort(ip, port);
  }

  InetSocketAddress toSocketAddress() {
    int colon = endpoint.lastIndexOf(':');
    return new InetSocketAddress(
        InetAddress.ofLiteral(endpoint.substring(0, colon)),
        Integer.parseInt(endpoint.substring(colon + 1)));
  }

  UdpEndpointParameters limitTo(UdpEndpointParameters other) {
    return new UdpEndpointParameters(
        endpoint,
        Math.min(termBytes, other.termBytes),
        Math.min(datagramBytes, other.datagramBytes));
  }

  /** Every receiver grants this much, so a sender need not wait for the first status message. */
  static int computeMinWindowBytes(int datagramBytes) {
    return Math.max(2 * datagramBytes, MIN_WINDOW_BYTES);
  }

  /** The number of bytes that precede this offset in the stream. */
  long computePosition(int termId, int termOffset) {
    return (long) termId * termBytes + termOffset;
  }

  int computeTermId(long position) {
    return (int) (position / termBytes);
  }

  int computeTermOffset(long position) {
    return (int) position & (termBytes - 1);
  }
}
