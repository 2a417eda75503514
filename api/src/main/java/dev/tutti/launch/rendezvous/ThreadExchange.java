package dev.tutti.launch.rendezvous;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.tutti.Rendezvous;
import dev.tutti.launch.Setting;
import dev.tutti.launch.Settings;
import dev.tutti.launch.check.LaunchException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;

/** The rendezvous of ranks that are threads of this JVM. */
public final class ThreadExchange {
  private final int size;
  private final Duration timeout;
  private final Map<Integer, String> lines = new ConcurrentHashMap<>();
  private final CountDownLatch arrivals;

  private ThreadExchange(int size, Duration timeout) {
    this.size = size;
    this.timeout = timeout;
    this.arrivals = new CountDownLatch(size);
  }

  /** Returns a rendezvous for each rank, in rank order. */
  public static List<Rendezvous> createRendezvousList(int size, Settings settings) {
    DefaultRendezvous.requireValidSize(size, true);
    var exchange = new ThreadExchange(size, settings.duration(Setting.STARTUP_TIMEOUT));
    return IntStream.range(0, size).mapToObj(exchange::createRendezvous).toList();
  }

  private Rendezvous createRendezvous(int rank) {
    return new DefaultRendezvous(rank, size, line -> allGather(rank, line), true, null);
  }

  private List<String> allGather(int rank, String line) {
    lines.put(rank, line);
    arrivals.countDown();
    try {
      if (!arrivals.await(timeout.toNanos(), NANOSECONDS)) {
        var missingRanks =
            IntStream.range(0, size).filter(r -> !lines.containsKey(r)).boxed().toList();
        throw LaunchException.forMissingRanks(missingRanks, timeout, "");
      }
    } catch (InterruptedException e) {
      throw LaunchException.forInterrupt(e);
    }
    return IntStream.range(0, size).mapToObj(lines::get).toList();
  }
}
