package dev.tutti.aeron.udp;

import static dev.tutti.shaded.aeron.logbuffer.FrameDescriptor.FRAME_ALIGNMENT;
import static dev.tutti.shaded.agrona.BitUtil.CACHE_LINE_LENGTH;

import dev.tutti.aeron.common.InterfaceInfo;
import dev.tutti.shaded.aeron.driver.Configuration;
import dev.tutti.shaded.aeron.logbuffer.FrameDescriptor;
import java.io.IOException;

/**
 * The lengths of a rank's UDP buffers.
 *
 * @param socketBytes the length of each socket buffer
 * @param datagramBytes the length of the largest datagram, before encryption
 * @param windowBytes how much a peer may send that this rank has not consumed
 */
public record UdpLimits(int termBytes, int socketBytes, int datagramBytes, int windowBytes) {
  private static final int SOCKET_BYTES = 16 << 20;

  /** More peers seldom fill their windows at once. If they do, the overflow is retransmitted. */
  private static final int MAX_SIMULTANEOUS_SENDERS = 8;

  public static UdpLimits compute(
      InterfaceInfo address, int remotePeerCount, int termBytes, boolean encrypting)
      throws IOException {
    int socketBytes = UdpSocket.probeBufferBytes(SOCKET_BYTES);
    int payloadBytes =
        address.getMaxDatagramBytes() - (encrypting ? DatagramCipher.OVERHEAD_BYTES : 0);
    // The engine fills frames in whole cache lines, and a GSO batch needs full datagrams.
    int datagramBytes =
        Math.min(payloadBytes, computeMaxMtu(termBytes, socketBytes)) & -CACHE_LINE_LENGTH;
    int windowBytes =
        Math.clamp(
            socketBytes / Math.min(remotePeerCount, MAX_SIMULTANEOUS_SENDERS),
            UdpEndpointParameters.computeMinWindowBytes(datagramBytes),
            termBytes / 2);
    return new UdpLimits(termBytes, socketBytes, datagramBytes, windowBytes);
  }

  /** The largest MTU that Aeron accepts. */
  static int computeMaxMtu(int termBytes, int socketBytes) {
    int maxBytes = Math.min(Configuration.MAX_UDP_PAYLOAD_LENGTH, socketBytes / 2);
    return Math.min(maxBytes, FrameDescriptor.computeMaxMessageLength(termBytes))
        & -FRAME_ALIGNMENT;
  }

  /** The size of the drivers that a rank may start beyond its first, without their logs. */
  public static long computeExtraDriverBytes(int remotePeerCount) {
    return UdpDriverPool.computeExtraFileBytes(computeLogCount(remotePeerCount));
  }

  /** The number of logs to plan for. Each peer needs one to send from and one to receive into. */
  public static int computeLogCount(int remotePeerCount) {
    return Math.min(2 * remotePeerCount, LogCache.MAX_LOG_COUNT);
  }
}
