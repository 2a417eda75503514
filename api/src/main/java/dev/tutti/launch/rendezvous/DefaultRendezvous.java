package dev.tutti.launch.rendezvous;

import dev.tutti.Rendezvous;
import dev.tutti.aeron.AeronTransport;
import dev.tutti.aeron.BootstrapExchange;
import dev.tutti.aeron.TransportMode;
import dev.tutti.aeron.TransportOptions;
import dev.tutti.aeron.common.HostTopology;
import dev.tutti.launch.Setting;
import dev.tutti.launch.Settings;
import dev.tutti.launch.check.FileDescriptorLimit;
import dev.tutti.launch.check.JvmFlags;
import dev.tutti.launch.check.LaunchException;
import dev.tutti.launch.check.PrivateDirectory;
import dev.tutti.transport.Transport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A rendezvous, with what the launcher knows about the job.
 *
 * @param exchange an all-gather; if it is also a {@link BootstrapExchange}, start-up uses that
 * @param oneHost whether all ranks are known to be on this host
 * @param directory for the job's files, if the launcher created one
 */
public record DefaultRendezvous(
    int rank,
    int size,
    Function<String, List<String>> exchange,
    boolean oneHost,
    @Nullable Path directory)
    implements Rendezvous {
  public static final int MAX_LOCAL_RANK_COUNT = HostTopology.MAX_LOCAL_RANK_COUNT;

  /** Rank 0 keeps two sockets per rank, and relays every control message. */
  private static final int MAX_RANK_COUNT = 4096;

  /** For selectors, mapped files, UDP sockets and the jars that are opened on first use. */
  private static final int BASE_DESCRIPTOR_COUNT = 16;

  public DefaultRendezvous {
    requireValidSize(size, oneHost);
    if (rank < 0 || rank >= size) {
      throw new IllegalArgumentException("There is no rank " + rank + " in a job of size " + size);
    }
  }

  /** Validates a program's own implementation. */
  public static DefaultRendezvous resolve(Rendezvous rendezvous) {
    return rendezvous instanceof DefaultRendezvous known
        ? known
        : new DefaultRendezvous(
            rendezvous.rank(), rendezvous.size(), rendezvous::allGather, false, null);
  }

  static void requireValidSize(int size, boolean oneHost) {
    if (size < 1) {
      throw new IllegalArgumentException("A job needs at least one rank, not " + size);
    }
    if (size > MAX_RANK_COUNT) {
      throw new IllegalArgumentException(
          "A job has at most " + MAX_RANK_COUNT + " ranks, not " + size);
    }
    if (oneHost && size > MAX_LOCAL_RANK_COUNT) {
      throw new IllegalArgumentException(
          "A host runs at most " + MAX_LOCAL_RANK_COUNT + " ranks, not " + size);
    }
  }

  /**
   * Joins the job, and returns once all its ranks have joined.
   *
   * @param fingerprint the configuration that must be equal on all ranks, in at most 120 characters
   * @param jobNumber 0 if this rank does not know it; set to the maximum of all ranks
   * @throws LaunchException if a JVM flag is missing, or the rendezvous fails
   * @throws dev.tutti.aeron.common.TransportException if the ranks' configurations differ, or they
   *     cannot connect
   */
  public static Transport connect(
      Rendezvous rendezvous, Settings settings, String fingerprint, AtomicInteger jobNumber) {
    JvmFlags.requireEssential();
    DefaultRendezvous resolved = resolve(rendezvous);
    FileDescriptorLimit.requireAvailable(
        resolved.countDescriptors(getTransportMode(settings)),
        "Rank " + resolved.rank + " of " + resolved.size);
    resolved.recreateDirectory();
    var options =
        new TransportOptions(
            getTransportMode(settings),
            settings.text(Setting.INTERFACE).orElse(null),
            resolved.oneHost || resolved.size == 1,
            resolved.directory,
            fingerprint,
            settings.duration(Setting.STARTUP_TIMEOUT),
            settings.getNumber(Setting.DATAGRAM_LOSS),
            settings.isEnabled(Setting.ENCRYPTION));
    var exchange = new JobNumberExchange(resolved::exchangeSummary, jobNumber);
    return AeronTransport.connect(resolved.rank, resolved.size, exchange, options);
  }

  /** A control connection has one socket on one host, and two otherwise. */
  private int countDescriptors(TransportMode mode) {
    int connectionCount = rank == 0 ? size - 1 : 1;
    return BASE_DESCRIPTOR_COUNT
        + (oneHost ? 1 : 2) * connectionCount
        + AeronTransport.countLinkDescriptors(size, mode, oneHost);
  }

  public static TransportMode getTransportMode(Settings settings) {
    return TransportMode.valueOf(
        settings.text(Setting.TRANSPORT).orElseThrow().toUpperCase(Locale.ROOT));
  }

  @Override
  public List<String> allGather(String line) {
    List<String> lines = exchange.apply(line);
    if (lines.size() != size || !line.equals(lines.get(rank))) {
      throw new LaunchException(
          "The rendezvous must return %d lines in rank order, but gave rank %d %s"
              .formatted(size, rank, lines.size() == size ? "another order" : lines.size()));
    }
    recreateDirectory();
    return lines;
  }

  String exchangeSummary(String line, Function<List<String>, String> summarizer) {
    if (exchange instanceof BootstrapExchange summarizing) {
      String summary = summarizing.exchangeSummary(line, summarizer);
      recreateDirectory();
      return summary;
    }
    return summarizer.apply(allGather(line));
  }

  /** systemd's RemoveIPC may empty /dev/shm at any time. */
  private void recreateDirectory() {
    try {
      if (directory != null) {
        PrivateDirectory.create(directory);
      }
    } catch (IOException e) {
      throw new LaunchException("Cannot keep the job's files in " + directory + ": " + e, e);
    }
  }
}
