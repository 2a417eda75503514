package dev.tutti;

import dev.tutti.internal.job.ElasticJob;
import dev.tutti.internal.job.InProcessJob;
import dev.tutti.internal.job.JobRank;
import dev.tutti.internal.job.SharedJvmJob;
import dev.tutti.launch.Settings;

/** One rank's handle to a job. Several jobs can share a JVM: there is no static communicator. */
public final class Job implements AutoCloseable {
  /** The code that each rank runs. An exception on one rank aborts every rank. */
  @FunctionalInterface
  public interface Body {
    void run(Communicator world) throws Exception;
  }

  /** The code that each rank of an elastic job runs, once in each attempt. */
  @FunctionalInterface
  public interface ElasticBody {
    void run(Communicator world, Attempt attempt) throws Exception;
  }

  private final Communicator world;
  private final Runnable closeAction;

  private Job(Communicator world, Runnable closeAction) {
    this.world = world;
    this.closeAction = closeAction;
  }

  /**
   * Joins the job that a launcher started, or creates a job of one rank.
   *
   * @throws TuttiException if the job cannot start, or if {@link
   *     dev.tutti.launch.Setting#RANKS_PER_JVM} is above 1
   * @throws IllegalArgumentException if a setting is unknown or has an invalid value
   */
  public static Job open() {
    JobRank rank = JobRank.joinLaunchedJob();
    return new Job(rank.getWorld(), rank::close);
  }

  /** Joins a job through a launcher that Tutti does not detect. */
  public static Job open(Rendezvous rendezvous) {
    var rank = new JobRank(rendezvous, Settings.load());
    return new Job(rank.getWorld(), rank::close);
  }

  /**
   * Runs {@code body} on the calling thread, as this process's rank of the job that a launcher
   * started, or of a job of one rank. When another rank throws or dies, a body that has not
   * returned after the {@linkplain dev.tutti.launch.Setting#GRACE_PERIOD grace period} is
   * interrupted; if it is still running two seconds later, <em>the JVM exits</em>. {@link #open()}
   * does neither.
   *
   * <p>With {@link dev.tutti.launch.Setting#RANKS_PER_JVM} above 1, this process has several ranks.
   * Each runs {@code body} on a thread of its own, and the method returns when all have ended.
   *
   * @throws TuttiException if the job failed; on the rank that threw, with that exception as its
   *     cause
   */
  public static void run(Body body) {
    SharedJvmJob.runLaunchedJob(body);
  }

  /** As {@link #run(Body)}, through a launcher that Tutti does not detect. The JVM never exits. */
  public static void run(Rendezvous rendezvous, Body body) {
    new JobRank(rendezvous, Settings.load()).runAndClose(body, _ -> {});
  }

  /**
   * Runs {@code rankCount} ranks as threads of this JVM, so they share static fields. After a
   * failure, a rank that ignores its interrupt keeps running as a daemon thread.
   *
   * @throws TuttiException if the job failed, with the exception that a rank threw as its cause
   */
  public static void run(int rankCount, Body body) {
    run(rankCount, Settings.load(), body);
  }

  /** As {@link #run(int, Body)}, with {@code settings} instead of those of the environment. */
  public static void run(int rankCount, Settings settings, Body body) {
    InProcessJob.run(rankCount, settings, body);
  }

  /**
   * As {@link #run(Body)}, but survives the loss of ranks. When a rank's process or host is lost,
   * every call fails with kind {@link TuttiException.Kind#RANK_LOST}. Once {@code body} has
   * returned or has thrown that error, it is entered again on every survivor, with a new world.
   * Survivors keep their order; a replacement takes the place of the rank that was lost.
   *
   * <p>The method returns once all ranks have finished the same attempt.
   *
   * @throws TuttiException if a body threw any other error, or if this rank is cut off from the
   *     majority
   */
  public static void runElastic(ElasticBody body) {
    ElasticJob.runLaunchedJob(body);
  }

  /**
   * As {@link #runElastic(ElasticBody)}, through a launcher that Tutti does not detect. Only the
   * first attempt needs {@code rendezvous}. The JVM never exits.
   */
  public static void runElastic(Rendezvous rendezvous, ElasticBody body) {
    ElasticJob.runJob(rendezvous, Settings.load(), body);
  }

  public Communicator world() {
    return world;
  }

  /**
   * Completes this rank's pending calls and callbacks, waits for all ranks to close, and releases
   * all resources.
   *
   * @throws TuttiException if a rank threw or was lost, or for an error that the program never read
   */
  @Override
  public void close() {
    closeAction.run();
  }
}
