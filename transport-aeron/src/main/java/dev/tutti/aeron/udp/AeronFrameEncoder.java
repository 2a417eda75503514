package dev.tutti.aeron.udp;

import static dev.tutti.shaded.aeron.protocol.DataHeaderFlyweight.HEADER_LENGTH;
import static dev.tutti.shaded.aeron.protocol.HeaderFlyweight.HDR_TYPE_DATA;
import static dev.tutti.shaded.aeron.protocol.HeaderFlyweight.HDR_TYPE_PAD;
import static dev.tutti.shaded.aeron.protocol.HeaderFlyweight.HDR_TYPE_SETUP;
import static dev.tutti.shaded.aeron.protocol.HeaderFlyweight.HDR_TYPE_SM;

import dev.tutti.shaded.aeron.protocol.DataHeaderFlyweight;
import dev.tutti.shaded.aeron.protocol.SetupFlyweight;
import dev.tutti.shaded.aeron.protocol.StatusMessageFlyweight;
import dev.tutti.shaded.agrona.DirectBuffer;
import java.nio.ByteBuffer;

/**
 * Encodes Aeron's frames without data, in native memory. Each result is valid until the next one of
 * its type. {@code peer} is the other end of the stream.
 */
final class AeronFrameEncoder {
  private final UdpPeers peers;
  private final DataHeaderFlyweight header =
      new DataHeaderFlyweight(ByteBuffer.allocateDirect(HEADER_LENGTH));
  private final StatusMessageFlyweight status =
      new StatusMessageFlyweight(ByteBuffer.allocateDirect(StatusMessageFlyweight.HEADER_LENGTH));
  private final SetupFlyweight setup =
      new SetupFlyweight(ByteBuffer.allocateDirect(SetupFlyweight.HEADER_LENGTH));

  AeronFrameEncoder(UdpPeers peers) {
    this.peers = peers;
    header.streamId(peers.getStreamId()).flags(DataHeaderFlyweight.BEGIN_AND_END_FLAGS);
    status.streamId(peers.getStreamId()).headerType(HDR_TYPE_SM).frameLength(status.capacity());
    setup.streamId(peers.getStreamId()).headerType(HDR_TYPE_SETUP).frameLength(setup.capacity());
  }

  /** Says that the stream to {@code peer} ends at {@code position}. */
  DirectBuffer encodeHeartbeat(int peer, long position) {
    return encodeHeader(peer, HDR_TYPE_DATA, position, 0);
  }

  /** Says that the stream to {@code peer} skips the rest of a term. */
  DirectBuffer encodePadding(int peer, long position, int byteCount) {
    return encodeHeader(peer, HDR_TYPE_PAD, position, byteCount);
  }

  private DirectBuffer encodeHeader(int peer, int type, long position, int frameBytes) {
    var parameters = peers.getParameters(peer);
    return header
        .sessionId(peers.getSessionId(peers.getRank(), peer))
        .termId(parameters.computeTermId(position))
        .termOffset(parameters.computeTermOffset(position))
        .headerType(type)
        .frameLength(frameBytes);
  }

  /** Says that a stream is consumed up to {@code position}, and may be sent up to {@code limit}. */
  DirectBuffer encodeStatus(int peer, int sessionId, long position, long limit) {
    var parameters = peers.getParameters(peer);
    return status
        .sessionId(sessionId)
        .consumptionTermId(parameters.computeTermId(position))
        .consumptionTermOffset(parameters.computeTermOffset(position))
        .receiverWindowLength((int) (limit - position));
  }

  /** Starts an image of the stream from {@code peer} at {@code position}. */
  SetupFlyweight encodeSetup(int peer, long position) {
    var parameters = peers.getParameters(peer);
    return setup
        .sessionId(peers.getSessionId(peer, peers.getRank()))
        .activeTermId(parameters.computeTermId(position))
        .termOffset(parameters.computeTermOffset(position))
        .termLength(parameters.termBytes())
        .mtuLength(parameters.datagramBytes());
  }
}
