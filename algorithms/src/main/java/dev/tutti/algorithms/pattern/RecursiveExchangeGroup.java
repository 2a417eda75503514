package dev.tutti.algorithms.pattern;

import dev.tutti.dsl.Blocks;
import dev.tutti.dsl.Peer;
import dev.tutti.dsl.Rank;
import dev.tutti.dsl.Region;
import java.util.ArrayList;
import java.util.List;

/**
 * The members of a recursive exchange, whose number must be a product of radices. The lowest ranks
 * pair up until that number remains; in each pair, a leader represents a follower. Members are
 * numbered in rank order.
 *
 * @param size the number of members, which is more than half the number of ranks
 * @param requiredRank a rank that must be a member
 */
public record RecursiveExchangeGroup(Rank me, int radix, int size, int requiredRank) {
  /** One round, in which members {@code stride} apart exchange in groups of {@code width}. */
  public record ExchangeRound(int stride, int width) {
    int getPosition(int member) {
      return member / stride % width;
    }

    /** Returns the member at {@code position} in the group of {@code member}. */
    int getMemberAt(int member, int position) {
      return member + (position - getPosition(member)) * stride;
    }
  }

  public static RecursiveExchangeGroup of(Rank me, int radix) {
    return of(me, radix, 0);
  }

  /** In every round but the last, the group size equals {@code radix}. */
  public static RecursiveExchangeGroup of(Rank me, int radix, int requiredRank) {
    int power = 1;
    while (power <= me.size() / radix) {
      power *= radix;
    }
    return new RecursiveExchangeGroup(me, radix, me.size() / power * power, requiredRank);
  }

  public List<ExchangeRound> getRounds() {
    List<ExchangeRound> rounds = new ArrayList<>();
    for (long stride = 1; stride < size; stride *= radix) {
      rounds.add(new ExchangeRound((int) stride, (int) Math.min(radix, size / stride)));
    }
    return rounds;
  }

  /** Returns the member that is this rank or represents it. */
  public int getOwnMember() {
    return getMemberOf(me.rank());
  }

  public int getMemberOf(int rank) {
    return rank - Math.min((rank + 1) / 2, getPairCount());
  }

  /** Returns the lowest rank that {@code member} represents. */
  public int getFirstRank(int member) {
    return member + Math.min(member, getPairCount());
  }

  public int getLeader(int member) {
    return getMemberOf(requiredRank) == member ? requiredRank : getFirstRank(member);
  }

  public boolean isLeader() {
    return getLeader(getOwnMember()) == me.rank();
  }

  public boolean isPaired() {
    return getOwnMember() < getPairCount();
  }

  /** The other rank of this rank's pair. */
  public Peer getPairPeer() {
    return me.peer(me.rank() ^ 1);
  }

  /** Returns the blocks of all ranks that {@code count} consecutive members represent. */
  public Region getBlocks(Blocks blocks, int member, int count) {
    return blocks.range(getFirstRank(member), getFirstRank(member + count) - getFirstRank(member));
  }

  /** Returns this rank in the subgroup of all members. */
  public Rank createMemberGroup() {
    return me.among(size, getOwnMember(), this::getLeader);
  }

  /** Returns this rank in the subgroup with which it exchanges in {@code round}. */
  public Rank createRoundGroup(ExchangeRound round) {
    return me.among(
        round.width,
        round.getPosition(getOwnMember()),
        position -> getLeader(round.getMemberAt(getOwnMember(), position)));
  }

  /** Reduces each follower's data into its leader's. */
  public void foldIn(Region data) {
    if (!isLeader()) {
      getPairPeer().send(data);
    } else if (isPaired()) {
      getPairPeer().receiveAndReduce(data);
    }
  }

  /** Sends each leader's data to its follower. */
  public void foldOut(Region data) {
    if (!isLeader()) {
      getPairPeer().receive(data);
    } else if (isPaired()) {
      getPairPeer().send(data);
    }
  }

  private int getPairCount() {
    return me.size() - size;
  }
}
