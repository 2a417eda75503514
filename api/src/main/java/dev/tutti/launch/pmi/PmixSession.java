package dev.tutti.launch.pmi;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.tutti.launch.check.LaunchException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Exchanges bootstrap records through a PMIx launcher, such as {@code prterun}. A process has one
 * session.
 */
public final class PmixSession {
  private static final Duration FINALIZE_TIMEOUT = Duration.ofSeconds(5);

  private static @Nullable PmixSession instance;

  private final PmixClient client;
  private final int size;
  private final int localSize;
  private int exchangeCount;

  /** Stays true after a failed exchange, whose fence may still be in progress. */
  private volatile boolean exchangePending;

  private PmixSession(PmixClient client) {
    this.client = client;
    client.initialize();
    size = client.getJobAttribute("pmix.job.size");
    localSize = client.getJobAttribute("pmix.local.size");
  }

  public static synchronized PmixSession getOrConnect(Duration timeout) {
    if (instance == null) {
      instance =
          callWithTimeout(
              () -> new PmixSession(new PmixClient()), timeout, "the PMIx server's reply");
      Runtime.getRuntime().addShutdownHook(new Thread(instance::finalizeSession));
    }
    return instance;
  }

  public int getSize() {
    return size;
  }

  public boolean isOneHost() {
    return localSize == size;
  }

  public synchronized List<String> allGather(String line, Duration timeout) {
    if (exchangePending) {
      throw new LaunchException("After a job that failed to start, PMIx can start no other");
    }
    exchangePending = true;
    String key = "tutti" + ++exchangeCount;
    List<String> lines = callWithTimeout(() -> exchangeLines(key, line), timeout, "a rank");
    exchangePending = false;
    return lines;
  }

  private List<String> exchangeLines(String key, String line) {
    client.putString(key, line);
    client.awaitFence();
    return IntStream.range(0, size).mapToObj(rank -> client.getString(rank, key)).toList();
  }

  /** The launcher treats an exit without {@code PMIx_Finalize} as a failure. */
  private void finalizeSession() {
    try {
      if (!exchangePending) {
        Thread.ofPlatform().daemon().start(client::finalizeSession).join(FINALIZE_TIMEOUT);
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  /** Uses another thread, because a native call cannot be interrupted. */
  private static <T> T callWithTimeout(Callable<T> call, Duration timeout, String awaitedEvent) {
    var task = new FutureTask<>(call);
    Thread.ofPlatform().daemon().name("tutti-pmix").start(task);
    try {
      return task.get(timeout.toNanos(), NANOSECONDS);
    } catch (TimeoutException _) {
      throw LaunchException.forTimeout(awaitedEvent, timeout, "");
    } catch (InterruptedException e) {
      throw LaunchException.forInterrupt(e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof LaunchException failure
          ? failure
          : new LaunchException("PMIx failed: " + e.getCause(), e.getCause());
    }
  }
}
