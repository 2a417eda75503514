package dev.tutti.aeron;

import dev.tutti.aeron.common.HostTopology;
import dev.tutti.aeron.common.InterfaceInfo;
import dev.tutti.aeron.common.RankDirectory;
import dev.tutti.aeron.common.TransportException;
import java.net.InetAddress;
import java.net.SocketException;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/** What one rank knows of the others once it is connected to rank 0. */
final class BootstrapTable {
  private static final String OVERSUBSCRIBED = "c";
  private static final String NOT_OVERSUBSCRIBED = "r";

  private final int rank;
  private final TransportMode mode;
  private final RankEnvironment environment;

  /** Each rank's IP address, or empty if loopback reaches them all. */
  private final List<String> addresses;

  BootstrapTable(
      int rank, TransportMode mode, RankEnvironment environment, List<String> addresses) {
    this.rank = rank;
    this.mode = mode;
    this.environment = environment;
    this.addresses = addresses;
  }

  InterfaceInfo getLocalAddress() throws SocketException {
    InterfaceInfo address = environment.address();
    return address == null ? InterfaceInfo.findLoopback() : address;
  }

  /** The address at which other hosts reach {@code other}. */
  InetAddress getAddress(int other) {
    return addresses.isEmpty()
        ? InetAddress.getLoopbackAddress()
        : InetAddress.ofLiteral(addresses.get(other));
  }

  /** {@code other} must be this rank or a lower one on its host. */
  long getDirectoryId(int other) {
    return Objects.requireNonNull(environment.directoryIds().get(other));
  }

  /** An upper bound on the ranks that use the same file system as this one. */
  int countRanksOnKernel() {
    return environment.kernelRankCount();
  }

  /**
   * Each rank finds the lowest rank whose files it can see, and publishes its distance, which
   * compresses well, in {@code allGather}.
   */
  HostTopology discoverTopology(RankDirectory directory, Function<String, List<String>> allGather) {
    var subscriptionFlag =
        environment.isOversubscribed(
                CpuLimits.countAllowedCores(), Runtime.getRuntime().availableProcessors())
            ? OVERSUBSCRIBED
            : NOT_OVERSUBSCRIBED;
    var lines =
        allGather.apply(subscriptionFlag.concat(Integer.toString(rank - findLeader(directory))));
    int[] leaders = new int[lines.size()];
    boolean oversubscribed = false;
    for (int other = 0; other < leaders.length; other++) {
      leaders[other] = other - Integer.parseInt(lines.get(other).substring(1));
      oversubscribed |= lines.get(other).startsWith(OVERSUBSCRIBED);
      if (mode == TransportMode.IPC && leaders[other] != 0) {
        throw new TransportException(
            "The transport is ipc, but rank %d shares no memory with rank 0. Set --transport auto."
                .formatted(other));
      }
    }
    return new HostTopology(leaders, oversubscribed);
  }

  private int findLeader(RankDirectory directory) {
    for (var candidate : environment.directoryIds().entrySet()) {
      if (directory.isSiblingVisible(candidate.getValue())) {
        return candidate.getKey();
      }
    }
    return rank;
  }
}
