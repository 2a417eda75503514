package dev.tutti.algorithms;

import dev.tutti.algorithms.pattern.LinearPatterns;
import dev.tutti.algorithms.pattern.OrderedTree;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Rank;
import dev.tutti.dsl.Trait;
import java.util.List;

/**
 * Gather algorithms. Only the root of a gatherv knows the counts, so gatherv has no tree
 * algorithms.
 */
final class Gathers {
  private static final Algorithm LINEAR =
      Algorithm.of(Collective.GATHER, "linear", Gathers::linear)
          .describedAs("every rank sends to the root", Citations.FOLKLORE)
          .costing("1", "(P − 1)n");

  static final List<Algorithm> REGULAR =
      List.of(
          LINEAR,
          Algorithm.of(Collective.GATHER, "binomial", me -> tree(me, 2))
              .describedAs("up a binomial tree", Citations.MPICH)
              .costing("⌈log₂ P⌉", "(P − 1)n"),
          Algorithm.of(
                  Collective.GATHER,
                  "knomial",
                  me -> tree(me, me.parameter(CommonParameters.RADIX)))
              .describedAs("up a k-nomial tree", Citations.MPICH_TSP)
              .costing("⌈logₖ P⌉", "(P − 1)n")
              .taking(CommonParameters.WIDE_RADIX));

  static final List<Algorithm> VARIABLE =
      List.of(LINEAR.as(Collective.GATHERV).promising(Trait.IGNORES_SIZES));

  private Gathers() {}

  /** Every rank sends to the root (folklore): 1 round, (P − 1)n bytes. */
  private static void linear(Rank me) {
    if (me.isRoot()) {
      me.copy(me.input(), me.outputBlocks().at(0));
      LinearPatterns.receiveBlocks(me, me.outputBlocks());
    } else {
      me.root().send(me.input());
    }
  }

  /** A k-nomial tree (MPICH): ⌈logₖ P⌉ rounds, (P − 1)n bytes. */
  private static void tree(Rank me, int radix) {
    me.copy(me.input(), me.outputBlocks().at(0));
    OrderedTree.knomial(me, me.root().rank(), radix).gather(me.outputBlocks());
  }
}
