package dev.tutti.aeron;

import dev.tutti.aeron.common.TransportException;
import dev.tutti.aeron.control.ControlAddress;
import java.net.InetAddress;

/**
 * What a rank needs from the launcher's exchange: how to connect to rank 0. Its size does not
 * depend on the number of ranks.
 *
 * @param hubSharesNetwork whether another rank is in rank 0's network namespace
 */
record BootstrapSummary(
    InetAddress hubIp, ControlAddress hubControl, HostIdentity hubHost, boolean hubSharesNetwork) {
  private static final int MAX_REASON_LENGTH = 8192;

  String encode() {
    return BootstrapText.encode(out -> {
      out.writeBoolean(true);
      BootstrapText.writeBytes(out, hubIp.getAddress());
      BootstrapText.writeControlAddress(out, hubControl);
      hubHost.write(out);
      out.writeBoolean(hubSharesNetwork);
    });
  }

  /** Encodes why the job cannot start, which {@link #decode} then throws on every rank. */
  static String encodeRejection(String reason) {
    return BootstrapText.encode(out -> {
      out.writeBoolean(false);
      out.writeUTF(reason.substring(0, Math.min(reason.length(), MAX_REASON_LENGTH)));
    });
  }

  static BootstrapSummary decode(String encoded) {
    return BootstrapText.decode(
        0,
        encoded,
        in -> {
          if (!in.readBoolean()) {
            throw new TransportException(in.readUTF());
          }
          return new BootstrapSummary(
              InetAddress.getByAddress(BootstrapText.readBytes(in)),
              BootstrapText.readControlAddress(in),
              HostIdentity.read(in),
              in.readBoolean());
        });
  }
}
