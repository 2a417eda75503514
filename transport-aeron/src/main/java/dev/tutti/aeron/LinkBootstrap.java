package dev.tutti.aeron;

import dev.tutti.aeron.common.EmbeddedMediaDriver;
import dev.tutti.aeron.common.FirstErrorHandler;
import dev.tutti.aeron.common.HostTopology;
import dev.tutti.aeron.common.NativeSockets;
import dev.tutti.aeron.common.RankDirectory;
import dev.tutti.aeron.control.ControlChannel;
import dev.tutti.aeron.crypto.JobKeys;
import dev.tutti.aeron.ipc.IpcChannels;
import dev.tutti.aeron.ipc.IpcLink;
import dev.tutti.aeron.shm.SharedMemoryAllocator;
import dev.tutti.aeron.shm.SharedMemoryFile;
import dev.tutti.aeron.tcp.TcpLink;
import dev.tutti.aeron.tcp.TcpListener;
import dev.tutti.aeron.udp.UdpLimits;
import dev.tutti.aeron.udp.UdpLink;
import dev.tutti.aeron.udp.UdpPeers;
import dev.tutti.shaded.agrona.CloseHelper;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The second half of start-up: discovers the hosts, and opens the links that carry frames. */
final class LinkBootstrap implements AutoCloseable {
  private static final String DRIVER_DIRECTORY = "ipc";
  private static final String MEMORY_FILE = "memory";

  private final int rank;
  private final int rankCount;
  private final TransportOptions options;
  private final RankDirectory directory;
  private final BootstrapTable table;
  private final StartupBarrier barrier;
  private final JobKeys keys;
  private final FirstErrorHandler errorHandler = new FirstErrorHandler();

  /** The resources to close if start-up fails, latest first. */
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  private @Nullable EmbeddedMediaDriver ipcDriver;
  private @Nullable UdpLink udp;

  LinkBootstrap(
      int rank,
      int rankCount,
      TransportOptions options,
      RankDirectory directory,
      BootstrapTable table,
      StartupBarrier barrier,
      JobKeys keys) {
    this.rank = rank;
    this.rankCount = rankCount;
    this.options = options;
    this.directory = directory;
    this.table = table;
    this.barrier = barrier;
    this.keys = keys;
  }

  /** Returns once the links of all ranks are open. The transport then owns them. */
  AeronTransport openLinks(ControlChannel controlChannel) throws IOException {
    Runnable runDrivers = this::runDrivers;
    var topology = table.discoverTopology(directory, line -> barrier.allGather(line, runDrivers));
    int[] localRanks = topology.getLocalRanks(rank);
    var leaderDirectory = directory.resolveSibling(table.getDirectoryId(localRanks[0]));
    var budget =
        SharedMemoryBudget.compute(
            directory,
            localRanks.length,
            rankCount - localRanks.length,
            table.countRanksOnKernel());

    // After this exchange every rank has measured the free space, and may start to allocate.
    var tcp = openTcpLink(topology, localRanks.length < rankCount, runDrivers);
    if (localRanks.length > 1 && rank == localRanks[0]) {
      directory.requireSpace(budget.ipcBytes());
      var context = IpcLink.createDriverContext(localRanks.length, budget.ipcTermBytes());
      ipcDriver =
          closeOnFailure(
              new EmbeddedMediaDriver(
                  context, leaderDirectory.resolve(DRIVER_DIRECTORY), errorHandler));
      SharedMemoryFile.create(leaderDirectory.resolve(MEMORY_FILE), localRanks.length);
    }
    var udp = localRanks.length == rankCount ? null : closeOnFailure(openUdpLink(budget));
    this.udp = udp;
    var endpointParameters =
        barrier.allGather(udp == null ? "" : udp.getLocalParameters().encode(), runDrivers);

    var memory =
        closeOnFailure(
            localRanks.length == 1
                ? SharedMemoryAllocator.createUnshared(rankCount)
                : SharedMemoryAllocator.mapFile(
                    leaderDirectory.resolve(MEMORY_FILE),
                    rank,
                    rankCount,
                    localRanks,
                    directory.getRoot(),
                    budget.reservedBytes()));
    IpcLink ipc = null;
    if (localRanks.length > 1) {
      var channels =
          closeOnFailure(
              new IpcChannels(
                  leaderDirectory.resolve(DRIVER_DIRECTORY),
                  rank,
                  rankCount,
                  localRanks,
                  errorHandler));
      while (!channels.pollOpened()) {
        if (!runDrivers()) {
          barrier.pollUntilDeadline("the driver of rank " + localRanks[0] + " does not respond");
        }
      }
      ipc = closeOnFailure(new IpcLink(rank, channels, ipcDriver, memory, errorHandler));
    }
    if (udp != null) {
      udp.registerPeers(endpointParameters, topology);
      for (int peer; (peer = udp.findUnconnectedPeer()) >= 0; runDrivers()) {
        barrier.pollUntilDeadline(
            "no datagram passes between rank %d at %s and rank %d at %s. Allow UDP between their hosts."
                .formatted(rank, udp.getEndpoint(rank), peer, udp.getEndpoint(peer)));
      }
    }
    barrier.await(runDrivers);
    opened.clear();
    return new AeronTransport(rank, topology, memory, controlChannel, ipc, udp, tcp, errorHandler);
  }

  /** Exchanges the ports of all ranks' listeners. A rank without streams publishes none. */
  private @Nullable TcpLink openTcpLink(
      HostTopology topology, boolean hasRemotePeers, Runnable runDrivers) throws IOException {
    var listener =
        hasRemotePeers && options.mode().usesStreams() && NativeSockets.isSupported()
            ? closeOnFailure(new TcpListener(table.getAddress(rank)))
            : null;
    var lines =
        barrier.allGather(listener == null ? "" : Integer.toString(listener.getPort()), runDrivers);
    if (listener == null) {
      return null;
    }
    var addresses = new InetSocketAddress[rankCount];
    for (int other = 0; other < rankCount; other++) {
      int port = lines.get(other).isEmpty() ? 0 : Integer.parseInt(lines.get(other));
      addresses[other] = new InetSocketAddress(table.getAddress(other), port);
    }
    return new TcpLink(
        rank, topology, listener, List.of(addresses), keys, TcpLink.MAX_CONNECTION_COUNT);
  }

  private UdpLink openUdpLink(SharedMemoryBudget budget) throws IOException {
    var root = budget.udpFits() ? directory.getRoot() : RankDirectory.getTemporaryRoot();
    var address = table.getLocalAddress();
    return new UdpLink(
        new UdpPeers(keys.deriveJobId(), rank, rankCount),
        address.ip(),
        UdpLimits.compute(
            address, budget.remotePeerCount(), budget.udpTermBytes(), keys.isEncrypting()),
        keys,
        closeOnFailure(RankDirectory.createDeletedOnExit(root)),
        options.lossRate(),
        errorHandler);
  }

  /** Returns whether the IPC driver did any work. */
  private boolean runDrivers() {
    boolean worked = false;
    while (ipcDriver != null && ipcDriver.doWork() > 0) {
      worked = true;
    }
    if (udp != null) {
      udp.maintain(System.nanoTime());
    }
    errorHandler.rethrowError();
    return worked;
  }

  private <T extends AutoCloseable> T closeOnFailure(T resource) {
    opened.push(resource);
    return resource;
  }

  /** Closes the links, unless {@link #openLinks} has succeeded. */
  @Override
  public void close() {
    CloseHelper.quietCloseAll(opened);
  }
}
