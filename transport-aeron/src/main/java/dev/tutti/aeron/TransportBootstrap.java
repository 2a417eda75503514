package dev.tutti.aeron;

import dev.tutti.aeron.common.Deadline;
import dev.tutti.aeron.common.LoopbackInterface;
import dev.tutti.aeron.common.RankDirectory;
import dev.tutti.aeron.common.TransportException;
import dev.tutti.aeron.control.ControlChannel;
import dev.tutti.aeron.control.ControlConnector;
import dev.tutti.aeron.crypto.JobKeys;
import dev.tutti.shaded.agrona.CloseHelper;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Starts one rank's transport: exchanges bootstrap records, connects to rank 0, receives the job's
 * secret from it, and opens the links.
 */
final class TransportBootstrap {
  private final int rank;
  private final int rankCount;
  private final TransportOptions options;

  /** Set where the exchange has delivered them, which includes rank 0. */
  private @Nullable JobRecords records;

  TransportBootstrap(int rank, int rankCount, TransportOptions options) {
    this.rank = rank;
    this.rankCount = rankCount;
    this.options = options;
  }

  AeronTransport connect(BootstrapExchange exchange) {
    var root = options.directory() == null ? AeronTransport.getDefaultRoot() : options.directory();
    // The files are unlinked once every rank has mapped them, so a killed job leaves none.
    try (var directory = RankDirectory.createDeletedOnExit(root)) {
      StartupBarrier barrier = null;
      ControlChannel controlChannel = null;
      LinkBootstrap links = null;
      try {
        controlChannel = new ControlChannel(rank, rankCount);
        try (var connector = ControlConnector.create(rank, rankCount, options.oneHost())) {
          var host = HostIdentity.detect(options.oneHost(), options.networkInterface());
          var summary = exchangeRecords(exchange, directory, host, connector);
          // Before this rank connects, since the others then look for its directory.
          directory.recreateIfDeleted();
          var deadline = new Deadline(options.timeout());
          barrier = new StartupBarrier(rank, rankCount, controlChannel, deadline);
          if (rank == ControlChannel.HUB) {
            connector.acceptRanks(
                controlChannel, summary.hubIp(), getRecords().listControlAddresses(), deadline);
          } else {
            connectToHub(connector, controlChannel, host, summary, deadline);
          }
        }
        var keys = distributeSecret(barrier);
        var table = distributeTable(barrier);
        links = new LinkBootstrap(rank, rankCount, options, directory, table, barrier, keys);
        return links.openLinks(controlChannel);
      } catch (IOException | RuntimeException e) {
        var failure = TransportException.wrap(e);
        if (barrier != null) {
          barrier.broadcastFailure(failure);
        }
        CloseHelper.quietCloseAll(links, controlChannel);
        throw barrier == null && e instanceof RuntimeException launcherFailure
            ? launcherFailure
            : failure;
      }
    }
  }

  private BootstrapSummary exchangeRecords(
      BootstrapExchange exchange,
      RankDirectory directory,
      HostIdentity host,
      ControlConnector connector) {
    String line =
        new BootstrapRecord(
                options.mode(),
                options.encryption(),
                options.fingerprint(),
                directory.getId(),
                host,
                connector.getLocalAddress())
            .encode();
    var summary =
        BootstrapSummary.decode(exchange.exchangeSummary(line, lines -> summarize(line, lines)));
    if (summary.hubSharesNetwork() && host.networkId() == summary.hubHost().networkId()) {
      LoopbackInterface.requireUp();
    }
    return summary;
  }

  private String summarize(String localLine, List<String> lines) {
    try {
      if (lines.size() != rankCount || !lines.get(rank).equals(localLine)) {
        throw new TransportException(
            "The exchange must return one line for each of the %d ranks, in rank order; it gave %d"
                    .formatted(rankCount, lines.size())
                + (lines.size() == rankCount ? " in another order" : ""));
      }
      records = new JobRecords(lines);
      return records.summarize().encode();
    } catch (TransportException e) {
      return BootstrapSummary.encodeRejection(String.valueOf(e.getMessage()));
    }
  }

  private JobRecords getRecords() {
    return Objects.requireNonNull(records, "The exchange gave rank 0 no records");
  }

  private void connectToHub(
      ControlConnector connector,
      ControlChannel controlChannel,
      HostIdentity host,
      BootstrapSummary summary,
      Deadline deadline) {
    try {
      connector.connectToHub(controlChannel, summary.hubIp(), summary.hubControl(), deadline);
    } catch (IOException e) {
      throw new TransportException(
          "rank %d cannot reach rank 0 at %s port %d: %s. %s"
              .formatted(
                  rank,
                  summary.hubIp().getHostAddress(),
                  summary.hubControl().port(),
                  e.getMessage(),
                  summary.hubIp().isLoopbackAddress()
                      ? "It may have ended."
                      : AddressSelector.formatCandidates(summary.hubHost(), rank, host)),
          e);
    }
  }

  /** The control channel is encrypted unless it is on loopback, whatever the options. */
  private JobKeys distributeSecret(StartupBarrier barrier) {
    String secret =
        barrier.broadcast(
            rank == ControlChannel.HUB
                ? Base64.getEncoder()
                    .encodeToString(JobKeys.generateRandomBytes(JobKeys.SECRET_BYTES))
                : "");
    return new JobKeys(rank, Base64.getDecoder().decode(secret), options.encryption());
  }

  private BootstrapTable distributeTable(StartupBarrier barrier) {
    var environment =
        RankEnvironment.decode(barrier.scatter(other -> getRecords().describeRank(other).encode()));
    var address = environment.address();
    return new BootstrapTable(
        rank,
        options.mode(),
        environment,
        address == null ? List.of() : barrier.allGather(address.ip().getHostAddress(), () -> {}));
  }
}
