package dev.tutti.aeron.udp;

import static dev.tutti.shaded.aeron.logbuffer.FrameDescriptor.FRAME_ALIGNMENT;
import static dev.tutti.shaded.aeron.protocol.DataHeaderFlyweight.HEADER_LENGTH;
import static dev.tutti.shaded.aeron.protocol.HeaderFlyweight.HDR_TYPE_DATA;
import static dev.tutti.shaded.aeron.protocol.HeaderFlyweight.HDR_TYPE_NAK;
import static dev.tutti.shaded.aeron.protocol.HeaderFlyweight.HDR_TYPE_PAD;
import static dev.tutti.shaded.aeron.protocol.HeaderFlyweight.HDR_TYPE_SM;

import dev.tutti.shaded.aeron.protocol.DataHeaderFlyweight;
import dev.tutti.shaded.aeron.protocol.NakFlyweight;
import dev.tutti.shaded.aeron.protocol.StatusMessageFlyweight;
import dev.tutti.shaded.agrona.BitUtil;
import dev.tutti.shaded.agrona.DirectBuffer;

/**
 * Rejects datagrams that are malformed or belong to another job. Without encryption it is the only
 * check before Aeron.
 */
public final class DatagramValidator {
  private final UdpPeers peers;
  private final DataHeaderFlyweight frame = new DataHeaderFlyweight();
  private final StatusMessageFlyweight status = new StatusMessageFlyweight();
  private final NakFlyweight nak = new NakFlyweight();

  public DatagramValidator(UdpPeers peers) {
    this.peers = peers;
  }

  /**
   * The length of the prefix of {@code datagrams} that can be treated as one datagram: a frame
   * without data, or frames that are consecutive in a log. GRO concatenates a sender's datagrams,
   * even across a lost one.
   */
  int getContiguousLength(DirectBuffer datagrams) {
    int length = datagrams.capacity();
    int end = 0;
    for (long nextPosition = 0; length - end >= HEADER_LENGTH; ) {
      frame.wrap(datagrams, end, HEADER_LENGTH);
      long position = ((long) frame.termId() << Integer.SIZE) + frame.termOffset();
      int type = frame.headerType();
      int byteCount = frame.frameLength();
      boolean isFeedback = type != HDR_TYPE_DATA && type != HDR_TYPE_PAD;
      if (end > 0 && (position != nextPosition || byteCount <= 0 || isFeedback)) {
        return end;
      } else if (type == HDR_TYPE_PAD || byteCount == 0) {
        return end + HEADER_LENGTH;
      } else if (byteCount < 0 || byteCount > length - end) {
        break;
      } else if (isFeedback) {
        return byteCount;
      }
      end += BitUtil.align(byteCount, FRAME_ALIGNMENT);
      nextPosition = position + BitUtil.align(byteCount, FRAME_ALIGNMENT);
    }
    // What remains is shorter than a data frame, such as a NAK, or is malformed.
    return end > 0 && end < length ? end : length;
  }

  /** Returns the peer that sent {@code datagram}, or -1 if no peer of this job would send it. */
  public int findSource(DirectBuffer datagram) {
    int length = datagram.capacity();
    if (length < NakFlyweight.HEADER_LENGTH) {
      return -1;
    }
    frame.wrap(datagram, 0, length);
    if (frame.version() != DataHeaderFlyweight.CURRENT_VERSION) {
      return -1;
    }
    return switch (frame.headerType()) {
      case HDR_TYPE_DATA, HDR_TYPE_PAD -> findDataSource(datagram);
      case HDR_TYPE_SM -> findStatusSource(datagram);
      case HDR_TYPE_NAK -> findNakSource(datagram);
      default -> -1;
    };
  }

  private int findStatusSource(DirectBuffer datagram) {
    int length = datagram.capacity();
    if (length != StatusMessageFlyweight.HEADER_LENGTH || frame.frameLength() != length) {
      return -1;
    }
    status.wrap(datagram, 0, length);
    int peer = findFeedbackSource(status.streamId(), status.sessionId());
    return peer >= 0 && status.isValid(peers.getParameters(peer).termBytes()) ? peer : -1;
  }

  private int findNakSource(DirectBuffer datagram) {
    int length = datagram.capacity();
    if (length != NakFlyweight.HEADER_LENGTH || frame.frameLength() != length) {
      return -1;
    }
    nak.wrap(datagram, 0, length);
    int peer = findFeedbackSource(nak.streamId(), nak.sessionId());
    return peer >= 0 && nak.isValid(peers.getParameters(peer).termBytes()) ? peer : -1;
  }

  /** Feedback carries the ids of the stream that it is about, and flows against it. */
  private int findFeedbackSource(int streamId, int sessionId) {
    int peer = peers.getDestination(sessionId);
    return isStream(streamId, peers.getSource(sessionId), peer) ? peer : -1;
  }

  private boolean isStream(int streamId, int localRank, int peer) {
    return streamId == peers.getStreamId() && localRank == peers.getRank() && peers.isPeer(peer);
  }

  private int findDataSource(DirectBuffer datagram) {
    int length = datagram.capacity();
    if (length < HEADER_LENGTH) {
      return -1;
    }
    int peer = peers.getSource(frame.sessionId());
    int termOffset = frame.termOffset();
    if (!isStream(frame.streamId(), peers.getDestination(frame.sessionId()), peer)
        || termOffset < 0
        || (termOffset | length) % FRAME_ALIGNMENT != 0
        || frame.flags() != DataHeaderFlyweight.BEGIN_AND_END_FLAGS) {
      return -1;
    }
    var parameters = peers.getParameters(peer);
    int termRemaining = parameters.termBytes() - termOffset;
    boolean isHeartbeat =
        length == HEADER_LENGTH && frame.frameLength() == 0 && frame.headerType() == HDR_TYPE_DATA;
    return length <= termRemaining
            && (isHeartbeat
                || hasCompleteFrames(datagram, termRemaining, parameters.datagramBytes()))
        ? peer
        : -1;
  }

  private boolean hasCompleteFrames(DirectBuffer datagram, int termRemaining, int maxFrameBytes) {
    int length = datagram.capacity();
    int sessionId = frame.sessionId();
    for (int offset = 0;
        offset < length;
        offset += BitUtil.align(frame.frameLength(), FRAME_ALIGNMENT)) {
      frame.wrap(datagram, offset, HEADER_LENGTH);
      if (frame.headerType() == HDR_TYPE_PAD) {
        // Padding fills the term, and only its header is sent.
        return offset + HEADER_LENGTH == length && frame.frameLength() == termRemaining - offset;
      }
      if (frame.headerType() != HDR_TYPE_DATA
          || frame.sessionId() != sessionId
          || frame.frameLength() < HEADER_LENGTH
          || frame.frameLength() > Math.min(maxFrameBytes, length - offset)) {
        return false;
      }
    }
    return true;
  }
}
