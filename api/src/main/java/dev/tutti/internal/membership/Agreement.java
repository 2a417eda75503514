package dev.tutti.internal.membership;

import dev.tutti.internal.membership.AgreementMessage.DecisionNotice;
import dev.tutti.internal.membership.AgreementMessage.LeaderQuery;
import dev.tutti.internal.membership.AgreementMessage.LossNotice;
import dev.tutti.internal.membership.AgreementMessage.Proposal;
import dev.tutti.internal.membership.AgreementMessage.ProposalAccepted;
import dev.tutti.internal.membership.AgreementMessage.ProposalCommitted;
import dev.tutti.internal.membership.AgreementMessage.QuorumLost;
import dev.tutti.internal.membership.AgreementMessage.VoteReport;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One member's state machine for a sequence of rounds. In each round every member votes, and all
 * learn one {@link Decision}: the votes, and the members of the next round. It has no threads and
 * no clock, so it waits for a paused member for as long as the link to it holds.
 *
 * <p>A round is an instance of Paxos. A member's leader is the first member whose link has not
 * failed. Links never recover, so a member's leader only moves to higher slots, and the slot serves
 * as the ballot. The leader collects the votes, proposes, and commits; in both phases it waits for
 * every member that it still reaches. Those are a quorum if they are a majority, or if all the
 * others are proven to have terminated. Two quorums therefore intersect unless all of one have
 * terminated.
 *
 * <p>A round without failures takes four messages per member, over a star around the leader.
 */
public final class Agreement {
  /** How many more candidates for leader to connect to, for each one that was unreachable. */
  private static final int PROBES_PER_UNREACHABLE_MEMBER = 8;

  private final Member self;
  private final AgreementNetwork network;
  private final AgreementListener listener;
  private final FailedLinks failedLinks = new FailedLinks();

  /** The messages of a round whose predecessor this member has yet to learn. */
  private final List<Map.Entry<Member, AgreementMessage>> earlyMessages = new ArrayList<>();

  private AgreementRound round = new AgreementRound(-1, List.of());
  private @Nullable DecisionNotice lastDecision;
  private @Nullable Member leader;
  private boolean excluded;

  public Agreement(Member self, AgreementNetwork network, AgreementListener listener) {
    this.self = self;
    this.network = network;
    this.listener = listener;
  }

  /** Begins round 0. A replacement does not call it, and waits for a decision that includes it. */
  public void start(List<Member> founders) {
    enterRound(0, founders);
  }

  /** Casts this member's vote in the current round. */
  public void castVote(Vote vote) {
    if (!excluded) {
      round.localVote = vote;
      reportVote();
    }
  }

  public void onLinkFailed(Member member, LinkFailure failure) {
    if (failedLinks.add(member, failure) && !excluded && round.contains(member)) {
      round.awaited.remove(member);
      updateLeader();
      advanceAsLeader();
    }
  }

  public void onMessage(Member sender, AgreementMessage message) {
    if (excluded) {
      return;
    }
    if (message instanceof DecisionNotice(Decision decision)) {
      // Before its first round, a member ignores the decisions from before it was added.
      if (decision.round() >= round.index
          && (round.index >= 0 || decision.members().contains(self))) {
        decide(decision);
      }
    } else if (message.round() > round.index) {
      earlyMessages.add(Map.entry(sender, message));
    } else if (message.round() == round.index) {
      onCurrentMessage(sender, message);
    } else if (message instanceof VoteReport || message instanceof LeaderQuery) {
      sendLastDecision(sender);
    }
  }

  private void onCurrentMessage(Member sender, AgreementMessage message) {
    boolean fromLeader = sender.equals(leader);
    switch (message) {
      case LeaderQuery _ -> round.requesters.add(sender);
      case VoteReport report -> {
        round.requesters.add(sender);
        round.addReport(sender, report);
        advanceAsLeader();
      }
      case Proposal proposal when fromLeader -> {
        round.accepted = proposal;
        network.send(sender, new ProposalAccepted(round.index));
      }
      case ProposalAccepted _ -> {
        round.awaited.remove(sender);
        advanceAsLeader();
      }
      case ProposalCommitted _ when fromLeader && round.accepted != null ->
          decide(round.accepted.decision());
      case LossNotice notice when fromLeader -> reportLoss(notice.slot());
      case QuorumLost notice when fromLeader -> stopWithoutQuorum(notice.reachableCount());
      default -> {} // Its sender is a leader that this member has abandoned, or never followed.
    }
  }

  private void enterRound(int index, List<Member> members) {
    round = new AgreementRound(index, members);
    round.awaited.addAll(failedLinks.selectReachable(members));
    updateLeader();
    var messages = List.copyOf(earlyMessages);
    earlyMessages.clear();
    messages.forEach(entry -> onMessage(entry.getKey(), entry.getValue()));
  }

  private void updateLeader() {
    List<Member> reachable = failedLinks.selectReachable(round.members);
    int unreachableCount = failedLinks.countUnreachable(round.members);
    if (unreachableCount > 0 && 2 * reachable.size() <= round.members.size()) {
      stopWithoutQuorum(reachable.size());
      return;
    }
    // One timeout after another would take minutes for a host with many ranks.
    reachable.stream()
        .limit(1 + (long) PROBES_PER_UNREACHABLE_MEMBER * unreachableCount)
        .takeWhile(member -> !member.equals(self))
        .forEach(network::connect);
    Member newLeader = reachable.getFirst();
    if (!newLeader.equals(leader)) {
      leader = newLeader;
      if (isLeader()) {
        listPeers().forEach(this::sendLastDecision);
        broadcast(new LeaderQuery(round.index));
      } else {
        sendLastDecision(newLeader);
      }
      reportVote();
    }
    // A follower's failed link to another follower does not affect the round.
    round.members.stream()
        .takeWhile(member -> isLeader() || !member.equals(leader))
        .filter(failedLinks::contains)
        .findFirst()
        .ifPresent(member -> reportLoss(member.slot()));
  }

  private void reportVote() {
    if (round.localVote != null && leader != null) {
      var report = new VoteReport(round.index, round.localVote.text(), round.accepted);
      if (isLeader()) {
        round.addReport(self, report);
        advanceAsLeader();
      } else {
        network.send(leader, report);
      }
    }
  }

  private void reportLoss(int slot) {
    if (!round.lossReported) {
      round.lossReported = true;
      if (isLeader()) {
        broadcast(new LossNotice(round.index, slot));
      }
      listener.onLossDetected(slot);
    }
  }

  private void advanceAsLeader() {
    if (excluded || !isLeader() || !round.awaited.isEmpty()) {
      return;
    }
    Proposal proposal = round.localProposal;
    if (proposal == null) {
      proposal = round.createProposal(self.slot(), failedLinks.selectReachable(round.members));
      round.localProposal = proposal;
      round.awaited.addAll(listPeers());
      broadcast(proposal);
    }
    if (round.awaited.isEmpty()) {
      broadcast(new ProposalCommitted(round.index));
      round.informed.addAll(round.members);
      decide(proposal.decision());
    }
  }

  private void decide(Decision decision) {
    lastDecision = new DecisionNotice(decision);
    if (isLeader()) {
      round.requesters.addAll(decision.members());
    }
    round.requesters.stream()
        .filter(member -> !member.equals(self) && !round.informed.contains(member))
        .forEach(this::sendLastDecision);
    if (decision.members().contains(self)) {
      listener.onDecided(decision);
      enterRound(decision.round() + 1, decision.members());
    } else {
      exclude("the other ranks could not reach it, and went on without it");
    }
  }

  private void stopWithoutQuorum(int reachableCount) {
    if (isLeader()) {
      broadcast(new QuorumLost(round.index, reachableCount));
    }
    exclude(
        "at most %d of %d ranks are connected with it, which is not a majority, and the others may still be running"
            .formatted(reachableCount, round.members.size()));
  }

  private void exclude(String reason) {
    excluded = true;
    listener.onExcluded(reason);
  }

  private boolean isLeader() {
    return self.equals(leader);
  }

  private List<Member> listPeers() {
    return failedLinks.selectReachable(round.members).stream()
        .filter(member -> !member.equals(self))
        .toList();
  }

  private void broadcast(AgreementMessage message) {
    listPeers().forEach(member -> network.send(member, message));
  }

  private void sendLastDecision(Member member) {
    if (lastDecision != null) {
      network.send(member, lastDecision);
    }
  }
}
