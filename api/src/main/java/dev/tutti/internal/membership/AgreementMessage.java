package dev.tutti.internal.membership;

import org.jspecify.annotations.Nullable;

/** The messages of {@link Agreement}. */
public sealed interface AgreementMessage {
  /** The round that the message belongs to. */
  int round();

  /** From a new leader, so that a member that has a later decision sends it. */
  record LeaderQuery(int round) implements AgreementMessage {}

  /** To the leader: a vote, and the last proposal that the sender accepted in this round. */
  record VoteReport(int round, String vote, @Nullable Proposal accepted)
      implements AgreementMessage {}

  /** From the leader, whose slot is the {@code ballot}. */
  record Proposal(int ballot, Decision decision) implements AgreementMessage {
    @Override
    public int round() {
      return decision.round();
    }
  }

  record ProposalAccepted(int round) implements AgreementMessage {}

  /** From the leader: the proposal that the receiver accepted is the decision. */
  record ProposalCommitted(int round) implements AgreementMessage {}

  /** A decision, for a member that may not have its proposal. */
  record DecisionNotice(Decision decision) implements AgreementMessage {
    @Override
    public int round() {
      return decision.round();
    }
  }

  /** From the leader: the member in {@code slot} is lost, so the others should vote soon. */
  record LossNotice(int round, int slot) implements AgreementMessage {}

  /** From a leader that stops because it reaches only {@code reachableCount} members. */
  record QuorumLost(int round, int reachableCount) implements AgreementMessage {}
}
