package dev.tutti.internal.job;

import dev.tutti.internal.membership.Decision;
import dev.tutti.internal.membership.Member;
import dev.tutti.internal.membership.Vote;
import java.util.HashSet;
import java.util.List;
import java.util.function.Function;

/** The first character of a vote of an elastic job, which a payload follows. */
enum VoteType {
  /** After a loss. The payload is the next attempt's index, which a replacement learns from it. */
  ADMIT("A"),
  /** The payload is the transport's bootstrap record. */
  RECORD("R"),
  /** The transport is connected. The payload is the rank in the attempt before. */
  READY("G"),
  /** The transport could not connect. The payload is the reason. */
  NOT_READY("N"),
  /** Every rank's body has returned. */
  FINISHED("D"),
  /** A loss has ended the attempt. */
  LOST("L"),
  /** Anything else has ended the attempt. The payload is the failure. */
  FAILED("F");

  private final String prefix;

  VoteType(String prefix) {
    this.prefix = prefix;
  }

  static boolean endsJob(Decision decision) {
    return FINISHED.occursIn(decision) || FAILED.occursIn(decision);
  }

  /** A vote whose round keeps the first vote of each type. */
  Vote createVote(String payload, List<Member> joiners) {
    return new Vote(prefix.concat(payload), joiners, VoteType::keepFirstOfEachType);
  }

  /** If all {@code voterCount} votes have this type, {@code combiner} makes one payload of them. */
  Vote createCombinedVote(String payload, int voterCount, Function<List<String>, String> combiner) {
    return new Vote(
        prefix.concat(payload),
        List.of(),
        votes -> {
          List<String> payloads = listPayloads(votes);
          return payloads.size() == voterCount
              ? List.of(prefix.concat(combiner.apply(payloads)))
              : keepFirstOfEachType(votes);
        });
  }

  boolean occursIn(Decision decision) {
    return !listPayloads(decision.votes()).isEmpty();
  }

  boolean isUnanimous(Decision decision) {
    return !decision.hasLoss() && decision.votes().size() == 1 && occursIn(decision);
  }

  String getPayload(Decision decision) {
    return listPayloads(decision.votes()).getFirst();
  }

  private List<String> listPayloads(List<String> votes) {
    return votes.stream()
        .filter(vote -> vote.startsWith(prefix))
        .map(vote -> vote.substring(prefix.length()))
        .toList();
  }

  private static List<String> keepFirstOfEachType(List<String> votes) {
    var seenPrefixes = new HashSet<Character>();
    return votes.stream().filter(vote -> seenPrefixes.add(vote.charAt(0))).toList();
  }
}
