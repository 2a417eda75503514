package dev.tutti.internal.job;

import dev.tutti.Job;
import dev.tutti.Rendezvous;
import dev.tutti.launch.Setting;
import dev.tutti.launch.Settings;
import dev.tutti.launch.detect.LauncherDetector;
import dev.tutti.launch.process.JobFailureFlag;
import dev.tutti.launch.process.RankFailureReport;
import dev.tutti.launch.process.RankOutput;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * This JVM's part of a launched job with {@link Setting#RANKS_PER_JVM}: an {@link InProcessJob}
 * that owns the JVM, as a launched rank does.
 */
public final class SharedJvmJob implements InProcessJob.RankHost {
  private final Settings settings;
  private final Thread jobThread = Thread.currentThread();
  private final CompletableFuture<@Nullable Void> terminated = new CompletableFuture<>();
  private @Nullable TerminationHook terminationHook;
  private volatile boolean hasUnresponsiveRank;

  private SharedJvmJob(Settings settings) {
    this.settings = settings;
  }

  /** Implements {@link Job#run(Job.Body)}. */
  public static void runLaunchedJob(Job.Body body) {
    Settings settings = Settings.load();
    if (LauncherDetector.hasSharedJvms(settings)) {
      new SharedJvmJob(settings).run(body);
    } else {
      JobRank.joinLaunchedJob().runOrExit(body);
    }
  }

  private void run(Job.Body body) {
    List<Rendezvous> rendezvousList =
        JobRank.runStartupStep(() -> LauncherDetector.detectLocalRanks(settings));
    try {
      new InProcessJob(settings, body, this).run(rendezvousList);
    } catch (RuntimeException e) {
      if (hasUnresponsiveRank) {
        RankFailureReport.reportAndExit(e);
      }
      onJobClosed(true);
      throw e;
    }
    onJobClosed(false);
  }

  @Override
  public Thread.Builder createThreadBuilder() {
    // The threads that a body starts inherit this, as they would from the main thread.
    return Thread.ofPlatform().daemon(jobThread.isDaemon());
  }

  @Override
  public JobRank joinJob(Rendezvous rendezvous, Settings rankSettings) {
    RankOutput.bindThread(rendezvous.rank());
    JobRank rank = JobFailureFlag.joinOrExit(() -> new JobRank(rendezvous, rankSettings));
    installTerminationHook();
    var _ =
        terminated.thenRun(
            () -> rank.abort(JobRank.createLossFailure(rendezvous.rank(), JobRank.SIGTERM_REASON)));
    return rank;
  }

  @Override
  public void onRankUnresponsive() {
    hasUnresponsiveRank = true;
  }

  private synchronized void installTerminationHook() {
    if (terminationHook == null) {
      terminationHook =
          new TerminationHook(
              jobThread, settings.duration(Setting.GRACE_PERIOD), () -> terminated.complete(null));
    }
  }

  private synchronized void onJobClosed(boolean failed) {
    RankOutput.flushPartialLines();
    if (terminationHook != null) {
      terminationHook.onJobClosed(failed);
    }
  }
}
