package dev.tutti.aeron.udp;

import static dev.tutti.shaded.aeron.protocol.HeaderFlyweight.HDR_TYPE_DATA;
import static dev.tutti.shaded.aeron.protocol.HeaderFlyweight.HDR_TYPE_NAK;
import static dev.tutti.shaded.aeron.protocol.HeaderFlyweight.HDR_TYPE_PAD;
import static dev.tutti.shaded.aeron.protocol.HeaderFlyweight.HDR_TYPE_SM;
import static java.util.Objects.requireNonNull;

import dev.tutti.aeron.common.FirstErrorHandler;
import dev.tutti.aeron.common.RankDirectory;
import dev.tutti.shaded.aeron.logbuffer.FragmentHandler;
import dev.tutti.shaded.aeron.logbuffer.Header;
import dev.tutti.shaded.aeron.protocol.DataHeaderFlyweight;
import dev.tutti.shaded.aeron.protocol.NakFlyweight;
import dev.tutti.shaded.aeron.protocol.StatusMessageFlyweight;
import dev.tutti.shaded.agrona.DirectBuffer;
import dev.tutti.transport.Transport.Receiver;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A rank's channels to and from its peers, and the dispatch of datagrams to them. */
final class UdpChannels
    implements DatagramReceiver.DatagramHandler,
        UdpDriver.DriverOutput,
        FragmentHandler,
        AutoCloseable {
  private final UdpPeers peers;
  private final DatagramSender sender;
  private final AeronFrameEncoder encoder;
  private final UdpDriverPool drivers;
  private final LogCache logCache;
  private final @Nullable SendChannel[] sendChannels;
  private final @Nullable ReceiveChannel[] receiveChannels;

  // Polling and maintenance visit only these, so that their cost does not grow with the peers.
  private final ArrayDeque<ReceiveChannel> readyChannels = new ArrayDeque<>();
  private final List<ReceiveChannel> channelsWithGaps = new ArrayList<>();
  private final List<SendChannel> probingChannels = new ArrayList<>();

  private final DataHeaderFlyweight driverFrame = new DataHeaderFlyweight();
  private final StatusMessageFlyweight status = new StatusMessageFlyweight();
  private final NakFlyweight nak = new NakFlyweight();

  private @Nullable Receiver receiver;
  private int polledPeer;

  UdpChannels(
      UdpPeers peers,
      DatagramSender sender,
      RankDirectory directory,
      UdpLimits limits,
      FirstErrorHandler errorHandler) {
    this.peers = peers;
    this.sender = sender;
    sendChannels = new SendChannel[peers.getRankCount()];
    receiveChannels = new ReceiveChannel[peers.getRankCount()];
    encoder = new AeronFrameEncoder(peers);
    drivers = new UdpDriverPool(peers, directory, limits, this, errorHandler);
    logCache = new LogCache(drivers);
  }

  /** Returns the channel to {@code peer}, which then probes until the peer has confirmed it. */
  SendChannel activateSendChannel(int peer) {
    SendChannel channel = sendChannels[peer];
    if (channel == null) {
      channel = new SendChannel(peer, peers, sender, encoder, logCache);
      sendChannels[peer] = channel;
    }
    if (channel.startProbing()) {
      probingChannels.add(channel);
    }
    return channel;
  }

  /** Null if it has never been used. */
  @Nullable SendChannel findSendChannel(int peer) {
    return sendChannels[peer];
  }

  ReceiveChannel getReceiveChannel(int peer) {
    ReceiveChannel channel = receiveChannels[peer];
    if (channel == null) {
      channel = new ReceiveChannel(peer, peers, sender, encoder, logCache);
      receiveChannels[peer] = channel;
    }
    return channel;
  }

  @Override
  public void onDatagram(int source, DataHeaderFlyweight datagram) {
    int type = datagram.headerType();
    if (type == HDR_TYPE_DATA || type == HDR_TYPE_PAD) {
      onData(getReceiveChannel(source), datagram);
      return;
    }
    SendChannel channel = sendChannels[source];
    if (channel != null && type == HDR_TYPE_SM) {
      status.wrap(datagram, 0, datagram.capacity());
      channel.onStatus(status);
    } else if (channel != null) {
      channel.onNak(datagram);
    }
  }

  private void onData(ReceiveChannel channel, DataHeaderFlyweight datagram) {
    boolean hadGap = channel.mayHaveGap();
    if (channel.onDatagram(datagram) && channel.markQueued()) {
      readyChannels.add(channel);
    }
    if (!hadGap && channel.mayHaveGap() && !channelsWithGaps.contains(channel)) {
      channelsWithGaps.add(channel);
    }
  }

  @Override
  public void onRetransmission(ByteBuffer frames) {
    driverFrame.wrap(frames, frames.position(), frames.remaining());
    requireNonNull(sendChannels[peers.getDestination(driverFrame.sessionId())])
        .retransmit(driverFrame);
  }

  @Override
  public void onFeedback(ByteBuffer frame) {
    driverFrame.wrap(frame, frame.position(), frame.remaining());
    if (driverFrame.headerType() == HDR_TYPE_NAK) {
      nak.wrap(driverFrame, 0, driverFrame.capacity());
      sender.sendFrame(peers.getSource(nak.sessionId()), nak);
    } else if (driverFrame.headerType() == HDR_TYPE_SM && driverFrame.flags() == 0) {
      status.wrap(driverFrame, 0, driverFrame.capacity());
      getReceiveChannel(peers.getSource(status.sessionId())).onDriverStatus(status);
    }
  }

  /** Delivers at most one frame from each peer, and returns their number. */
  int pollFrames(Receiver receiver) {
    int frameCount = 0;
    for (int i = readyChannels.size(); i > 0; i--) {
      ReceiveChannel channel = readyChannels.removeFirst();
      this.receiver = receiver;
      polledPeer = channel.getPeer();
      try {
        frameCount += channel.poll(this);
      } finally {
        if (channel.isQueued()) {
          readyChannels.add(channel);
        }
      }
    }
    return frameCount;
  }

  @Override
  public void onFragment(DirectBuffer log, int offset, int length, Header header) {
    requireNonNull(receiver).onFrame(polledPeer, log.addressOffset() + offset, length);
  }

  /** Sends NAKs and probes, and returns the number of peers that need another call soon. */
  int recoverLosses(long nowNs) {
    if (!channelsWithGaps.isEmpty()) {
      channelsWithGaps.removeIf(channel -> !channel.mayHaveGap());
      channelsWithGaps.stream()
          .map(ReceiveChannel::getDriver)
          .distinct()
          .forEach(UdpDriver::emitFeedback);
    }
    probingChannels.removeIf(SendChannel::stopProbingIfConfirmed);
    int work = 0;
    for (int i = 0; i < probingChannels.size(); i++) {
      work += probingChannels.get(i).sendProbeIfDue(nowNs) ? 1 : 0;
    }
    return work;
  }

  LogCache getLogCache() {
    return logCache;
  }

  long countRetransmissions() {
    return drivers.countRetransmissions();
  }

  @Override
  public void close() {
    drivers.close();
  }
}
