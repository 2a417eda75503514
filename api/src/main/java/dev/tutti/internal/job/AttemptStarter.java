package dev.tutti.internal.job;

import dev.tutti.Attempt;
import dev.tutti.TuttiException;
import dev.tutti.aeron.BootstrapExchange;
import dev.tutti.engine.Engine;
import dev.tutti.engine.call.Failure;
import dev.tutti.internal.membership.Decision;
import dev.tutti.launch.Settings;
import dev.tutti.launch.rendezvous.DefaultRendezvous;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Starts each attempt as a new job among the members, in two rounds: the first is the job's
 * rendezvous, and the second confirms that every member has connected. So either all members enter
 * an attempt or none does, and one that fails to start takes no index.
 */
final class AttemptStarter {
  /** A recovery is retried, since a paused member may have made its start-up time out. */
  private static final int MAX_RECOVERY_FAILURE_COUNT = 3;

  record StartedAttempt(JobRank rank, Attempt attempt) {}

  private final ElasticMembership membership;
  private final DefaultRendezvous launcherRendezvous;
  private final Settings settings;
  private final AtomicReference<Engine> currentEngine = new AtomicReference<>();
  private final AtomicInteger jobNumber = new AtomicInteger();
  private int attemptIndex;
  private int previousRank = Attempt.NEW_PROCESS;

  AttemptStarter(
      ElasticMembership membership, DefaultRendezvous launcherRendezvous, Settings settings) {
    this.membership = membership;
    this.launcherRendezvous = launcherRendezvous;
    this.settings = settings;
  }

  /**
   * Tries until an attempt starts.
   *
   * @throws RuntimeException the reason, if start-up fails although no member is lost
   */
  StartedAttempt startNextAttempt() {
    int failureCount = 0;
    while (true) {
      attemptIndex = membership.admitReplacements(attemptIndex);
      var startup = new AttemptStartup();
      Decision decision = startup.connectMembers();
      if (startup.rank != null && VoteType.READY.isUnanimous(decision)) {
        previousRank = membership.getRank();
        var previousRanks =
            Stream.of(VoteType.READY.getPayload(decision).split(",")).map(Integer::valueOf);
        return new StartedAttempt(
            startup.rank, new DefaultAttempt(attemptIndex++, previousRanks.toList()));
      }
      startup.discardRank();
      // The cause may be a member that died after its vote, which only another round shows.
      if (decision.hasLoss() || membership.agree(VoteType.NOT_READY, "").hasLoss()) {
        failureCount = 0;
      } else if (attemptIndex == 0 || ++failureCount == MAX_RECOVERY_FAILURE_COUNT) {
        throw startup.getFailure(decision);
      }
    }
  }

  /** One try to connect the current members. */
  private final class AttemptStartup implements BootstrapExchange, Function<String, List<String>> {
    private final CompletableFuture<Failure> memberLost = new CompletableFuture<>();
    private @Nullable Decision recordDecision;
    private @Nullable JobRank rank;
    private @Nullable RuntimeException localFailure;

    /** Returns the decision of the last round that it ran. */
    Decision connectMembers() {
      var rendezvous =
          new DefaultRendezvous(
              membership.getRank(),
              membership.getSize(),
              this,
              launcherRendezvous.oneHost(),
              launcherRendezvous.directory());
      // The transport would wait for a lost member until the start-up timeout.
      try (var _ = new JobBodyInterrupter(memberLost, Duration.ZERO, _ -> {})) {
        rank =
            new JobRank(
                rendezvous, settings, new AttemptContext(attemptIndex, currentEngine, jobNumber));
      } catch (RuntimeException e) {
        localFailure = e;
      }
      if (recordDecision != null && !VoteType.RECORD.isUnanimous(recordDecision)) {
        return recordDecision;
      }
      try {
        int votedRank = attemptIndex == 0 ? membership.getRank() : previousRank;
        return localFailure == null
            ? membership.agree(
                VoteType.READY, Integer.toString(votedRank), ranks -> String.join(",", ranks))
            : membership.agree(
                VoteType.NOT_READY, FailureVotes.encode(toStartupFailure(localFailure)));
      } catch (TuttiException e) {
        discardRank();
        throw e;
      }
    }

    @Override
    public List<String> apply(String bootstrapRecord) {
      return List.of(exchangeSummary(bootstrapRecord, lines -> String.join(" ", lines)).split(" "));
    }

    @Override
    public String exchangeSummary(
        String bootstrapRecord, Function<List<String>, String> summarizer) {
      Decision decision = membership.agree(VoteType.RECORD, bootstrapRecord, summarizer);
      recordDecision = decision;
      if (!VoteType.RECORD.isUnanimous(decision)) {
        throw new AbandonedStartupException();
      }
      var _ = membership.getLossFuture().thenAccept(memberLost::complete);
      return VoteType.RECORD.getPayload(decision);
    }

    void discardRank() {
      if (rank != null) {
        rank.abort(JobRank.createLossFailure(rank.getWorld().rank(), "it abandoned the start-up"));
        var _ = rank.release();
      }
    }

    RuntimeException getFailure(Decision decision) {
      return localFailure == null || localFailure instanceof AbandonedStartupException
          ? FailureVotes.decode(VoteType.NOT_READY.getPayload(decision))
          : localFailure;
    }
  }

  private static TuttiException toStartupFailure(RuntimeException cause) {
    return cause instanceof TuttiException known
        ? known
        : new TuttiException(
            TuttiException.Kind.STARTUP, List.of(), "A rank could not start: " + cause, cause);
  }

  /** Ends the transport's start-up because of another member. */
  private static final class AbandonedStartupException extends RuntimeException {
    private static final long serialVersionUID = 1;
  }
}
