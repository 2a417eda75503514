package dev.tutti.internal.job;

import dev.tutti.Job;
import dev.tutti.Rendezvous;
import dev.tutti.TuttiException;
import dev.tutti.launch.Settings;
import dev.tutti.launch.rendezvous.ThreadExchange;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Runs ranks as threads of this JVM: all of a job's, or those that a launcher has assigned. */
public final class InProcessJob {
  /** After one rank's start-up has failed, the others may still be passing on the cause. */
  private static final Duration STARTUP_INTERRUPT_DELAY = Duration.ofSeconds(2);

  /** How the ranks relate to their JVM. By default, they leave it to its owner. */
  interface RankHost {
    default Thread.Builder createThreadBuilder() {
      return Thread.ofPlatform().daemon();
    }

    /** Called on the rank's thread. */
    default JobRank joinJob(Rendezvous rendezvous, Settings settings) {
      return new JobRank(rendezvous, settings);
    }

    default void onRankUnresponsive() {}
  }

  private final Settings settings;
  private final Job.Body body;
  private final RankHost host;
  private final Set<Thread> joiningThreads = new HashSet<>();
  private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
  private final AtomicReference<@Nullable Throwable> firstStartupFailure = new AtomicReference<>();
  private final CompletableFuture<InterruptedException> callerInterrupt = new CompletableFuture<>();

  InProcessJob(Settings settings, Job.Body body, RankHost host) {
    this.host = host;
    this.settings = settings;
    this.body = body;
  }

  /** Implements {@link Job#run(int, Settings, Job.Body)}. */
  public static void run(int rankCount, Settings settings, Job.Body body) {
    new InProcessJob(settings, body, new RankHost() {})
        .run(ThreadExchange.createRendezvousList(rankCount, settings));
  }

  void run(List<Rendezvous> rendezvousByRank) {
    var allEnded =
        CompletableFuture.allOf(
            rendezvousByRank.stream().map(this::startRank).toArray(CompletableFuture<?>[]::new));
    try {
      allEnded.get();
    } catch (InterruptedException e) {
      callerInterrupt.complete(e);
      allEnded.join();
      Thread.currentThread().interrupt();
    } catch (ExecutionException e) {
      throw new AssertionError("A rank's future never completes exceptionally", e);
    }
    // Only on the rank that threw does the failure have a cause.
    Throwable failure =
        failures.stream().filter(e -> e.getCause() != null).findFirst().orElse(failures.peek());
    Throwable startupFailure = firstStartupFailure.get();
    switch (startupFailure != null ? startupFailure : failure) {
      case null -> {}
      case RuntimeException e -> throw e;
      case Throwable e ->
          throw new TuttiException(
              TuttiException.Kind.STARTUP, List.of(), "A rank could not start: " + e, e);
    }
  }

  /** The future completes when the rank has ended, or has been abandoned as unresponsive. */
  private CompletableFuture<?> startRank(Rendezvous rendezvous) {
    var ended = new CompletableFuture<Boolean>();
    Runnable rank =
        () -> {
          try {
            var job = joinJob(rendezvous);
            var _ =
                callerInterrupt.thenAccept(e -> job.abort("The job's caller was interrupted", e));
            job.runAndClose(
                body,
                failure -> {
                  failures.add(failure);
                  job.release();
                  host.onRankUnresponsive();
                  ended.complete(false);
                });
          } catch (Throwable thrown) {
            failures.add(thrown);
          } finally {
            ended.complete(true);
          }
        };
    synchronized (joiningThreads) {
      joiningThreads.add(
          host.createThreadBuilder().name("tutti-rank-" + rendezvous.rank()).start(rank));
    }
    return ended;
  }

  /** A rank that fails to join ends the others' wait for it, and only its error is reported. */
  private JobRank joinJob(Rendezvous rendezvous) {
    try {
      return host.joinJob(rendezvous, settings);
    } catch (RuntimeException | Error e) {
      if (firstStartupFailure.compareAndSet(null, e)) {
        CompletableFuture.delayedExecutor(STARTUP_INTERRUPT_DELAY.toNanos(), TimeUnit.NANOSECONDS)
            .execute(this::interruptJoiningThreads);
      }
      throw e;
    } finally {
      synchronized (joiningThreads) {
        joiningThreads.remove(Thread.currentThread());
      }
    }
  }

  private void interruptJoiningThreads() {
    synchronized (joiningThreads) {
      joiningThreads.forEach(Thread::interrupt);
    }
  }
}
