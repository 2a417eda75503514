package dev.tutti.algorithms.pattern;

import dev.tutti.dsl.Blocks;
import dev.tutti.dsl.Rank;

/**
 * Ring reduce-scatter (Patarasuk and Yuan, 2009): P − 1 rounds, (P − 1)n bytes. {@link
 * AllGatherPatterns#ring} is the matching allgather.
 */
public final class RingReduceScatter {
  private RingReduceScatter() {}

  /**
   * Each block starts at the rank after its owner, and accumulates one operand per hop until it
   * reaches the owner.
   */
  public static void reduceScatter(Rank me, Blocks blocks) {
    for (int k = 1; k < me.size(); k++) {
      me.next().send(blocks.at(-k));
      me.previous().receiveAndReduce(blocks.at(-k - 1));
    }
  }
}
