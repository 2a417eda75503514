package dev.tutti.algorithms.pattern;

import dev.tutti.dsl.Blocks;
import dev.tutti.dsl.Peer;
import dev.tutti.dsl.Rank;
import dev.tutti.dsl.Region;

/**
 * Patterns that distribute every rank's own block to all ranks.
 *
 * @param source a rank that already has all blocks and so receives none, such as the root of a
 *     bcast; or -1
 */
public record AllGatherPatterns(Rank me, Blocks blocks, int source) {
  public AllGatherPatterns(Rank me, Blocks blocks) {
    this(me, blocks, -1);
  }

  /** Ring allgather (Thakur, Rabenseifner and Gropp, 2005): P − 1 rounds, (P − 1)n bytes. */
  public void ring() {
    for (int k = 0; k < me.size() - 1; k++) {
      sendUnlessToSource(me.next(), blocks.at(-k));
      receiveUnlessSource(me.previous(), blocks.at(-k - 1));
    }
  }

  /**
   * Bruck's allgather (Bruck, Ho, Kipnis, Upfal and Weathersby, 1997): ⌈logₖ P⌉ rounds, (P − 1)n
   * bytes. Each rank holds consecutive blocks starting at its own, and each round multiplies their
   * number by {@code radix}.
   */
  public void bruck(int radix) {
    for (long blockCount = 1; blockCount < me.size(); blockCount *= radix) {
      for (long distance = blockCount;
          distance < Math.min(blockCount * radix, me.size());
          distance += blockCount) {
        int count = (int) Math.min(blockCount, me.size() - distance);
        Peer ahead = me.ahead((int) distance);
        sendUnlessToSource(me.ahead((int) -distance), blocks.range(me.rank(), count));
        receiveUnlessSource(ahead, blocks.range(ahead.rank(), count));
      }
    }
  }

  /**
   * Recursive exchange (MPICH): ⌈logₖ P⌉ rounds and (P − 1)n bytes, plus 2 rounds and Pn bytes if
   * ranks pair up.
   */
  public void recursiveExchange(int radix) {
    RecursiveExchangeGroup group = RecursiveExchangeGroup.of(me, radix, Math.max(source, 0));
    if (!group.isLeader()) {
      sendUnlessToSource(group.getPairPeer(), blocks.at(0));
    } else {
      if (group.isPaired()) {
        receiveUnlessSource(group.getPairPeer(), blocks.of(group.getPairPeer()));
      }
      for (RecursiveExchangeGroup.ExchangeRound round : group.getRounds()) {
        for (int k = 1; k < round.width(); k++) {
          int partner =
              round.getMemberAt(
                  group.getOwnMember(),
                  (round.getPosition(group.getOwnMember()) + k) % round.width());
          Peer peer = me.peer(group.getLeader(partner));
          sendUnlessToSource(peer, getAccumulatedBlocks(group, round, group.getOwnMember()));
          receiveUnlessSource(peer, getAccumulatedBlocks(group, round, partner));
        }
      }
    }
    group.foldOut(blocks.all());
  }

  private Region getAccumulatedBlocks(
      RecursiveExchangeGroup group, RecursiveExchangeGroup.ExchangeRound round, int member) {
    return group.getBlocks(blocks, member - member % round.stride(), round.stride());
  }

  private void sendUnlessToSource(Peer peer, Region data) {
    if (peer.rank() != source) {
      peer.send(data);
    }
  }

  private void receiveUnlessSource(Peer peer, Region target) {
    if (me.rank() != source) {
      peer.receive(target);
    }
  }
}
