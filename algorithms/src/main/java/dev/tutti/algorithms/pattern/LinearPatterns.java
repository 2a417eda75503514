package dev.tutti.algorithms.pattern;

import dev.tutti.dsl.Blocks;
import dev.tutti.dsl.CanonicalTree;
import dev.tutti.dsl.Peer;
import dev.tutti.dsl.Rank;
import dev.tutti.dsl.Region;

/** Patterns in which data go directly to their destination (folklore): 1 round, (P − 1)n bytes. */
public final class LinearPatterns {
  private LinearPatterns() {}

  /** Receives an operand from every other rank, and reduces all in the canonical tree. */
  static void receiveAndReduceAll(Rank me, Region own, Region result) {
    receiveAndReduceAll(me, me.size(), own, result);
  }

  /** Reduces the operands of the ranks below {@code end}, which need not include this rank. */
  public static void receiveAndReduceAll(Rank me, int end, Region own, Region result) {
    if (end == 1) {
      me.copy(reduceSubtree(me, 0, 1, own), result);
    } else {
      int middle = CanonicalTree.split(me.call().collective(), me.size(), 0, end);
      me.reduce(reduceSubtree(me, 0, middle, own), reduceSubtree(me, middle, end, own), result);
    }
  }

  /** Whether the lowest rank of a subtree holds the reduction of all of it. */
  interface LeafPredicate {
    boolean isLeaf(int first, int end);
  }

  static Region reduceSubtree(Rank me, int first, int end, Region own) {
    return reduceSubtree(me, first, end, own, (low, high) -> high - low == 1);
  }

  /** Returns the region that holds the result, which is {@code own} only for this rank's leaf. */
  static Region reduceSubtree(Rank me, int first, int end, Region own, LeafPredicate leaves) {
    if (!leaves.isLeaf(first, end)) {
      int middle = CanonicalTree.split(me.call().collective(), me.size(), first, end);
      Region left = reduceSubtree(me, first, middle, own, leaves);
      Region right = reduceSubtree(me, middle, end, own, leaves);
      Region sum = left == own ? right : left;
      me.reduce(left, right, sum);
      return sum;
    }
    if (first == me.rank()) {
      return own;
    }
    Region message = me.scratchLike(own);
    me.peer(first).receive(message);
    return message;
  }

  public static void allReduce(Rank me, Region data) {
    me.multicast(data, me.others());
    receiveAndReduceAll(me, data, data);
  }

  public static void reduce(Rank me, Region own, Region result) {
    if (me.isRoot()) {
      receiveAndReduceAll(me, own, result);
    } else {
      me.root().send(own);
    }
  }

  public static void reduceScatter(Rank me, Blocks blocks, Region result) {
    sendBlocks(me, blocks);
    receiveAndReduceAll(me, blocks.at(0), result);
  }

  public static void broadcast(Rank me, Region data) {
    if (me.isRoot()) {
      me.multicast(data, me.others());
    } else {
      me.root().receive(data);
    }
  }

  public static void gather(Rank me, Blocks blocks) {
    if (me.isRoot()) {
      receiveBlocks(me, blocks);
    } else {
      me.root().send(blocks.at(0));
    }
  }

  public static void scatter(Rank me, Blocks blocks) {
    if (me.isRoot()) {
      sendBlocks(me, blocks);
    } else {
      me.root().receive(blocks.at(0));
    }
  }

  public static void allGather(Rank me, Blocks blocks) {
    me.multicast(blocks.at(0), me.others());
    receiveBlocks(me, blocks);
  }

  /** Sends each other rank its block. */
  public static void sendBlocks(Rank me, Blocks blocks) {
    for (Peer peer : me.others()) {
      peer.send(blocks.of(peer));
    }
  }

  /** Receives each other rank's block. */
  public static void receiveBlocks(Rank me, Blocks blocks) {
    for (Peer peer : me.others()) {
      peer.receive(blocks.of(peer));
    }
  }
}
