package dev.tutti.aeron;

import dev.tutti.aeron.common.InterfaceInfo;
import dev.tutti.aeron.common.TransportException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;

/** Selects the address of each rank. It is deterministic, so all ranks agree or all fail. */
public final class AddressSelector {
  private static final int MAX_HOSTS_LISTED = 8;
  private static final String ADVICE = "Set --interface (TUTTI_INTERFACE). Candidates:";

  private AddressSelector() {}

  /** Prefers a subnet that all hosts are on: IPv4 before IPv6, and then the largest MTU. */
  public static List<InterfaceInfo> selectAddresses(List<HostIdentity> hosts) {
    var usable = removeDuplicates(hosts);
    var shared = new ArrayList<List<InterfaceInfo>>();
    for (var first : usable.getFirst()) {
      var members = new ArrayList<InterfaceInfo>();
      for (var addresses : usable) {
        addresses.stream().filter(first::sharesSubnetWith).findFirst().ifPresent(members::add);
      }
      if (members.size() == hosts.size()) {
        shared.add(members);
      }
    }
    return shared.stream()
        .max(
            Comparator.comparing((List<InterfaceInfo> members) -> members.getFirst().isIpv4())
                .thenComparingInt(members -> members.getFirst().mtu()))
        .orElseGet(() -> selectRoutedAddresses(usable, hosts));
  }

  /** Lists each host's addresses for an error message. */
  private static String formatCandidates(List<HostIdentity> hosts) {
    var text = new StringBuilder(ADVICE);
    var listed = new HashSet<Long>();
    for (int rank = 0; rank < hosts.size() && listed.size() < MAX_HOSTS_LISTED; rank++) {
      if (listed.add(hosts.get(rank).networkId())) {
        text.append(formatHost(rank, hosts.get(rank)));
      }
    }
    return text.toString();
  }

  /** The same for the hosts of rank 0 and of one other rank. */
  static String formatCandidates(HostIdentity hubHost, int rank, HostIdentity host) {
    return ADVICE + formatHost(0, hubHost) + formatHost(rank, host);
  }

  private static String formatHost(int rank, HostIdentity host) {
    return "\n  rank " + rank + ": " + host.addresses();
  }

  /** An address that two hosts have belongs to a local bridge, such as Docker's. */
  private static List<List<InterfaceInfo>> removeDuplicates(List<HostIdentity> hosts) {
    var owners = new HashMap<InetAddress, Long>();
    var duplicates = new HashSet<InetAddress>();
    for (var host : hosts) {
      for (var address : host.addresses()) {
        if (owners.computeIfAbsent(address.ip(), _ -> host.networkId()) != host.networkId()) {
          duplicates.add(address.ip());
        }
      }
    }
    return hosts.stream()
        .map(host -> host.addresses().stream().filter(a -> !duplicates.contains(a.ip())))
        .map(addresses -> addresses.toList())
        .toList();
  }

  /** Accepts hosts on different subnets, as pods often are, if each has exactly one address. */
  private static List<InterfaceInfo> selectRoutedAddresses(
      List<List<InterfaceInfo>> usable, List<HostIdentity> hosts) {
    for (boolean ipv4 : new boolean[] {true, false}) {
      var candidates =
          usable.stream()
              .map(addresses -> addresses.stream().filter(a -> a.isIpv4() == ipv4).toList())
              .toList();
      if (candidates.stream().allMatch(addresses -> addresses.size() == 1)) {
        return candidates.stream().map(List::getFirst).toList();
      }
    }
    throw new TransportException("The hosts share no subnet. " + formatCandidates(hosts));
  }
}
