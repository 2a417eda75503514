package dev.tutti.internal.membership;

import dev.tutti.internal.membership.AgreementMessage.Proposal;
import dev.tutti.internal.membership.AgreementMessage.VoteReport;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One member's state in one round of an {@link Agreement}. */
final class AgreementRound {
  final int index;
  final List<Member> members;

  /** The reachable members whose vote is missing; after the proposal, whose acceptance is. */
  final Set<Member> awaited = new HashSet<>();

  /** The members that wait for this one to send them the decision. */
  final Set<Member> requesters = new LinkedHashSet<>();

  /** The members to which this one has sent its commit. */
  final Set<Member> informed = new HashSet<>();

  @Nullable Vote localVote;
  @Nullable Proposal accepted;
  @Nullable Proposal localProposal;
  boolean lossReported;

  private final Set<Member> memberSet;
  private final Map<Member, String> votes = new HashMap<>();
  private @Nullable Proposal highestReported;

  AgreementRound(int index, List<Member> members) {
    this.index = index;
    this.members = members;
    this.memberSet = new HashSet<>(members);
  }

  boolean contains(Member member) {
    return memberSet.contains(member);
  }

  void addReport(Member sender, VoteReport report) {
    votes.put(sender, report.vote());
    awaited.remove(sender);
    Proposal reported = report.accepted();
    if (reported != null
        && (highestReported == null || reported.ballot() > highestReported.ballot())) {
      highestReported = reported;
    }
  }

  /** An earlier leader may have committed what a member has accepted, so that takes precedence. */
  Proposal createProposal(int ballot, List<Member> survivors) {
    if (highestReported != null) {
      return new Proposal(ballot, highestReported.decision());
    }
    Vote vote = Objects.requireNonNull(localVote);
    Set<Member> survivorSet = new HashSet<>(survivors);
    var decision =
        new Decision(
            index,
            Stream.concat(survivors.stream(), vote.joiners().stream())
                .sorted(Comparator.comparingInt(Member::slot))
                .toList(),
            members.stream().filter(member -> !survivorSet.contains(member)).toList(),
            vote.summarizer()
                .apply(members.stream().map(votes::get).filter(Objects::nonNull).toList()));
    return new Proposal(ballot, decision);
  }
}
