package dev.tutti.aeron.udp;

import static dev.tutti.shaded.aeron.protocol.DataHeaderFlyweight.HEADER_LENGTH;
import static java.util.Objects.requireNonNull;

import dev.tutti.aeron.common.FirstErrorHandler;
import dev.tutti.aeron.common.HostTopology;
import dev.tutti.aeron.common.RankDirectory;
import dev.tutti.aeron.crypto.JobKeys;
import dev.tutti.shaded.agrona.CloseHelper;
import dev.tutti.transport.Transport.Receiver;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Carries frames between hosts over Aeron UDP, through one socket. A commit sends one datagram or
 * batch, and a poll reads one; the recovery of losses is deferred to {@link #maintain}.
 */
public final class UdpLink implements AutoCloseable {
  /** The result of {@link #getStatusProgress} for a peer that has confirmed everything. */
  public static final long CONFIRMED = -1;

  /** With more peers than this, a log opens on its first frame. */
  private static final int MAX_EAGER_PEERS = 4;

  private static final long MAINTAIN_INTERVAL_NS = 50_000;

  /** Bounds a call, whatever arrives. */
  private static final int MAX_READS = 64;

  private final UdpPeers peers;
  private final RankDirectory directory;
  private final FirstErrorHandler errorHandler;
  private final UdpSocket socket;
  private final UdpEndpointParameters localParameters;
  private final DatagramSender sender;
  private final UdpChannels channels;
  private final DatagramReceiver datagramReceiver;

  private @Nullable SendChannel claimedChannel;
  private long lastMaintenanceNs;
  private boolean socketEmpty;
  private boolean polled;
  private boolean drained;

  /**
   * @param directory holds the driver's files, and is closed with the link
   * @param lossRate the fraction of incoming datagrams to drop, for tests
   */
  public UdpLink(
      UdpPeers peers,
      InetAddress ip,
      UdpLimits limits,
      JobKeys keys,
      RankDirectory directory,
      double lossRate,
      FirstErrorHandler errorHandler)
      throws IOException {
    this.peers = peers;
    this.directory = directory;
    this.errorHandler = errorHandler;
    socket = UdpSocket.open(ip, limits.socketBytes(), peers);
    localParameters =
        new UdpEndpointParameters(
            UdpEndpointParameters.formatEndpoint(ip, socket.getPort()),
            limits.termBytes(),
            limits.datagramBytes());
    var cipher = keys.isEncrypting() ? new DatagramCipher(peers, keys) : null;
    sender = new DatagramSender(socket, peers, cipher);
    try {
      channels = new UdpChannels(peers, sender, directory, limits, errorHandler);
    } catch (RuntimeException e) {
      socket.close();
      throw e;
    }
    datagramReceiver =
        new DatagramReceiver(
            socket, cipher, new DatagramValidator(peers), new LossInjector(lossRate), channels);
  }

  public UdpEndpointParameters getLocalParameters() {
    return localParameters;
  }

  /** Records the peers' parameters, and probes at least one peer to verify that UDP works. */
  public void registerPeers(List<String> encodedParameters, HostTopology topology) {
    var remotePeers = new ArrayList<Integer>();
    for (int step = 1; step < topology.getRankCount(); step++) {
      int peer = (peers.getRank() + step) % topology.getRankCount();
      if (!topology.areOnSameHost(peers.getRank(), peer)) {
        var parameters = UdpEndpointParameters.decode(encodedParameters.get(peer));
        peers.registerPeer(peer, parameters.limitTo(localParameters));
        remotePeers.add(peer);
      }
    }
    if (remotePeers.size() > MAX_EAGER_PEERS) {
      var _ = channels.activateSendChannel(remotePeers.getFirst());
      return;
    }
    for (int peer : remotePeers) {
      channels.activateSendChannel(peer).openLog();
      channels.getReceiveChannel(peer).openLog();
    }
  }

  /** Returns a peer that has been probed and has never answered, or -1. */
  public int findUnconnectedPeer() {
    for (int peer = 0; peer < peers.getRankCount(); peer++) {
      SendChannel channel = channels.findSendChannel(peer);
      if (channel != null && !channel.isConnected()) {
        return peer;
      }
    }
    return -1;
  }

  /** The address and port at which this rank, or a peer, receives datagrams. */
  public String getEndpoint(int anyRank) {
    return (anyRank == peers.getRank() ? localParameters : peers.getParameters(anyRank)).endpoint();
  }

  /** The length of the largest UDP payload to {@code peer}. */
  public int getDatagramBytes(int peer) {
    return peers.getParameters(peer).datagramBytes() + sender.getOverheadBytes();
  }

  public int getMaxFrameBytes(int peer) {
    return peers.getParameters(peer).datagramBytes() - HEADER_LENGTH;
  }

  public long claim(int peer, int byteCount) {
    SendChannel channel = channels.activateSendChannel(peer);
    claimedChannel = channel;
    long address = channel.claim(byteCount);
    return address != 0 ? address : retryClaim(peer, channel, byteCount);
  }

  private long retryClaim(int peer, SendChannel channel, int byteCount) {
    sender.flush();
    if (!channel.hasLog() && channels.getLogCache().isFull()) {
      // Only a log whose frames are confirmed can make room.
      drainSocket();
      channels.recoverLosses(System.nanoTime());
    }
    for (int i = 0; i < MAX_READS && channel.isWindowFull() && readSocket(); i++) {
      // A status message may be waiting behind other datagrams.
    }
    if (!channel.hasLog()) {
      channel.openLog();
    }
    return channels.activateSendChannel(peer).claim(byteCount);
  }

  public void commit(boolean more) {
    requireNonNull(claimedChannel).commit();
    if (!more) {
      sender.flush();
    }
  }

  public int poll(Receiver receiver) {
    polled = true;
    socketEmpty = false;
    int frameCount = channels.pollFrames(receiver);
    for (int i = 0; frameCount == 0 && i < MAX_READS && readSocket(); i++) {
      frameCount = channels.pollFrames(receiver);
    }
    return frameCount;
  }

  private boolean readSocket() {
    try {
      socketEmpty = !datagramReceiver.receive();
    } catch (RuntimeException e) {
      errorHandler.onError(e);
      socketEmpty = true;
    }
    return !socketEmpty;
  }

  private void drainSocket() {
    for (int i = 0; i < MAX_READS && readSocket(); i++) {
      // The datagrams' frames wait in their logs.
    }
  }

  /**
   * Sends NAKs, retransmissions and tail-loss probes, and closes idle logs.
   *
   * @return the number of peers that may have lost a recent frame
   */
  public int maintain(long nowNs) {
    drained = false;
    if (Math.abs(nowNs - lastMaintenanceNs) < MAINTAIN_INTERVAL_NS) {
      return 0;
    }
    lastMaintenanceNs = nowNs;
    if (!polled || !socketEmpty) {
      drainSocket();
    }
    drained = polled && socketEmpty;
    polled = false;
    channels.getLogCache().closeIdleLogs(nowNs);
    return channels.recoverLosses(nowNs);
  }

  /** Whether the last {@link #maintain} followed a poll, and left no datagram in the socket. */
  public boolean isDrained() {
    return drained;
  }

  /**
   * A number that grows whenever {@code peer} confirms a frame or opens its window, or {@link
   * #CONFIRMED} if this rank waits for neither.
   */
  public long getStatusProgress(int peer) {
    SendChannel channel = channels.findSendChannel(peer);
    return channel != null && channel.awaitsStatus() ? channel.getStatusProgress() : CONFIRMED;
  }

  public long countRetransmissions() {
    return channels.countRetransmissions();
  }

  int getLogCount() {
    return channels.getLogCache().getLogCount();
  }

  @Override
  public void close() {
    CloseHelper.closeAll(channels, socket, directory);
  }
}
