package dev.tutti.aeron.common;

import java.math.BigInteger;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;

/** An address of a network interface, with its subnet prefix and its MTU. */
public record InterfaceInfo(InetAddress ip, int prefixBits, int mtu) {
  /** The maximum length of an IP packet. */
  static final int MAX_MTU = 65_535;

  public InterfaceInfo {
    mtu = Math.min(mtu, MAX_MTU);
  }

  public static InterfaceInfo findLoopback() throws SocketException {
    var ip = InetAddress.getLoopbackAddress();
    var device = NetworkInterface.getByInetAddress(ip);
    if (device == null) {
      throw new SocketException("the loopback interface is down");
    }
    return new InterfaceInfo(ip, 8, device.getMTU());
  }

  public boolean isIpv4() {
    return ip instanceof Inet4Address;
  }

  public boolean sharesSubnetWith(InterfaceInfo other) {
    int hostBits = 8 * ip.getAddress().length - Math.min(prefixBits, other.prefixBits);
    var difference =
        new BigInteger(1, ip.getAddress()).xor(new BigInteger(1, other.ip.getAddress()));
    return isIpv4() == other.isIpv4() && difference.bitLength() <= hostBits;
  }

  /** The largest UDP payload that needs no IP fragmentation. */
  public int getMaxDatagramBytes() {
    return mtu - (isIpv4() ? 20 : 40) - 8;
  }

  @Override
  public String toString() {
    return ip.getHostAddress() + "/" + prefixBits;
  }
}
