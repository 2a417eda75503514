package dev.tutti.algorithms;

import dev.tutti.algorithms.pattern.AllGatherPatterns;
import dev.tutti.algorithms.pattern.CirculantExchange;
import dev.tutti.algorithms.pattern.LinearPatterns;
import dev.tutti.algorithms.pattern.OrderedTree;
import dev.tutti.algorithms.pattern.RecursiveExchangeGroup;
import dev.tutti.algorithms.pattern.RecursiveHalving;
import dev.tutti.algorithms.pattern.RingReduceScatter;
import dev.tutti.algorithms.pattern.SpanningTree;
import dev.tutti.algorithms.pattern.TwoLevelPatterns;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Blocks;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Rank;
import dev.tutti.dsl.Region;
import dev.tutti.dsl.Restriction;
import dev.tutti.dsl.Trait;
import java.util.List;
import java.util.function.BiConsumer;

/** Allreduce algorithms. Each transforms a vector that holds this rank's input into the result. */
final class AllReduces {
  static final List<Algorithm> ALL =
      List.of(
          define("one_round", LinearPatterns::allReduce)
              .describedAs("every rank sends to every other, and reduces all", Citations.FOLKLORE)
              .costing("1", "(P − 1)n")
              .promising(Trait.CANONICAL_TREE),
          define("linear", AllReduces::linear)
              .describedAs("rank 0 reduces all, then a linear broadcast", Citations.OPEN_MPI)
              .costing("2", "(P − 1)n")
              .promising(Trait.CANONICAL_TREE),
          define("linear_binomial", AllReduces::linearBinomial)
              .describedAs("rank 0 reduces all, then a binomial broadcast", Citations.SIMGRID)
              .costing("1 + ⌈log₂ P⌉", "(P − 1)n")
              .promising(Trait.CANONICAL_TREE),
          define("recursive_doubling", (me, data) -> recursiveExchange(me, data, 2))
              .describedAs("pairs exchange their sums at doubling distances", Citations.THAKUR)
              .costing("⌊log₂ P⌋, + 2 if ranks pair up", "n⌈log₂ P⌉")
              .promising(Trait.CANONICAL_TREE),
          define(
                  "recexch",
                  (me, data) -> recursiveExchange(me, data, me.parameter(CommonParameters.RADIX)))
              .describedAs("recursive exchange in groups of radix", Citations.MPICH_TSP)
              .costing("⌈logₖ P⌉, + 2 if ranks pair up", "(k − 1)n⌈logₖ P⌉")
              .taking(CommonParameters.WIDE_RADIX),
          define(
                  "reduce_bcast",
                  (me, data) ->
                      reduceThenBroadcast(OrderedTree.canonical(me, 0).toSpanningTree(), data))
              .describedAs("up a binomial tree, and down again", Citations.FOLKLORE)
              .costing("2⌈log₂ P⌉ + s − 1", "n⌈log₂ P⌉")
              .taking(CommonParameters.SEGMENT)
              .promising(Trait.CANONICAL_TREE),
          define("ring", AllReduces::ring)
              .describedAs("reduce-scatter, then allgather, around a ring", Citations.RING)
              .costing("2(P − 1)", "2n(P − 1)/P")
              .needing(Restriction.COMMUTATIVE_OP),
          define("halving_doubling", AllReduces::halveAndDouble)
              .describedAs(
                  "reduce-scatter by halving, allgather by doubling", Citations.RABENSEIFNER)
              .costing("2⌊log₂ P⌋, + 2 if ranks pair up", "2n(P − 1)/P, + n if so")
              .promising(Trait.CANONICAL_TREE),
          define("direct", AllReduces::direct)
              .describedAs("each rank reduces one block, and sends it to all", Citations.FOLKLORE)
              .costing("2", "2n(P − 1)/P")
              .taking(CommonParameters.SEGMENT)
              .promising(Trait.CANONICAL_TREE),
          define("circulant", AllReduces::circulant)
              .describedAs(
                  "reduce-scatter, then allgather, on a circulant graph", Citations.CIRCULANT)
              .costing("2⌈log₂ P⌉", "2n(P − 1)/P")
              .needing(Restriction.COMMUTATIVE_OP),
          define("double_tree", AllReduces::doubleTree)
              .describedAs("each half up and down one of two binary trees", Citations.TWO_TREES)
              .costing("2⌈log₂ P⌉ + s − 1", "2n")
              .taking(CommonParameters.SHORT_SEGMENT)
              .needing(Restriction.COMMUTATIVE_OP),
          define("two_level", AllReduces::twoLevel)
              .describedAs("within each of H hosts, then between them", Citations.MPICH_SMP)
              .costing(
                  "2⌈log₂(P/H)⌉ + ⌈logₖ H⌉, + 2 if hosts pair up", "(k − 1)n⌈logₖ H⌉ between hosts")
              .taking(CommonParameters.RADIX)
              .needing(Restriction.COMMUTATIVE_OP));

  private AllReduces() {}

  private static Algorithm define(String name, BiConsumer<Rank, Region> body) {
    return Algorithm.of(
        Collective.ALLREDUCE,
        name,
        me -> {
          me.copy(me.input(), me.output());
          body.accept(me, me.output());
        });
  }

  /** Linear reduce, then linear broadcast (Open MPI's basic module): 2 rounds, (P − 1)n bytes. */
  private static void linear(Rank me, Region data) {
    LinearPatterns.reduce(me, data, data);
    LinearPatterns.broadcast(me, data);
  }

  /** Linear reduce, then binomial broadcast (SimGrid): 1 + ⌈log₂ P⌉ rounds, (P − 1)n bytes. */
  private static void linearBinomial(Rank me, Region data) {
    LinearPatterns.reduce(me, data, data);
    OrderedTree.knomial(me, 0, 2).toSpanningTree().broadcast(data, 0);
  }

  /**
   * Recursive exchange (MPICH), which with radix 2 is recursive doubling (Thakur, Rabenseifner and
   * Gropp, 2005): ⌈logₖ P⌉ rounds, 2 more if ranks pair up, and (k − 1)n⌈logₖ P⌉ bytes.
   */
  private static void recursiveExchange(Rank me, Region data, int radix) {
    RecursiveExchangeGroup group = RecursiveExchangeGroup.of(me, radix);
    group.foldIn(data);
    if (group.isLeader()) {
      for (RecursiveExchangeGroup.ExchangeRound round : group.getRounds()) {
        LinearPatterns.allReduce(group.createRoundGroup(round), data);
      }
    }
    group.foldOut(data);
  }

  /**
   * Pipelined reduce and broadcast. On a binomial tree (folklore): 2⌈log₂ P⌉ + s − 1 rounds, n⌈log₂
   * P⌉ bytes.
   */
  private static void reduceThenBroadcast(SpanningTree tree, Region data) {
    int segment = tree.me().parameter(CommonParameters.SEGMENT);
    tree.reduce(data, segment);
    tree.broadcast(data, segment);
  }

  /** Ring allreduce (Patarasuk and Yuan, 2009): 2(P − 1) rounds, 2n(P − 1)/P bytes. */
  private static void ring(Rank me, Region data) {
    Blocks blocks = me.split(data);
    RingReduceScatter.reduceScatter(me, blocks);
    new AllGatherPatterns(me, blocks).ring();
  }

  /**
   * Recursive halving, then doubling (Rabenseifner, 2004): 2⌊log₂ P⌋ rounds and 2n(P − 1)/P bytes,
   * plus 2 rounds and n bytes if ranks pair up.
   */
  private static void halveAndDouble(Rank me, Region data) {
    RecursiveExchangeGroup group = RecursiveExchangeGroup.of(me, 2);
    group.foldIn(data);
    if (group.isLeader()) {
      RecursiveHalving.reduceScatter(group.createMemberGroup(), data).allGather();
    }
    group.foldOut(data);
  }

  /** Linear reduce-scatter, then linear allgather (folklore): 2 rounds, 2n(P − 1)/P bytes. */
  private static void direct(Rank me, Region data) {
    for (Region segment : data.segments(me.parameter(CommonParameters.SEGMENT))) {
      Blocks blocks = me.split(segment);
      LinearPatterns.reduceScatter(me, blocks, blocks.at(0));
      LinearPatterns.allGather(me, blocks);
    }
  }

  /** Allreduce on a circulant graph (Träff, 2024): 2⌈log₂ P⌉ rounds, 2n(P − 1)/P bytes. */
  private static void circulant(Rank me, Region data) {
    CirculantExchange.reduceScatter(me, me.split(data));
    CirculantExchange.allGather(me, me.split(data));
  }

  /** Two binary trees (Sanders, Speck and Träff, 2009): 2⌈log₂ P⌉ + s − 1 rounds, 2n bytes. */
  private static void doubleTree(Rank me, Region data) {
    for (int half = 0; half < 2; half++) {
      reduceThenBroadcast(SpanningTree.doubleBinary(me, 0, half), data.part(half, 2));
    }
  }

  /**
   * Binomial reduce within each of H hosts, recursive exchange between their leaders, and binomial
   * broadcast (MPICH's SMP collectives): 2⌈log₂(P/H)⌉ + ⌈logₖ H⌉ rounds, 2 more if hosts pair up,
   * and (k − 1)n⌈logₖ H⌉ bytes on the network.
   */
  private static void twoLevel(Rank me, Region data) {
    var levels = new TwoLevelPatterns(me);
    SpanningTree tree = OrderedTree.knomial(levels.createHostGroup(), 0, 2).toSpanningTree();
    tree.reduce(data, 0);
    if (tree.isRoot()) {
      recursiveExchange(levels.createLeaderGroup(0), data, me.parameter(CommonParameters.RADIX));
    }
    tree.broadcast(data, 0);
  }
}
