package dev.tutti.aeron;

import static java.util.Objects.requireNonNull;

import dev.tutti.aeron.common.FirstErrorHandler;
import dev.tutti.aeron.common.HostTopology;
import dev.tutti.aeron.common.RankDirectory;
import dev.tutti.aeron.common.TransportException;
import dev.tutti.aeron.control.ControlChannel;
import dev.tutti.aeron.control.ControlFrame;
import dev.tutti.aeron.ipc.IpcLink;
import dev.tutti.aeron.shm.SharedMemoryAllocator;
import dev.tutti.aeron.tcp.TcpLink;
import dev.tutti.aeron.udp.UdpLimits;
import dev.tutti.aeron.udp.UdpLink;
import dev.tutti.shaded.agrona.CloseHelper;
import dev.tutti.transport.SharedMemory;
import dev.tutti.transport.Streams;
import dev.tutti.transport.Transport;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Sends frames by Aeron IPC within a host and Aeron UDP between hosts. Large payloads between
 * hosts, and control messages, go by TCP.
 */
public final class AeronTransport implements Transport {
  /** Polling the control channel and the idle streams costs system calls. */
  private static final long CONTROL_POLL_INTERVAL_NS = 500_000;

  private final int rank;
  private final HostTopology topology;
  private final SharedMemoryAllocator memory;
  private final @Nullable ControlChannel controlChannel;
  private final @Nullable IpcLink ipc;
  private final @Nullable UdpLink udp;
  private final @Nullable TcpLink tcp;
  private final @Nullable PathMonitor pathMonitor;
  private final @Nullable StreamMonitor streamMonitor;
  private final FirstErrorHandler errorHandler;

  private boolean claimedUdp;
  private long lastControlPollNs;
  private boolean closed;

  AeronTransport(
      int rank,
      HostTopology topology,
      SharedMemoryAllocator memory,
      @Nullable ControlChannel controlChannel,
      @Nullable IpcLink ipc,
      @Nullable UdpLink udp,
      @Nullable TcpLink tcp,
      FirstErrorHandler errorHandler) {
    this.rank = rank;
    this.topology = topology;
    this.memory = memory;
    this.controlChannel = controlChannel;
    this.ipc = ipc;
    this.udp = udp;
    this.tcp = tcp;
    this.errorHandler = errorHandler;
    pathMonitor =
        controlChannel == null || udp == null
            ? null
            : new PathMonitor(rank, topology.getRankCount(), udp, controlChannel);
    streamMonitor =
        controlChannel == null || tcp == null ? null : new StreamMonitor(rank, tcp, controlChannel);
  }

  /**
   * Joins a job, and returns once all its ranks have joined.
   *
   * @param exchange called once, unless {@code rankCount} is 1
   * @throws TransportException if the ranks' configurations differ, or they cannot connect in time
   */
  public static Transport connect(
      int rank, int rankCount, BootstrapExchange exchange, TransportOptions options) {
    Objects.checkIndex(rank, rankCount);
    if (rankCount == 1) {
      var singleHost = new HostTopology(new int[1], false);
      return new AeronTransport(
          0,
          singleHost,
          SharedMemoryAllocator.createUnshared(1),
          null,
          null,
          null,
          null,
          new FirstErrorHandler());
    }
    return new TransportBootstrap(rank, rankCount, options).connect(exchange);
  }

  /**
   * The most file descriptors that a rank keeps open for its logs and streams.
   *
   * @param oneHost whether all ranks are known to be on one host
   */
  public static int countLinkDescriptors(int rankCount, TransportMode mode, boolean oneHost) {
    int peerCount = rankCount - 1;
    if (mode == TransportMode.IPC || (mode == TransportMode.AUTO && oneHost)) {
      return peerCount;
    }
    // A remote peer needs two logs and a local one needs one, but only the former are bounded.
    int udpLogCount = UdpLimits.computeLogCount(peerCount);
    int ipcLogCount = Math.min(peerCount - udpLogCount / 2, HostTopology.MAX_LOCAL_RANK_COUNT);
    int streamSocketCount = 1 + 2 * Math.min(peerCount, TcpLink.MAX_CONNECTION_COUNT);
    return udpLogCount + ipcLogCount + (mode.usesStreams() ? streamSocketCount : 0);
  }

  /** The parent of the jobs' directories: {@code /dev/shm} if it is writable. */
  public static Path getDefaultRoot() {
    var shm = Path.of("/dev/shm");
    return Files.isWritable(shm) ? shm : RankDirectory.getTemporaryRoot();
  }

  @Override
  public int getRank() {
    return rank;
  }

  @Override
  public int getRankCount() {
    return topology.getRankCount();
  }

  @Override
  public int getHostIndex(int rank) {
    return topology.getHostIndex(rank);
  }

  @Override
  public boolean isOversubscribed() {
    return topology.oversubscribed();
  }

  @Override
  public int getMaxFrameBytes(int peer) {
    if (udp != null && !topology.areOnSameHost(rank, peer)) {
      return udp.getMaxFrameBytes(peer);
    }
    return ipc == null ? IpcLink.MAX_FRAME_BYTES : ipc.getMaxFrameBytes();
  }

  @Override
  public long claim(int peer, int byteCount) {
    if (udp != null) {
      claimedUdp = !topology.areOnSameHost(rank, peer);
      if (claimedUdp) {
        return udp.claim(peer, byteCount);
      }
    }
    return requireNonNull(ipc).claim(peer, byteCount);
  }

  @Override
  public boolean commit(boolean more) {
    if (claimedUdp) {
      requireNonNull(udp).commit(more);
      return true;
    }
    return requireNonNull(ipc).commit();
  }

  @Override
  public int poll(Receiver receiver) {
    if (closed) {
      return 0;
    }
    try {
      return (ipc == null ? 0 : ipc.poll(receiver)) + (udp == null ? 0 : udp.poll(receiver));
    } catch (Error e) {
      throw recordError(e);
    }
  }

  @Override
  public int maintain(Receiver receiver, long nowNs) {
    if (controlChannel == null || closed) {
      return 0;
    }
    try {
      if (errorHandler.hasError()
          && errorHandler.reportTo(reason -> receiver.onRankLost(rank, reason))) {
        return 1;
      }
      return maintainLinks(controlChannel, receiver, nowNs);
    } catch (Error e) {
      throw recordError(e);
    }
  }

  /**
   * A frame or a control message may have been lost. If the heap is full, the engine cannot fail
   * the job yet, so a later {@link #maintain} reports the error again.
   */
  private Error recordError(Error error) {
    errorHandler.onError(error);
    return error;
  }

  private int maintainLinks(ControlChannel controlChannel, Receiver receiver, long nowNs) {
    int work = (ipc == null ? 0 : ipc.maintain(nowNs)) + (udp == null ? 0 : udp.maintain(nowNs));
    memory.releaseIdlePages(nowNs);
    if (Math.abs(nowNs - lastControlPollNs) >= CONTROL_POLL_INTERVAL_NS) {
      lastControlPollNs = nowNs;
      work += controlChannel.pollSockets(0) ? 1 : 0;
      if (tcp != null) {
        tcp.maintain(receiver::onStreamReadable);
        requireNonNull(streamMonitor).checkStreams(receiver, nowNs);
      }
    }
    for (ControlFrame frame; (frame = controlChannel.pollFrame()) != null; work++) {
      if (frame.type() == ControlFrame.ControlFrameType.MESSAGE) {
        dispatchControlMessage(frame.rank(), frame.body(), receiver);
      } else {
        receiver.onRankLost(frame.rank(), frame.getText());
      }
    }
    if (pathMonitor != null) {
      pathMonitor.checkPaths(receiver, nowNs);
    }
    return work;
  }

  private void dispatchControlMessage(int source, byte[] message, Receiver receiver) {
    byte[] payload = ControlMessageType.getPayload(message);
    if (pathMonitor != null && ControlMessageType.PATH_QUERY.matches(message)) {
      pathMonitor.onQuery(source);
    } else if (pathMonitor != null && ControlMessageType.PATH_REPLY.matches(message)) {
      pathMonitor.onReply(source, payload);
    } else if (streamMonitor != null && ControlMessageType.STREAM_QUERY.matches(message)) {
      streamMonitor.onQuery(source, payload);
    } else if (streamMonitor != null && ControlMessageType.STREAM_REPLY.matches(message)) {
      streamMonitor.onReply(source, payload, receiver);
    } else {
      receiver.onControlMessage(source, payload);
    }
  }

  @Override
  public void sendControlMessage(int peer, byte[] message) {
    if (controlChannel != null && !closed) {
      controlChannel.sendMessage(peer, ControlMessageType.ENGINE.encode(message));
    }
  }

  @Override
  public void broadcastAbort(byte[] message) {
    if (controlChannel != null && !closed) {
      controlChannel.broadcastAbort(ControlMessageType.ENGINE.encode(message));
    }
  }

  @Override
  public Streams getStreams() {
    return tcp == null ? Streams.NONE : tcp;
  }

  @Override
  public SharedMemory getSharedMemory() {
    return memory;
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      // An interrupt would end the wait for the last control messages early.
      boolean interrupted = Thread.interrupted();
      try {
        CloseHelper.closeAll(controlChannel, ipc, udp, tcp, memory);
      } finally {
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }
  }

  @Nullable UdpLink getUdpLink() {
    return udp;
  }
}
