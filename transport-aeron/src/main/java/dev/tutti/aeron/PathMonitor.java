package dev.tutti.aeron;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.aeron.common.HostName;
import dev.tutti.aeron.control.ControlChannel;
import dev.tutti.aeron.udp.UdpLink;
import dev.tutti.transport.Transport.Receiver;
import java.util.BitSet;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Detects a network that drops the datagrams between two running ranks.
 *
 * <p>No timeout can distinguish that from a paused peer. So a sender whose frames stay unconfirmed
 * queries the peer over TCP, and the peer replies only once it has polled and drained its sockets.
 * Each reply thus proves that both ranks could retransmit and confirm. A path fails after {@link
 * #MAX_STALLED_ROUNDS} such rounds without progress; a healthy one causes no query.
 */
final class PathMonitor {
  private static final long ROUND_INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final int MAX_STALLED_ROUNDS = 20;

  /** What an Ethernet frame of 1,500 bytes holds, besides the IPv4 and UDP headers. */
  private static final int STANDARD_DATAGRAM_BYTES = 1472;

  private final int rank;
  private final UdpLink link;
  private final ControlChannel controlChannel;
  private final @Nullable Stall[] stalls;
  private final BitSet queryingRanks = new BitSet();
  private long lastRoundNs;

  /** A path that has made no progress since {@code UdpLink#getStatusProgress} had this value. */
  private static final class Stall {
    final long statusProgress;
    int roundCount;
    boolean queryPending;
    String remoteHostName = "";

    Stall(long statusProgress) {
      this.statusProgress = statusProgress;
    }
  }

  PathMonitor(int rank, int rankCount, UdpLink link, ControlChannel controlChannel) {
    this.rank = rank;
    this.link = link;
    this.controlChannel = controlChannel;
    stalls = new Stall[rankCount];
  }

  void onQuery(int source) {
    queryingRanks.set(source);
  }

  void onReply(int source, byte[] hostName) {
    Stall stall = stalls[source];
    if (stall != null && stall.queryPending) {
      stall.queryPending = false;
      stall.remoteHostName = new String(hostName, UTF_8);
    }
  }

  /** Call it right after {@code UdpLink#maintain}. */
  void checkPaths(Receiver receiver, long nowNs) {
    if (!link.isDrained()) {
      return;
    }
    if (!queryingRanks.isEmpty()) {
      byte[] reply = ControlMessageType.PATH_REPLY.encode(HostName.read().getBytes(UTF_8));
      queryingRanks.stream().forEach(source -> controlChannel.sendMessage(source, reply));
      queryingRanks.clear();
    }
    if (Math.abs(nowNs - lastRoundNs) >= ROUND_INTERVAL_NS) {
      lastRoundNs = nowNs;
      for (int peer = 0; peer < stalls.length; peer++) {
        checkPath(peer, receiver);
      }
    }
  }

  private void checkPath(int peer, Receiver receiver) {
    long statusProgress = link.getStatusProgress(peer);
    if (statusProgress == UdpLink.CONFIRMED) {
      stalls[peer] = null;
      return;
    }
    Stall stall = stalls[peer];
    if (stall == null || stall.statusProgress != statusProgress) {
      stalls[peer] = new Stall(statusProgress);
    } else if (!stall.queryPending) {
      stall.queryPending = true;
      if (stall.roundCount++ < MAX_STALLED_ROUNDS) {
        controlChannel.sendMessage(peer, ControlMessageType.PATH_QUERY.encode(new byte[0]));
      } else {
        receiver.onUnreachable(peer, describeFault(peer, stall.remoteHostName));
      }
    }
  }

  private String describeFault(int peer, String remoteHostName) {
    String reason =
        ("The network has dropped UDP datagrams between rank %d on %s (%s) and rank %d on %s (%s)"
                + " for %d s, while both ranks ran. Allow UDP in both directions.")
            .formatted(
                rank,
                HostName.read(),
                link.getEndpoint(rank),
                peer,
                remoteHostName,
                link.getEndpoint(peer),
                TimeUnit.NANOSECONDS.toSeconds(MAX_STALLED_ROUNDS * ROUND_INTERVAL_NS));
    int datagramBytes = link.getDatagramBytes(peer);
    return datagramBytes <= STANDARD_DATAGRAM_BYTES
        ? reason
        : reason
            + " If the network cannot carry datagrams of %d bytes, lower the interfaces' MTU."
                .formatted(datagramBytes);
  }
}
