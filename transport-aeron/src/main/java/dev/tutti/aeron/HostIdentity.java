package dev.tutti.aeron;

import dev.tutti.aeron.common.InterfaceInfo;
import dev.tutti.aeron.common.TransportException;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Identifies where a rank runs. Host names are unreliable: containers share them, or have several
 * on one host.
 *
 * @param kernelId equal for ranks under one running kernel
 * @param networkId equal for ranks that share a loopback interface
 * @param cpuSetId equal for ranks that compete for the same cores
 * @param cpuQuotaId equal for those of them that also share a CPU quota, or have none
 * @param addresses those that may reach other hosts, IPv4 first
 */
public record HostIdentity(
    long kernelId, long networkId, long cpuSetId, long cpuQuotaId, List<InterfaceInfo> addresses) {
  // Limited by the length of a BootstrapRecord.
  private static final int MAX_IPV4_ADDRESSES = 16;
  private static final int MAX_IPV6_ADDRESSES = 4;

  /** The parameters are those of {@link TransportOptions}. */
  public static HostIdentity detect(boolean oneHost, @Nullable String networkInterface)
      throws IOException {
    var addresses = oneHost ? List.<InterfaceInfo>of() : addresses(networkInterface);
    var bootId = Path.of("/proc/sys/kernel/random/boot_id");
    if (!Files.isReadable(bootId)) {
      long identity = oneHost ? 0 : computeHash(0, addresses(null).toString());
      return new HostIdentity(identity, identity, identity, identity, addresses);
    }
    long kernel = computeHash(0, Files.readString(bootId));
    var namespace = Path.of("/proc/self/ns/net");
    long network =
        Files.isSymbolicLink(namespace)
            ? computeHash(kernel, Files.readSymbolicLink(namespace).toString())
            : kernel;
    long cpuSet = computeHash(kernel, CpuLimits.readCoreMask());
    long cpuQuota = computeHash(cpuSet, CpuLimits.findQuotaGroup());
    return new HostIdentity(kernel, network, cpuSet, cpuQuota, addresses);
  }

  public void write(DataOutput out) throws IOException {
    out.writeLong(kernelId);
    out.writeLong(networkId);
    out.writeLong(cpuSetId);
    out.writeLong(cpuQuotaId);
    out.writeByte(addresses.size());
    for (var address : addresses) {
      BootstrapText.writeInterface(out, address);
    }
  }

  public static HostIdentity read(DataInput in) throws IOException {
    return new HostIdentity(
        in.readLong(), in.readLong(), in.readLong(), in.readLong(), readAddresses(in));
  }

  private static List<InterfaceInfo> readAddresses(DataInput in) throws IOException {
    var addresses = new ArrayList<InterfaceInfo>();
    for (int remaining = in.readUnsignedByte(); remaining > 0; remaining--) {
      addresses.add(BootstrapText.readInterface(in));
    }
    return addresses;
  }

  private static List<InterfaceInfo> addresses(@Nullable String requestedInterface)
      throws IOException {
    var ipv4Addresses = new ArrayList<InterfaceInfo>();
    var ipv6Addresses = new ArrayList<InterfaceInfo>();
    var candidates = new ArrayList<String>();
    var requestedIp = requestedInterface == null ? null : parseAddressLiteral(requestedInterface);
    for (var device : Collections.list(NetworkInterface.getNetworkInterfaces())) {
      for (var bound : device.getInterfaceAddresses()) {
        var ip = bound.getAddress();
        if (!device.isUp() || ip.isLinkLocalAddress()) {
          continue;
        }
        var address = new InterfaceInfo(ip, bound.getNetworkPrefixLength(), device.getMTU());
        candidates.add(device.getName() + " " + address);
        if (requestedInterface == null
            ? !device.isLoopback()
            : requestedInterface.equals(device.getName()) || ip.equals(requestedIp)) {
          (address.isIpv4() ? ipv4Addresses : ipv6Addresses).add(address);
        }
      }
    }
    var addresses =
        new ArrayList<>(
            ipv4Addresses.subList(0, Math.min(ipv4Addresses.size(), MAX_IPV4_ADDRESSES)));
    addresses.addAll(ipv6Addresses.subList(0, Math.min(ipv6Addresses.size(), MAX_IPV6_ADDRESSES)));
    if (requestedInterface != null && addresses.isEmpty()) {
      throw new TransportException(
          "This host has no network interface '%s'. It has: %s"
              .formatted(requestedInterface, String.join(", ", candidates)));
    }
    return addresses;
  }

  private static @Nullable InetAddress parseAddressLiteral(String text) {
    try {
      return InetAddress.ofLiteral(text);
    } catch (IllegalArgumentException e) {
      return null;
    }
  }

  /** FNV-1a. A digest would load the security providers, which slows every start. */
  private static long computeHash(long seed, String text) {
    long hash = seed ^ 0xcbf29ce484222325L;
    for (int i = 0; i < text.length(); i++) {
      hash = (hash ^ text.charAt(i)) * 0x100000001b3L;
    }
    return hash;
  }
}
