package dev.tutti.algorithms;

import dev.tutti.algorithms.pattern.LinearPatterns;
import dev.tutti.algorithms.pattern.OrderedTree;
import dev.tutti.algorithms.pattern.RecursiveExchangeGroup;
import dev.tutti.algorithms.pattern.RecursiveHalving;
import dev.tutti.algorithms.pattern.SpanningTree;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Blocks;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Rank;
import dev.tutti.dsl.Restriction;
import dev.tutti.dsl.Trait;
import java.util.List;

/** Reduce algorithms. Every rank accumulates in its output, which is scratch on non-root ranks. */
final class Reduces {
  static final List<Algorithm> ALL =
      List.of(
          define("linear", me -> LinearPatterns.reduce(me, me.input(), me.output()))
              .describedAs("every rank sends to the root", Citations.FOLKLORE)
              .costing("1", "(P − 1)n")
              .promising(Trait.CANONICAL_TREE),
          define(
                  "binomial",
                  me ->
                      reduceOverTree(OrderedTree.canonical(me, me.root().rank()).toSpanningTree()))
              .describedAs("a binomial tree", Citations.THAKUR)
              .costing("⌈log₂ P⌉ + s − 1", "n⌈log₂ P⌉")
              .taking(CommonParameters.SEGMENT)
              .promising(Trait.CANONICAL_TREE),
          define("knomial", Reduces::knomial)
              .describedAs("a k-nomial tree", Citations.MPICH_TSP)
              .costing("⌈logₖ P⌉ + s − 1", "(k − 1)n⌈logₖ P⌉")
              .taking(CommonParameters.WIDE_RADIX, CommonParameters.SEGMENT),
          define(
                  "kary",
                  me ->
                      reduceOverTree(
                          SpanningTree.kary(
                              me, me.root().rank(), me.parameter(CommonParameters.RADIX))))
              .describedAs("a pipelined k-ary tree", Citations.MPICH_TSP)
              .costing("⌈logₖ P⌉ + s − 1", "kn")
              .taking(CommonParameters.RADIX, CommonParameters.SHORT_SEGMENT)
              .needing(Restriction.COMMUTATIVE_OP),
          define("chain", me -> reduceOverTree(SpanningTree.kary(me, me.root().rank(), 1)))
              .describedAs("a pipeline through all ranks", Citations.FOLKLORE)
              .costing("P + s − 2", "n")
              .taking(CommonParameters.SHORT_SEGMENT)
              .needing(Restriction.COMMUTATIVE_OP),
          define("halving_gather", Reduces::halveAndGather)
              .describedAs("reduce-scatter by halving, then a gather", Citations.RABENSEIFNER)
              .costing("2⌊log₂ P⌋, + 1 if ranks pair up", "2n(P − 1)/P, + n if so")
              .promising(Trait.CANONICAL_TREE),
          define("direct", Reduces::direct)
              .describedAs(
                  "each rank reduces one block, and sends it to the root", Citations.FOLKLORE)
              .costing("2", "2n(P − 1)/P")
              .promising(Trait.CANONICAL_TREE),
          define("double_tree", Reduces::doubleTree)
              .describedAs("each half up one of two binary trees", Citations.TWO_TREES)
              .costing("⌈log₂ P⌉ + s − 1", "n")
              .taking(CommonParameters.SHORT_SEGMENT)
              .needing(Restriction.COMMUTATIVE_OP));

  private Reduces() {}

  private static Algorithm define(String name, Algorithm.Body body) {
    return Algorithm.of(Collective.REDUCE, name, body);
  }

  /** A k-nomial tree (MPICH): ⌈logₖ P⌉ + s − 1 rounds, (k − 1)n⌈logₖ P⌉ bytes. */
  private static void knomial(Rank me) {
    reduceOverTree(
        OrderedTree.knomial(me, me.root().rank(), me.parameter(CommonParameters.RADIX))
            .toSpanningTree());
  }

  /**
   * A pipelined reduction on a tree of depth d with up to c children per rank: d + s − 1 rounds, cn
   * bytes.
   */
  private static void reduceOverTree(SpanningTree tree) {
    Rank me = tree.me();
    me.copy(me.input(), me.output());
    tree.reduce(me.output(), me.parameter(CommonParameters.SEGMENT));
  }

  /** Two binary trees (Sanders, Speck and Träff, 2009): ⌈log₂ P⌉ + s − 1 rounds, n bytes. */
  private static void doubleTree(Rank me) {
    me.copy(me.input(), me.output());
    for (int half = 0; half < 2; half++) {
      SpanningTree.doubleBinary(me, me.root().rank(), half)
          .reduce(me.output().part(half, 2), me.parameter(CommonParameters.SEGMENT));
    }
  }

  /**
   * Recursive halving, then a gather (Rabenseifner, 2004): 2⌊log₂ P⌋ rounds and 2n(P − 1)/P bytes,
   * plus 1 round and n bytes if ranks pair up.
   */
  private static void halveAndGather(Rank me) {
    int root = me.root().rank();
    RecursiveExchangeGroup group = RecursiveExchangeGroup.of(me, 2, root);
    me.copy(me.input(), me.output());
    group.foldIn(me.output());
    if (group.isLeader()) {
      RecursiveHalving.reduceScatter(group.createMemberGroup(), me.output())
          .gather(group.getMemberOf(root));
    }
  }

  /** Linear reduce-scatter, then linear gather (folklore): 2 rounds, 2n(P − 1)/P bytes. */
  private static void direct(Rank me) {
    Blocks result = me.split(me.output());
    LinearPatterns.reduceScatter(me, me.split(me.input()), result.at(0));
    LinearPatterns.gather(me, result);
  }
}
