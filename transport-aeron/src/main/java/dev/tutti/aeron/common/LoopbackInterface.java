package dev.tutti.aeron.common;

import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;

/** The precondition for a connection between two ranks in one network namespace. */
public final class LoopbackInterface {
  private LoopbackInterface() {}

  /** Throws {@link TransportException} if it is down, which otherwise looks like a missing rank. */
  public static void requireUp() {
    try {
      var device = NetworkInterface.getByInetAddress(InetAddress.getLoopbackAddress());
      if (device == null || !device.isUp()) {
        throw new TransportException(
            "The loopback interface is down, and ranks on one host connect through it."
                + " Enable it: ip link set lo up");
      }
    } catch (SocketException e) {
      throw TransportException.wrap(e);
    }
  }
}
