package dev.tutti.internal.job;

import dev.tutti.aeron.common.LoopbackInterface;
import dev.tutti.engine.call.Failure;
import dev.tutti.internal.membership.Decision;
import dev.tutti.internal.membership.Member;
import dev.tutti.internal.membership.tcp.MembershipService;
import dev.tutti.launch.check.FileDescriptorLimit;
import dev.tutti.launch.check.LaunchException;
import dev.tutti.launch.elastic.ElasticLauncher;
import dev.tutti.launch.rendezvous.DefaultRendezvous;
import dev.tutti.launch.rendezvous.RendezvousEndpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The members of an elastic job, as the job's thread sees them from one decision to the next. */
final class ElasticMembership implements AutoCloseable {
  private final ElasticLauncher launcher;
  private final MembershipService service;
  private final Member self;
  private final boolean replacing;
  private List<Member> members;
  private int lossCount;
  private boolean lastRoundHadLoss;

  /** Joins the job. It listens first, since a refused connection counts as proof of death. */
  ElasticMembership(ElasticLauncher launcher, DefaultRendezvous rendezvous) throws IOException {
    this.launcher = launcher;
    if (rendezvous.rank() == 0) {
      FileDescriptorLimit.requireAvailable(
          4 * rendezvous.size(), "Rank 0 of an elastic job of " + rendezvous.size());
    }
    if (rendezvous.oneHost()) {
      LoopbackInterface.requireUp();
    }
    var serverSocket = ServerSocketChannel.open();
    try {
      InetAddress address = rendezvous.oneHost() ? InetAddress.getLoopbackAddress() : null;
      serverSocket.bind(new InetSocketAddress(address, 0), RendezvousEndpoint.BACKLOG);
      ElasticLauncher.JobRoster roster = launcher.join(serverSocket.socket().getLocalPort());
      self = roster.directory().self();
      replacing = roster.replacing();
      members = roster.founders();
      service = new MembershipService(serverSocket, roster.directory(), members, VoteType::endsJob);
    } catch (IOException | RuntimeException e) {
      serverSocket.close();
      throw e;
    }
  }

  int getRank() {
    return members.indexOf(self);
  }

  int getSize() {
    return members.size();
  }

  /** How many members have been lost since this one joined. */
  int getLossCount() {
    return lossCount;
  }

  /**
   * Repeats the round that adds replacements until one has no loss. A replacement waits for that
   * round to add it.
   *
   * @return the index of the next attempt, which a replacement passes as 0
   */
  int admitReplacements(int attemptIndex) {
    try {
      if (members.isEmpty()) {
        attemptIndex = Integer.parseInt(VoteType.ADMIT.getPayload(awaitDecision()));
        launcher.reportAdmission();
      }
      while (replacing && lastRoundHadLoss) {
        List<Member> joiners = launcher.awaitReplacements(members);
        service.castVote(VoteType.ADMIT.createVote(Integer.toString(attemptIndex), joiners));
        var _ = awaitDecision();
      }
      return attemptIndex;
    } catch (IOException _) {
      throw new LaunchException("The job ended while rank " + self.slot() + " was recovering");
    }
  }

  /** Runs one round, which waits for the votes of all members that are not lost. */
  Decision agree(VoteType type, String payload) {
    service.castVote(type.createVote(payload, List.of()));
    return awaitDecision();
  }

  /** The same; if the vote is unanimous, the first member applies {@code combiner} to it. */
  Decision agree(VoteType type, String payload, Function<List<String>, String> combiner) {
    service.castVote(type.createCombinedVote(payload, members.size(), combiner));
    return awaitDecision();
  }

  /** Fails the job. The other members have {@code timeout} to vote, since one may be paused. */
  void voteToFail(String payload, Duration timeout) {
    service.castVote(VoteType.FAILED.createVote(payload, List.of()));
    var _ = service.awaitRoundEnd(timeout);
  }

  private Decision awaitDecision() {
    Decision decision = service.awaitDecision();
    members = decision.members();
    lastRoundHadLoss = decision.hasLoss();
    lossCount += decision.lost().size();
    launcher.logLoss(decision.lost(), self.equals(members.getFirst()));
    return decision;
  }

  /** Completes, on a thread that must not block, at the first loss before the next decision. */
  CompletableFuture<Failure> getLossFuture() {
    List<Integer> slots = members.stream().map(Member::slot).toList();
    return service
        .getLossFuture()
        .thenApply(loss -> JobRank.createLossFailure(slots.indexOf(loss.slot()), loss.reason()));
  }

  /** Completes once this member is out of the job. */
  CompletableFuture<?> getStopFuture() {
    return service.getStopFuture();
  }

  /** Safe from any thread. */
  void leave(String reason) {
    launcher.close(); // First, so that the launcher never hears that the job has ended.
    service.leave(reason);
  }

  @Override
  public void close() {
    service.close();
  }
}
