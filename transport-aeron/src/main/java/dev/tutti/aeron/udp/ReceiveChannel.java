package dev.tutti.aeron.udp;

import static java.util.Objects.requireNonNull;

import dev.tutti.shaded.aeron.Image;
import dev.tutti.shaded.aeron.Subscription;
import dev.tutti.shaded.aeron.driver.CongestionControl;
import dev.tutti.shaded.aeron.logbuffer.FragmentHandler;
import dev.tutti.shaded.aeron.protocol.DataHeaderFlyweight;
import dev.tutti.shaded.aeron.protocol.StatusMessageFlyweight;
import org.jspecify.annotations.Nullable;

/**
 * The stream from one peer, which an Aeron image puts in order. It answers each tail-loss probe
 * with the exact position consumed, since Aeron reports only quarters of the window.
 */
final class ReceiveChannel implements LogCache.LogOwner {
  private final int peer;
  private final int sessionId;
  private final UdpEndpointParameters parameters;
  private final DatagramSender sender;
  private final AeronFrameEncoder encoder;
  private final LogCache logCache;

  // Null while the log is closed.
  private @Nullable UdpDriver driver;
  private @Nullable Image image;

  /** The end of the last frame consumed. */
  private long position;

  /** The furthest that the peer is known to have sent. */
  private long highestPosition;

  /** The end of the window that the peer has been granted. */
  private long limit;

  /** The driver advances the window once more than this is consumed. */
  private long nextStatusPosition;

  private boolean gapSeen;
  private boolean queued;

  ReceiveChannel(
      int peer,
      UdpPeers peers,
      DatagramSender sender,
      AeronFrameEncoder encoder,
      LogCache logCache) {
    this.peer = peer;
    this.sender = sender;
    this.encoder = encoder;
    this.logCache = logCache;
    sessionId = peers.getSessionId(peer, peers.getRank());
    parameters = peers.getParameters(peer);
    limit = UdpEndpointParameters.computeMinWindowBytes(parameters.datagramBytes());
  }

  int getPeer() {
    return peer;
  }

  void openLog() {
    if (image == null) {
      driver = logCache.reserveLog();
      image = driver.openImage(peer, position);
      if (image != null) {
        logCache.addLog(this);
      }
    }
  }

  /** Takes data, padding or a heartbeat, and returns whether the log may have a new frame. */
  boolean onDatagram(DataHeaderFlyweight datagram) {
    boolean isHeartbeat = datagram.frameLength() == 0;
    long start = parameters.computePosition(datagram.termId(), datagram.termOffset());
    long end = isHeartbeat ? start : start + datagram.capacity();
    if (isHeartbeat) {
      sendStatus();
    }
    if (end <= position || end > limit) {
      return false;
    }
    openLog();
    if (image == null) {
      return false;
    }
    gapSeen |= start > highestPosition;
    highestPosition = Math.max(highestPosition, end);
    getDriver().insertDatagram(datagram);
    return !isHeartbeat;
  }

  /** Whether a datagram was skipped, and not everything sent since has been consumed. */
  boolean mayHaveGap() {
    return gapSeen;
  }

  /** Returns false if the channel is already waiting to be polled. */
  boolean markQueued() {
    boolean wasQueued = queued;
    queued = true;
    return !wasQueued;
  }

  /** Whether the log may have another frame. */
  boolean isQueued() {
    return queued;
  }

  /** Delivers at most one frame, and returns their number. The channel must be queued. */
  int poll(FragmentHandler handler) {
    Image log = requireNonNull(image);
    int frameCount;
    long before;
    do {
      before = position;
      frameCount = log.poll(handler, 1);
      position = log.position();
      // A poll that skips padding stops at the end of the term.
    } while (frameCount == 0 && position > before);
    highestPosition = Math.max(highestPosition, position);
    queued = frameCount > 0 && position < highestPosition;
    gapSeen &= position < highestPosition;
    if (position > nextStatusPosition) {
      getDriver().emitFeedback();
    }
    return frameCount;
  }

  /** Sends the driver's status message only if it is news, so that an idle stream is silent. */
  void onDriverStatus(StatusMessageFlyweight status) {
    long start =
        parameters.computePosition(status.consumptionTermId(), status.consumptionTermOffset());
    int windowBytes = status.receiverWindowLength();
    nextStatusPosition = start + CongestionControl.threshold(windowBytes);
    if (start + windowBytes > limit) {
      limit = start + windowBytes;
      sendStatus();
    }
  }

  private void sendStatus() {
    sender.sendFrame(
        peer, encoder.encodeStatus(peer, sessionId, position, Math.max(position, limit)));
  }

  @Override
  public long getPosition() {
    return position;
  }

  @Override
  public UdpDriver getDriver() {
    return requireNonNull(driver);
  }

  @Override
  public boolean canCloseLog() {
    return position == highestPosition && !queued;
  }

  @Override
  public AutoCloseable detachLog() {
    Subscription subscription = requireNonNull(image).subscription();
    image = null;
    driver = null;
    return subscription;
  }
}
