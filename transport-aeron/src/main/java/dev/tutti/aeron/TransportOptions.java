package dev.tutti.aeron;

import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a rank joins its job.
 *
 * @param mode must be equal on all ranks
 * @param networkInterface the name or the address of the interface that reaches the other hosts, or
 *     null to use the subnet that all hosts share
 * @param oneHost whether all ranks are known to be on this host, so that only loopback is bound and
 *     control messages need no keys; must be equal on all ranks
 * @param directory a private directory for the job's files, which the launcher created and will
 *     delete, preferably under {@link AeronTransport#getDefaultRoot}; or null to create and delete
 *     one
 * @param fingerprint the configuration that must be equal on all ranks, as text for an error
 *     message, such as {@code "Tutti 0.1.0, table 5f3a"}; at most 120 characters
 * @param timeout how long to wait for the other ranks after the launcher's exchange
 * @param lossRate the fraction of incoming datagrams to drop, for tests
 * @param encryption whether data between hosts is encrypted; must be equal on all ranks
 */
public record TransportOptions(
    TransportMode mode,
    @Nullable String networkInterface,
    boolean oneHost,
    @Nullable Path directory,
    String fingerprint,
    Duration timeout,
    double lossRate,
    boolean encryption) {
  /** For tests, whose ranks are all on this host. */
  static final TransportOptions LOCAL =
      new TransportOptions(
          TransportMode.AUTO, null, true, null, "", Duration.ofSeconds(60), 0, true);

  public TransportOptions {
    if (fingerprint.length() > 120) {
      throw new IllegalArgumentException("fingerprint is over 120 characters: " + fingerprint);
    }
    if (!(lossRate >= 0 && lossRate < 1)) {
      throw new IllegalArgumentException("lossRate must be at least 0 and under 1: " + lossRate);
    }
  }

  TransportOptions withMode(TransportMode mode) {
    return new TransportOptions(
        mode, networkInterface, oneHost, directory, fingerprint, timeout, lossRate, encryption);
  }

  TransportOptions withFingerprint(String fingerprint) {
    return new TransportOptions(
        mode, networkInterface, oneHost, directory, fingerprint, timeout, lossRate, encryption);
  }

  TransportOptions withOneHost(boolean oneHost) {
    return new TransportOptions(
        mode, networkInterface, oneHost, directory, fingerprint, timeout, lossRate, encryption);
  }

  TransportOptions withEncryption(boolean encryption) {
    return new TransportOptions(
        mode, networkInterface, oneHost, directory, fingerprint, timeout, lossRate, encryption);
  }

  TransportOptions withLossRate(double lossRate) {
    return new TransportOptions(
        mode, networkInterface, oneHost, directory, fingerprint, timeout, lossRate, encryption);
  }
}
