package dev.tutti.aeron;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.aeron.common.HostName;
import dev.tutti.aeron.control.ControlChannel;
import dev.tutti.aeron.tcp.PendingOutput;
import dev.tutti.aeron.tcp.TcpLink;
import dev.tutti.transport.Transport.Receiver;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Reports a stream that the network has broken or blocks. A stream also breaks when its peer exits,
 * and stalls while its peer is paused, so each report needs the peer's reply to a control message.
 * The reply to a query about a stall is sent only once the peer has read all that has reached it.
 */
final class StreamMonitor {
  private static final long ROUND_INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final int MAX_STALLED_ROUNDS = 20;
  private static final byte[] STALL_QUERY = {};
  private static final byte[] FAULT_QUERY = {1};

  /** A stream that has not advanced beyond {@code progress}. */
  private static final class StreamStall {
    final long progress;
    int replyCount;
    boolean queryPending;
    String remoteHostName = "";

    StreamStall(long progress) {
      this.progress = progress;
    }
  }

  private final int rank;
  private final TcpLink link;
  private final ControlChannel controlChannel;
  private final BitSet queryingRanks = new BitSet();
  private final BitSet queriedBrokenPeers = new BitSet();
  private Map<Integer, StreamStall> stallsByPeer = Map.of();
  private long lastRoundNs;

  StreamMonitor(int rank, TcpLink link, ControlChannel controlChannel) {
    this.rank = rank;
    this.link = link;
    this.controlChannel = controlChannel;
  }

  void onQuery(int source, byte[] query) {
    if (query.length == STALL_QUERY.length) {
      queryingRanks.set(source);
    } else {
      sendReply(source);
    }
  }

  void onReply(int source, byte[] hostName, Receiver receiver) {
    String remoteHostName = new String(hostName, UTF_8);
    String fault = link.getFaultsByPeer().get(source);
    StreamStall stall = stallsByPeer.get(source);
    if (fault != null) {
      String ends = describeEnds(source, remoteHostName);
      receiver.onUnreachable(
          source, "A TCP stream between %s broke while both ranks ran: %s".formatted(ends, fault));
    } else if (stall != null && stall.queryPending) {
      stall.queryPending = false;
      stall.replyCount++;
      stall.remoteHostName = remoteHostName;
    }
  }

  /** Call it right after {@code TcpLink#maintain}. */
  void checkStreams(Receiver receiver, long nowNs) {
    for (int source = -1; (source = queryingRanks.nextSetBit(source + 1)) >= 0; ) {
      if (link.isDrained(source)) {
        queryingRanks.clear(source);
        sendReply(source);
      }
    }
    for (int peer : link.getFaultsByPeer().keySet()) {
      if (!queriedBrokenPeers.get(peer)) {
        queriedBrokenPeers.set(peer);
        controlChannel.sendMessage(peer, ControlMessageType.STREAM_QUERY.encode(FAULT_QUERY));
      }
    }
    if (Math.abs(nowNs - lastRoundNs) >= ROUND_INTERVAL_NS) {
      lastRoundNs = nowNs;
      Map<Integer, StreamStall> stalls = new HashMap<>();
      for (PendingOutput output : link.listPendingOutput()) {
        stalls.put(output.peer(), checkOutput(output, receiver));
      }
      stallsByPeer = stalls;
    }
  }

  private StreamStall checkOutput(PendingOutput output, Receiver receiver) {
    StreamStall stall = stallsByPeer.get(output.peer());
    if (stall == null || stall.progress != output.progress()) {
      return new StreamStall(output.progress());
    }
    if (!stall.queryPending) {
      stall.queryPending = true;
      if (stall.replyCount < MAX_STALLED_ROUNDS) {
        controlChannel.sendMessage(
            output.peer(), ControlMessageType.STREAM_QUERY.encode(STALL_QUERY));
      } else {
        receiver.onUnreachable(output.peer(), describeStall(output, stall.remoteHostName));
      }
    }
    return stall;
  }

  private void sendReply(int source) {
    controlChannel.sendMessage(
        source, ControlMessageType.STREAM_REPLY.encode(HostName.read().getBytes(UTF_8)));
  }

  private String describeStall(PendingOutput output, String remoteHostName) {
    String ends = describeEnds(output.peer(), remoteHostName);
    long seconds = TimeUnit.NANOSECONDS.toSeconds(MAX_STALLED_ROUNDS * ROUND_INTERVAL_NS);
    if (output.connected()) {
      return ("The network has dropped TCP packets between %s for %d s, while both ranks ran. If it"
              + " cannot carry packets of the interfaces' MTU, lower that.")
          .formatted(ends, seconds);
    }
    return ("No TCP connection has opened between %s for %d s, while both ranks ran%s. Allow TCP in"
            + " both directions, or set --transport udp.")
        .formatted(ends, seconds, output.openError().isEmpty() ? "" : ": " + output.openError());
  }

  private String describeEnds(int peer, String remoteHostName) {
    return describeEnd(rank, HostName.read()) + " and " + describeEnd(peer, remoteHostName);
  }

  private String describeEnd(int anyRank, String hostName) {
    var address = link.getAddress(anyRank);
    return "rank %d on %s (%s:%d)"
        .formatted(anyRank, hostName, address.getAddress().getHostAddress(), address.getPort());
  }
}
