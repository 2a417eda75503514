package dev.tutti.aeron;

import dev.tutti.aeron.common.InterfaceInfo;
import dev.tutti.aeron.common.TransportException;
import dev.tutti.aeron.control.ControlAddress;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The bootstrap records of all ranks, from which rank 0 derives what each rank needs to know. */
final class JobRecords {
  private final List<BootstrapRecord> records = new ArrayList<>();
  private final Map<Long, List<Integer>> ranksByKernel = new HashMap<>();
  private final Map<Long, Integer> rankCountsByCpuSet = new HashMap<>();
  private final Map<Long, Integer> rankCountsByCpuQuota = new HashMap<>();
  private int hubNetworkRankCount;

  /** Each rank's address, or empty if loopback reaches them all. */
  private final List<InterfaceInfo> addresses;

  /**
   * Decodes {@code lines}, the result of the launcher's exchange.
   *
   * @throws TransportException if the ranks' configurations differ, or they share no network
   */
  JobRecords(List<String> lines) {
    var hosts = new ArrayList<HostIdentity>();
    for (String line : lines) {
      hosts.add(addRecord(BootstrapRecord.decode(records.size(), line)));
    }
    boolean oneNetwork = hubNetworkRankCount == records.size();
    if (records.getFirst().control().isLoopbackOnly() && !oneNetwork) {
      throw new TransportException(
          "The launcher reported one host, but the ranks are in different network namespaces");
    }
    addresses = oneNetwork ? List.of() : AddressSelector.selectAddresses(hosts);
  }

  private HostIdentity addRecord(BootstrapRecord added) {
    int rank = records.size();
    records.add(added);
    var first = records.getFirst();
    requireSame("versions or settings", first.fingerprint(), rank, added.fingerprint());
    requireSame("transport modes", first.mode(), rank, added.mode());
    requireSame("--encryption settings", formatEncryption(first), rank, formatEncryption(added));
    requireSame("information from the launcher", formatHosts(first), rank, formatHosts(added));
    HostIdentity host = added.host();
    ranksByKernel.putIfAbsent(host.kernelId(), new ArrayList<>());
    getKernelRanks(host).add(rank);
    incrementCount(rankCountsByCpuSet, host.cpuSetId());
    incrementCount(rankCountsByCpuQuota, host.cpuQuotaId());
    hubNetworkRankCount += host.networkId() == first.host().networkId() ? 1 : 0;
    return host;
  }

  private static void incrementCount(Map<Long, Integer> counts, long id) {
    counts.put(id, counts.getOrDefault(id, 0) + 1);
  }

  private List<Integer> getKernelRanks(HostIdentity host) {
    return ranksByKernel.getOrDefault(host.kernelId(), List.of());
  }

  private static String formatEncryption(BootstrapRecord described) {
    return described.encryption() ? "on" : "off";
  }

  private static String formatHosts(BootstrapRecord described) {
    return described.control().isLoopbackOnly() ? "one host" : "possibly several hosts";
  }

  private static void requireSame(String property, Object first, int other, Object otherValue) {
    if (!first.equals(otherValue)) {
      throw new TransportException(
          "The ranks have different %s:\n  rank 0: %s\n  rank %d: %s"
              .formatted(property, first, other, otherValue));
    }
  }

  BootstrapSummary summarize() {
    var hub = records.getFirst();
    var hubIp = addresses.isEmpty() ? InetAddress.getLoopbackAddress() : addresses.getFirst().ip();
    return new BootstrapSummary(hubIp, hub.control(), hub.host(), hubNetworkRankCount > 1);
  }

  List<ControlAddress> listControlAddresses() {
    var controlAddresses = new ArrayList<ControlAddress>();
    for (var published : records) {
      controlAddresses.add(published.control());
    }
    return controlAddresses;
  }

  RankEnvironment describeRank(int rank) {
    HostIdentity host = records.get(rank).host();
    List<Integer> kernelRanks = getKernelRanks(host);
    // A directory on a network file system is visible elsewhere, but is not shared memory there.
    var directoryIds = new LinkedHashMap<Integer, Long>();
    for (int other : kernelRanks) {
      if (other == rank || (other < rank && !records.get(rank).mode().isolatesRanks())) {
        directoryIds.put(other, records.get(other).directoryId());
      }
    }
    return new RankEnvironment(
        addresses.isEmpty() ? null : addresses.get(rank),
        directoryIds,
        kernelRanks.size(),
        rankCountsByCpuSet.getOrDefault(host.cpuSetId(), 0),
        rankCountsByCpuQuota.getOrDefault(host.cpuQuotaId(), 0));
  }
}
