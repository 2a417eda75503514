package dev.tutti.internal.membership;

import java.util.List;

/**
 * The outcome of one round, which is the same for every member that learns it.
 *
 * @param members those of the next round, in slot order
 * @param lost the members of this round that are not in the next
 * @param votes the summary of the votes that arrived, which include those of all survivors
 */
public record Decision(int round, List<Member> members, List<Member> lost, List<String> votes) {
  public boolean hasLoss() {
    return !lost.isEmpty();
  }
}
