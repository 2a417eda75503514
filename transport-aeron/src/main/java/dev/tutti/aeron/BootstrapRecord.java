package dev.tutti.aeron;

import dev.tutti.aeron.common.RankDirectory;
import dev.tutti.aeron.control.ControlAddress;

/**
 * What a rank publishes in the launcher's exchange. None of it is secret.
 *
 * @param directoryId identifies its {@link RankDirectory}
 */
record BootstrapRecord(
    TransportMode mode,
    boolean encryption,
    String fingerprint,
    long directoryId,
    HostIdentity host,
    ControlAddress control) {
  String encode() {
    return BootstrapText.encode(out -> {
      out.writeUTF(mode.name());
      out.writeBoolean(encryption);
      out.writeUTF(fingerprint);
      out.writeLong(directoryId);
      host.write(out);
      BootstrapText.writeControlAddress(out, control);
    });
  }

  static BootstrapRecord decode(int rank, String encoded) {
    return BootstrapText.decode(
        rank,
        encoded,
        in ->
            new BootstrapRecord(
                TransportMode.valueOf(in.readUTF()),
                in.readBoolean(),
                in.readUTF(),
                in.readLong(),
                HostIdentity.read(in),
                BootstrapText.readControlAddress(in)));
  }
}
