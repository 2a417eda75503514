package dev.tutti.aeron.udp;

import static dev.tutti.shaded.aeron.logbuffer.FrameDescriptor.FRAME_ALIGNMENT;
import static dev.tutti.shaded.aeron.protocol.DataHeaderFlyweight.HEADER_LENGTH;
import static java.util.Objects.requireNonNull;

import dev.tutti.shaded.aeron.ExclusivePublication;
import dev.tutti.shaded.aeron.Publication;
import dev.tutti.shaded.aeron.logbuffer.BufferClaim;
import dev.tutti.shaded.aeron.protocol.StatusMessageFlyweight;
import dev.tutti.shaded.agrona.BitUtil;
import dev.tutti.shaded.agrona.DirectBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * The stream to one peer. A frame is written to an Aeron log and sent from there at once; the
 * driver reads the log later, to retransmit and to clean it.
 *
 * <p>A receiver detects a lost datagram only from a later one, and in a request-reply pattern there
 * is none. So once sending pauses, this class sends heartbeats as <em>tail-loss probes</em>, with
 * exponential back-off, until the peer has confirmed every frame.
 */
final class SendChannel implements LogCache.LogOwner {
  private static final long MIN_PROBE_INTERVAL_NS = 400_000;
  private static final long MAX_PROBE_INTERVAL_NS = 100_000_000;

  private final int peer;
  private final int sessionId;
  private final UdpEndpointParameters parameters;
  private final DatagramSender sender;
  private final AeronFrameEncoder encoder;
  private final LogCache logCache;
  private final BufferClaim claim = new BufferClaim();

  // Null while the log is closed.
  private @Nullable UdpDriver driver;
  private @Nullable ExclusivePublication publication;

  /** The end of the last frame sent. */
  private long position;

  /** The end of the last frame that the caller tried to claim. */
  private long requestedPosition;

  /** How much the peer has consumed. */
  private long confirmedPosition;

  /** The end of the peer's window. */
  private long limit;

  private boolean connected;
  private boolean probing;
  private boolean usedSinceProbeCheck;
  private long lastSendNs;
  private long probeIntervalNs;

  SendChannel(
      int peer,
      UdpPeers peers,
      DatagramSender sender,
      AeronFrameEncoder encoder,
      LogCache logCache) {
    this.peer = peer;
    this.sender = sender;
    this.encoder = encoder;
    this.logCache = logCache;
    sessionId = peers.getSessionId(peers.getRank(), peer);
    parameters = peers.getParameters(peer);
    limit = UdpEndpointParameters.computeMinWindowBytes(parameters.datagramBytes());
  }

  boolean hasLog() {
    return publication != null;
  }

  void openLog() {
    driver = logCache.reserveLog();
    publication = driver.openPublication(peer, position);
    if (publication != null) {
      logCache.addLog(this);
      updateDriver();
    }
  }

  /** Returns the address of the frame's payload, or 0 under back pressure or without a log. */
  long claim(int byteCount) {
    ExclusivePublication log = publication;
    requestedPosition = position + BitUtil.align(HEADER_LENGTH + byteCount, FRAME_ALIGNMENT);
    // A frame beyond the window would stay unsent in the log while its sender computes.
    if (log == null || isWindowFull()) {
      return 0;
    }
    long result = log.tryClaim(byteCount, claim);
    return result > 0
        ? claim.buffer().addressOffset() + HEADER_LENGTH
        : retryClaim(log, result, byteCount);
  }

  private long retryClaim(ExclusivePublication log, long failure, int byteCount) {
    if (failure == Publication.ADMIN_ACTION) {
      int paddingBytes = (int) (log.position() - position);
      if (paddingBytes > 0) {
        sender.sendFrame(peer, encoder.encodePadding(peer, position, paddingBytes));
        position += paddingBytes;
      }
      return claim(byteCount);
    }
    updateDriver();
    return log.availableWindow() > 0 ? claim(byteCount) : 0;
  }

  boolean isWindowFull() {
    return requestedPosition > limit;
  }

  /** Adds the claimed frame to the sender's batch. */
  void commit() {
    claim.commit();
    sender.addDatagram(peer, claim.buffer().addressOffset(), (int) (requestedPosition - position));
    position = requestedPosition;
    usedSinceProbeCheck = true;
  }

  /** Tells the driver the peer's window, so that it catches up with the frames sent. */
  private void updateDriver() {
    getDriver().applyFeedback(encoder.encodeStatus(peer, sessionId, confirmedPosition, limit));
  }

  void onStatus(StatusMessageFlyweight status) {
    long consumed =
        parameters.computePosition(status.consumptionTermId(), status.consumptionTermOffset());
    if (consumed <= position) {
      connected = true;
      confirmedPosition = Math.max(confirmedPosition, consumed);
      limit = Math.max(limit, consumed + status.receiverWindowLength());
    }
  }

  void onNak(DirectBuffer nak) {
    if (confirmedPosition < position) {
      updateDriver();
      getDriver().applyFeedback(nak);
    }
  }

  /** Packs consecutive frames of the log into datagrams, and sends them. */
  void retransmit(DirectBuffer frames) {
    int start = 0;
    for (int end = 0, frameBytes; end < frames.capacity(); end += frameBytes) {
      int frameLength = frames.getInt(end, ByteOrder.LITTLE_ENDIAN);
      // Padding comes last, and only its header is sent.
      frameBytes = Math.min(BitUtil.align(frameLength, FRAME_ALIGNMENT), frames.capacity() - end);
      if (end + frameBytes - start > parameters.datagramBytes()) {
        sender.addDatagram(peer, frames.addressOffset() + start, end - start);
        start = end;
      }
    }
    sender.addDatagram(peer, frames.addressOffset() + start, frames.capacity() - start);
    sender.flush();
    usedSinceProbeCheck = true;
  }

  /** Whether any status message has arrived, which shows that UDP passes in both directions. */
  boolean isConnected() {
    return connected;
  }

  /** Whether the peer has yet to answer at all, to confirm a frame, or to open its window. */
  boolean awaitsStatus() {
    return !connected || confirmedPosition < position || isWindowFull();
  }

  /** Grows with each status message that confirms a frame or opens the window. */
  long getStatusProgress() {
    return confirmedPosition + limit;
  }

  /** Returns false if the channel is already probing. */
  boolean startProbing() {
    if (probing) {
      return false;
    }
    probing = true;
    usedSinceProbeCheck = true;
    return true;
  }

  /** Returns whether it stopped. */
  boolean stopProbingIfConfirmed() {
    probing = awaitsStatus();
    return !probing;
  }

  /** Returns whether another call is due soon. */
  boolean sendProbeIfDue(long nowNs) {
    if (usedSinceProbeCheck) {
      usedSinceProbeCheck = false;
      lastSendNs = nowNs;
      probeIntervalNs = MIN_PROBE_INTERVAL_NS;
      return true;
    }
    if (Math.abs(nowNs - lastSendNs) < probeIntervalNs) {
      return false;
    }
    lastSendNs = nowNs;
    probeIntervalNs = Math.min(2 * probeIntervalNs, MAX_PROBE_INTERVAL_NS);
    sender.sendFrame(peer, encoder.encodeHeartbeat(peer, position));
    return probeIntervalNs < MAX_PROBE_INTERVAL_NS;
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
    return confirmedPosition == position;
  }

  @Override
  public AutoCloseable detachLog() {
    // The driver closes a publication only once it has caught up with it.
    updateDriver();
    ExclusivePublication log = requireNonNull(publication);
    publication = null;
    driver = null;
    return log;
  }
}
