package dev.tutti.algorithms;

import dev.tutti.algorithms.pattern.LinearPatterns;
import dev.tutti.algorithms.pattern.OrderedTree;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Rank;
import dev.tutti.dsl.Trait;
import java.util.List;

/**
 * Scatter algorithms. Only the root of a scatterv knows the counts, so scatterv has no tree
 * algorithms.
 */
final class Scatters {
  private static final Algorithm LINEAR =
      Algorithm.of(Collective.SCATTER, "linear", Scatters::linear)
          .describedAs("the root sends each rank its block", Citations.FOLKLORE)
          .costing("1", "(P − 1)n");

  static final List<Algorithm> REGULAR =
      List.of(
          LINEAR,
          Algorithm.of(Collective.SCATTER, "binomial", me -> tree(me, 2))
              .describedAs("down a binomial tree", Citations.MPICH)
              .costing("⌈log₂ P⌉", "(P − 1)n"),
          Algorithm.of(
                  Collective.SCATTER,
                  "knomial",
                  me -> tree(me, me.parameter(CommonParameters.RADIX)))
              .describedAs("down a k-nomial tree", Citations.MPICH_TSP)
              .costing("⌈logₖ P⌉", "(P − 1)n")
              .taking(CommonParameters.WIDE_RADIX));

  static final List<Algorithm> VARIABLE =
      List.of(LINEAR.as(Collective.SCATTERV).promising(Trait.IGNORES_SIZES));

  private Scatters() {}

  /** The root sends to every rank (folklore): 1 round, (P − 1)n bytes. */
  private static void linear(Rank me) {
    if (me.isRoot()) {
      LinearPatterns.sendBlocks(me, me.inputBlocks());
      me.copy(me.inputBlocks().at(0), me.output());
    } else {
      me.root().receive(me.output());
    }
  }

  /** A k-nomial tree (MPICH): ⌈logₖ P⌉ rounds, (P − 1)n bytes. */
  private static void tree(Rank me, int radix) {
    OrderedTree.knomial(me, me.root().rank(), radix).scatter(me.inputBlocks());
    me.copy(me.inputBlocks().at(0), me.output());
  }
}
