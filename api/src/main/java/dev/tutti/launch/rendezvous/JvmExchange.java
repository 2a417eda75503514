package dev.tutti.launch.rendezvous;

import dev.tutti.Rendezvous;
import dev.tutti.aeron.BootstrapExchange;
import dev.tutti.launch.Setting;
import dev.tutti.launch.Settings;
import dev.tutti.launch.check.LaunchException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;

/**
 * The rendezvous of a rank that shares its JVM, for a launcher that accepts one client in each
 * process. The JVM's first rank exchanges the lines of all its ranks as one.
 *
 * @param process the launcher's rendezvous, which counts processes
 * @param threads the rendezvous of this JVM's ranks
 * @param result of the exchange between the processes, shared by this JVM's ranks
 */
public record JvmExchange(
    DefaultRendezvous process, Rendezvous threads, CompletableFuture<List<String>> result)
    implements Function<String, List<String>>, BootstrapExchange {
  /** Occurs in no bootstrap record. */
  private static final String SEPARATOR = ",";

  /** Returns a rendezvous for each of this JVM's ranks, in a job with as many in each process. */
  public static List<Rendezvous> divideProcess(DefaultRendezvous process, Settings settings) {
    int ranksPerJvm = settings.getCount(Setting.RANKS_PER_JVM);
    int size = Math.multiplyExact(process.size(), ranksPerJvm);
    var result = new CompletableFuture<List<String>>();
    var rendezvousList = new ArrayList<Rendezvous>();
    for (Rendezvous threads : ThreadExchange.createRendezvousList(ranksPerJvm, settings)) {
      int rank = process.rank() * ranksPerJvm + threads.rank();
      // Tutti's own listener accepts any number of clients, and so can name the missing ranks.
      Function<String, List<String>> exchange =
          process.exchange() instanceof SocketExchange sockets
              ? sockets.forThread(threads.rank(), rank, size)
              : new JvmExchange(process, threads, result);
      rendezvousList.add(
          new DefaultRendezvous(rank, size, exchange, process.oneHost(), process.directory()));
    }
    return rendezvousList;
  }

  @Override
  public List<String> apply(String line) {
    return exchange(line, joined -> splitLines(process.allGather(joined)));
  }

  @Override
  public String exchangeSummary(String line, Function<List<String>, String> summarizer) {
    Function<List<String>, String> splitting = lines -> summarizer.apply(splitLines(lines));
    return exchange(line, joined -> List.of(process.exchangeSummary(joined, splitting))).getFirst();
  }

  private List<String> exchange(String line, Function<String, List<String>> processExchange) {
    if (threads.rank() == 0) {
      // Any failure completes the result too, since a late rank would wait for it for ever.
      var _ =
          result.completeAsync(
              () -> processExchange.apply(String.join(SEPARATOR, threads.allGather(line))),
              Runnable::run);
    } else {
      var _ = threads.allGather(line);
    }
    try {
      return result.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof LaunchException failure
          ? new LaunchException(
              "%s (The launcher counts one rank for each JVM of %d.)"
                  .formatted(failure.getMessage(), threads.size()),
              failure)
          : e;
    }
  }

  private List<String> splitLines(List<String> processLines) {
    var lines = new ArrayList<String>();
    for (String processLine : processLines) {
      List<String> parts = List.of(processLine.split(SEPARATOR, -1));
      if (parts.size() != threads.size()) {
        throw new LaunchException(
            "%s must be the same in every process, but is %d in one and %d in another."
                .formatted(Setting.RANKS_PER_JVM.spellings(), threads.size(), parts.size()));
      }
      lines.addAll(parts);
    }
    return lines;
  }
}
