package dev.tutti.algorithms;

import dev.tutti.algorithms.pattern.AllGatherPatterns;
import dev.tutti.algorithms.pattern.LinearPatterns;
import dev.tutti.algorithms.pattern.OrderedTree;
import dev.tutti.algorithms.pattern.SpanningTree;
import dev.tutti.algorithms.pattern.TwoLevelPatterns;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Blocks;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Parameter;
import dev.tutti.dsl.Rank;
import dev.tutti.dsl.Region;
import java.util.List;

/**
 * Broadcast algorithms. With s segments, a pipeline takes s − 1 rounds more than its tree's depth.
 */
final class Broadcasts {
  private static final Parameter FANOUT =
      new Parameter("fanout", 2, 1, "the number of hosts to which each host sends; 1 for a chain");

  static final List<Algorithm> ALL =
      List.of(
          define("linear", me -> LinearPatterns.broadcast(me, me.output()))
              .describedAs("the root sends to every rank", Citations.FOLKLORE)
              .costing("1", "(P − 1)n"),
          define("binomial", me -> knomial(me, 2))
              .describedAs("a binomial tree", Citations.THAKUR)
              .costing("⌈log₂ P⌉ + s − 1", "n⌈log₂ P⌉")
              .taking(CommonParameters.SEGMENT),
          define("knomial", me -> knomial(me, me.parameter(CommonParameters.RADIX)))
              .describedAs("a k-nomial tree", Citations.MPICH_TSP)
              .costing("⌈logₖ P⌉ + s − 1", "(k − 1)n⌈logₖ P⌉")
              .taking(CommonParameters.WIDE_RADIX, CommonParameters.SEGMENT),
          define("kary", me -> kary(me, me.parameter(CommonParameters.RADIX)))
              .describedAs("a pipelined k-ary tree", Citations.MPICH_TSP)
              .costing("⌈logₖ P⌉ + s − 1", "kn")
              .taking(CommonParameters.RADIX, CommonParameters.SHORT_SEGMENT),
          define("chain", me -> kary(me, 1))
              .describedAs("a pipeline through all ranks", Citations.FOLKLORE)
              .costing("P + s − 2", "n")
              .taking(CommonParameters.SHORT_SEGMENT),
          define("scatter_ring", me -> scatter(me).ring())
              .describedAs("binomial scatter, then a ring allgather", "Barnett et al., 1994")
              .costing("⌈log₂ P⌉ + P − 1", "2n(P − 1)/P"),
          define("scatter_recexch", Broadcasts::scatterAndExchange)
              .describedAs("binomial scatter, then a recursive allgather", Citations.THAKUR)
              .costing("⌈log₂ P⌉ + ⌈logₖ P⌉, + 2 if ranks pair up", "2n(P − 1)/P, + n if so")
              .taking(CommonParameters.RADIX),
          define("double_tree", Broadcasts::doubleTree)
              .describedAs("each half down one of two binary trees", Citations.TWO_TREES)
              .costing("⌈log₂ P⌉ + s − 1", "n")
              .taking(CommonParameters.SHORT_SEGMENT),
          define("two_level", Broadcasts::twoLevel)
              .describedAs("a k-ary tree of H hosts, then within each", Citations.MPICH_SMP)
              .costing("⌈logₖ H⌉ + ⌈log₂(P/H)⌉ + s − 1", "kn between hosts")
              .taking(FANOUT, CommonParameters.SEGMENT));

  private Broadcasts() {}

  private static Algorithm define(String name, Algorithm.Body body) {
    return Algorithm.of(Collective.BCAST, name, body);
  }

  /**
   * A k-nomial tree (MPICH), which with radix 2 is binomial (Thakur, Rabenseifner and Gropp, 2005):
   * ⌈logₖ P⌉ + s − 1 rounds, (k − 1)n⌈logₖ P⌉ bytes.
   */
  private static void knomial(Rank me, int radix) {
    broadcastOverTree(
        OrderedTree.knomial(me, me.root().rank(), radix).toSpanningTree(), me.output());
  }

  /**
   * A k-ary tree (MPICH): ⌈logₖ P⌉ + s − 1 rounds, kn bytes. With radix 1, a chain of P + s − 2
   * rounds.
   */
  private static void kary(Rank me, int radix) {
    broadcastOverTree(SpanningTree.kary(me, me.root().rank(), radix), me.output());
  }

  /** Two binary trees (Sanders, Speck and Träff, 2009): ⌈log₂ P⌉ + s − 1 rounds, n bytes. */
  private static void doubleTree(Rank me) {
    for (int half = 0; half < 2; half++) {
      broadcastOverTree(
          SpanningTree.doubleBinary(me, me.root().rank(), half), me.output().part(half, 2));
    }
  }

  private static void twoLevel(Rank me) {
    new TwoLevelPatterns(me)
        .broadcast(me.output(), me.parameter(FANOUT), me.parameter(CommonParameters.SEGMENT));
  }

  private static void broadcastOverTree(SpanningTree tree, Region data) {
    tree.broadcast(data, tree.me().parameter(CommonParameters.SEGMENT));
  }

  /**
   * Scatter, then recursive allgather (Thakur, Rabenseifner and Gropp, 2005): ⌈log₂ P⌉ + ⌈logₖ P⌉
   * rounds and 2n(P − 1)/P bytes, plus 2 rounds and n bytes if ranks pair up.
   */
  private static void scatterAndExchange(Rank me) {
    scatter(me).recursiveExchange(me.parameter(CommonParameters.RADIX));
  }

  /**
   * The binomial scatter before an allgather. With a ring allgather (Barnett et al., 1994): ⌈log₂
   * P⌉ + P − 1 rounds, 2n(P − 1)/P bytes.
   */
  private static AllGatherPatterns scatter(Rank me) {
    Blocks blocks = me.split(me.output());
    OrderedTree.knomial(me, me.root().rank(), 2).scatter(blocks);
    return new AllGatherPatterns(me, blocks, me.root().rank());
  }
}
