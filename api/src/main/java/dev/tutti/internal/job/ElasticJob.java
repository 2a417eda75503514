package dev.tutti.internal.job;

import dev.tutti.Job;
import dev.tutti.Rendezvous;
import dev.tutti.TuttiException;
import dev.tutti.internal.job.AttemptStarter.StartedAttempt;
import dev.tutti.internal.membership.Decision;
import dev.tutti.launch.Setting;
import dev.tutti.launch.Settings;
import dev.tutti.launch.check.JvmFlags;
import dev.tutti.launch.check.LaunchException;
import dev.tutti.launch.detect.LauncherDetector;
import dev.tutti.launch.elastic.ElasticLauncher;
import dev.tutti.launch.elastic.RegistryClient;
import dev.tutti.launch.elastic.RendezvousLauncher;
import dev.tutti.launch.process.RankAssignment;
import dev.tutti.launch.process.RankFailureReport;
import dev.tutti.launch.rendezvous.DefaultRendezvous;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One process's part in an elastic job: runs attempts until the members agree that it has ended.
 */
public final class ElasticJob {
  /** Connections may fail while every member stays reachable, but not attempt after attempt. */
  private static final int MAX_RETRIES_WITHOUT_LOSS = 3;

  /**
   * The likely successors of rank 0. In a large job, a warm-up on all ranks would cost too much.
   */
  private static final int WARMED_UP_RANK_COUNT = 4;

  private final ElasticMembership membership;
  private final AttemptStarter starter;
  private final AttemptRunner runner;
  private final Duration failureVoteTimeout;

  /** {@code exitJvm} runs if the job has failed and the body ignores its interrupt. */
  ElasticJob(
      ElasticMembership membership,
      DefaultRendezvous rendezvous,
      Settings settings,
      Job.ElasticBody body,
      Consumer<TuttiException> exitJvm) {
    this.membership = membership;
    starter = new AttemptStarter(membership, rendezvous, settings);
    runner = new AttemptRunner(membership, body, exitJvm);
    failureVoteTimeout =
        settings.duration(Setting.GRACE_PERIOD).plus(JobBodyInterrupter.EXIT_TIMEOUT);
  }

  /** Implements {@link Job#runElastic(Job.ElasticBody)}. */
  public static void runLaunchedJob(Job.ElasticBody body) {
    Settings settings = Settings.load();
    Rendezvous rendezvous = JobRank.runStartupStep(() -> LauncherDetector.detect(settings));
    runJob(DefaultRendezvous.resolve(rendezvous), settings, body, true);
  }

  /** Implements {@link Job#runElastic(Rendezvous, Job.ElasticBody)}. */
  public static void runJob(Rendezvous rendezvous, Settings settings, Job.ElasticBody body) {
    runJob(DefaultRendezvous.resolve(rendezvous), settings, body, false);
  }

  private static void runJob(
      DefaultRendezvous rendezvous, Settings settings, Job.ElasticBody body, boolean ownsJvm) {
    Duration gracePeriod = settings.duration(Setting.GRACE_PERIOD);
    Consumer<TuttiException> exitJvm = ownsJvm ? RankFailureReport::reportAndExit : _ -> {};
    Optional<RankAssignment> assignment = RankAssignment.findCurrent().filter(_ -> ownsJvm);
    try (ElasticLauncher launcher =
            JobRank.runStartupStep(() -> connectToLauncher(assignment, rendezvous, settings));
        var membership = JobRank.runStartupStep(() -> joinMembers(launcher, rendezvous))) {
      var job = new ElasticJob(membership, rendezvous, settings, body, exitJvm);
      TerminationHook hook =
          ownsJvm
              ? new TerminationHook(gracePeriod, () -> membership.leave(JobRank.SIGTERM_REASON))
              : null;
      boolean failed = true;
      try {
        job.runAttempts();
        failed = false;
      } finally {
        launcher.reportJobEnd();
        if (hook != null) {
          hook.onJobClosed(failed);
        }
      }
    }
  }

  private static ElasticLauncher connectToLauncher(
      Optional<RankAssignment> assignment, DefaultRendezvous rendezvous, Settings settings) {
    JvmFlags.requireEssential();
    if (rendezvous.size() > 1 && rendezvous.rank() < WARMED_UP_RANK_COUNT) {
      RecoveryWarmup.runOnce();
    }
    return assignment.isPresent()
        ? new RegistryClient(assignment.get(), settings.duration(Setting.STARTUP_TIMEOUT))
        : new RendezvousLauncher(rendezvous, settings.text(Setting.INTERFACE).orElse(null));
  }

  static ElasticMembership joinMembers(ElasticLauncher launcher, DefaultRendezvous rendezvous) {
    try {
      return new ElasticMembership(launcher, rendezvous);
    } catch (IOException e) {
      throw new LaunchException("Rank " + rendezvous.rank() + " cannot join the job: " + e);
    }
  }

  void runAttempts() {
    int lastLossCount = -1;
    for (int retryCount = 0; ; retryCount++) {
      StartedAttempt started = startNextAttempt();
      if (membership.getLossCount() != lastLossCount) {
        lastLossCount = membership.getLossCount();
        retryCount = 0;
      }
      TuttiException failure = runner.runAttempt(started);
      if (failure != null
          && (failure.getKind() != TuttiException.Kind.RANK_LOST
              || retryCount == MAX_RETRIES_WITHOUT_LOSS)) {
        membership.voteToFail(FailureVotes.encode(failure), failureVoteTimeout);
        throw failure;
      }
      Decision decision = membership.agree(failure == null ? VoteType.FINISHED : VoteType.LOST, "");
      if (VoteType.FAILED.occursIn(decision)) {
        throw FailureVotes.decode(VoteType.FAILED.getPayload(decision));
      } else if (VoteType.FINISHED.occursIn(decision)) {
        return; // One clean shutdown proves that every rank's body had returned.
      }
    }
  }

  private StartedAttempt startNextAttempt() {
    return JobRank.runStartupStep(starter::startNextAttempt);
  }
}
