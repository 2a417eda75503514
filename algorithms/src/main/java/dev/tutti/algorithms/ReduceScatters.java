package dev.tutti.algorithms;

import dev.tutti.algorithms.pattern.CirculantExchange;
import dev.tutti.algorithms.pattern.LinearPatterns;
import dev.tutti.algorithms.pattern.OrderedTree;
import dev.tutti.algorithms.pattern.RecursiveExchangeGroup;
import dev.tutti.algorithms.pattern.RingReduceScatter;
import dev.tutti.algorithms.pattern.TwoLevelPatterns;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Blocks;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Peer;
import dev.tutti.dsl.Rank;
import dev.tutti.dsl.Restriction;
import dev.tutti.dsl.Task;
import dev.tutti.dsl.Trait;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Reduce-scatter algorithms. Each works on a scratch copy of the input blocks, and leaves the
 * result in this rank's block.
 */
final class ReduceScatters {
  static final List<Algorithm> ALL =
      List.of(
          define("direct", (me, blocks) -> LinearPatterns.reduceScatter(me, blocks, blocks.at(0)))
              .describedAs("every block is sent directly to its rank", Citations.FOLKLORE)
              .costing("1", "(P − 1)n")
              .promising(Trait.CANONICAL_TREE),
          define("pairwise", ReduceScatters::pairwise)
              .describedAs("one exchange of blocks at a time", Citations.THAKUR)
              .costing("P − 1", "(P − 1)n")
              .needing(Restriction.COMMUTATIVE_OP),
          define("ring", RingReduceScatter::reduceScatter)
              .describedAs("each block is reduced on its way around a ring", Citations.RING)
              .costing("P − 1", "(P − 1)n")
              .needing(Restriction.COMMUTATIVE_OP),
          define("recursive_halving", (me, blocks) -> recursiveHalving(me, blocks, false))
              .describedAs("pairs halve the remaining blocks, the farthest first", Citations.THAKUR)
              .costing("⌊log₂ P⌋, + 2 if ranks pair up", "(P − 1)n, + Pn if so")
              .needing(Restriction.COMMUTATIVE_OP),
          define("butterfly", (me, blocks) -> recursiveHalving(me, blocks, true))
              .describedAs("halving with the nearest first, then a swap", "Träff, 2005")
              .costing("⌈log₂ P⌉ + 1", "Pn, + Pn if ranks pair up")
              .promising(Trait.CANONICAL_TREE),
          define("circulant", CirculantExchange::reduceScatter)
              .describedAs("halving on a circulant graph", Citations.CIRCULANT)
              .costing("⌈log₂ P⌉", "(P − 1)n")
              .needing(Restriction.COMMUTATIVE_OP),
          define("linear", ReduceScatters::linear)
              .describedAs("rank 0 reduces all, and sends each rank its block", Citations.SIMGRID)
              .costing("2", "P(P − 1)n")
              .promising(Trait.CANONICAL_TREE),
          define("two_level", (me, blocks) -> new TwoLevelPatterns(me).reduceScatter(blocks))
              .describedAs(
                  "within each of H hosts, then directly between them", Citations.MPICH_SMP)
              .costing("3", "P(H − 1)n/H between hosts")
              .promising(Trait.CANONICAL_TREE),
          define("reduce_scatterv", ReduceScatters::reduceThenScatter)
              .describedAs("binomial reduce to rank 0, then a scatter", Citations.FOLKLORE)
              .costing("2⌈log₂ P⌉", "Pn⌈log₂ P⌉")
              .promising(Trait.CANONICAL_TREE));

  private ReduceScatters() {}

  private static Algorithm define(String name, BiConsumer<Rank, Blocks> body) {
    return Algorithm.of(
        Collective.REDUCE_SCATTER,
        name,
        me -> {
          Blocks blocks = me.scratchLike(me.inputBlocks());
          me.copy(me.input(), blocks.all());
          body.accept(me, blocks);
          me.copy(blocks.at(0), me.output());
        });
  }

  /** Pairwise exchange (Thakur, Rabenseifner and Gropp, 2005): P − 1 rounds, (P − 1)n bytes. */
  private static void pairwise(Rank me, Blocks blocks) {
    List<Task> previous = List.of();
    for (int k = 1; k < me.size(); k++) {
      previous =
          List.of(
              me.ahead(k).send(blocks.at(k)).after(previous),
              me.ahead(-k).receiveAndReduce(blocks.at(0)).after(previous));
    }
  }

  /**
   * Recursive halving (Thakur, Rabenseifner and Gropp, 2005): ⌊log₂ P⌋ rounds and (P − 1)n bytes,
   * plus 2 rounds and Pn bytes if ranks pair up.
   *
   * <p>With {@code nearestFirst} it is the butterfly (Träff, 2005), which keeps rank order. Each
   * member then ends with the blocks of the member with the bit-reversed index, so a final swap
   * makes it ⌈log₂ P⌉ + 1 rounds and Pn bytes, plus Pn if ranks pair up.
   */
  private static void recursiveHalving(Rank me, Blocks blocks, boolean nearestFirst) {
    RecursiveExchangeGroup group = RecursiveExchangeGroup.of(me, 2);
    int member = group.getOwnMember();
    int resultMember = nearestFirst ? reverseBits(member, group.size()) : member;
    group.foldIn(blocks.all());
    if (group.isLeader()) {
      for (int half = group.size() / 2; half > 0; half /= 2) {
        Peer partner =
            group
                .createMemberGroup()
                .peer(member ^ (nearestFirst ? group.size() / 2 / half : half));
        int kept = resultMember - resultMember % half;
        partner.send(group.getBlocks(blocks, kept ^ half, half));
        partner.receiveAndReduce(group.getBlocks(blocks, kept, half));
      }
      for (int rank = group.getFirstRank(resultMember);
          rank < group.getFirstRank(resultMember + 1);
          rank++) {
        if (rank != me.rank()) {
          me.peer(rank).send(blocks.of(rank));
        }
      }
    }
    if (group.getLeader(resultMember) != me.rank()) {
      me.peer(group.getLeader(resultMember)).receive(blocks.at(0));
    }
  }

  private static int reverseBits(int member, int members) {
    return Integer.reverse(member) >>> (Integer.numberOfLeadingZeros(members) + 1);
  }

  /** Linear reduce to rank 0, then linear scatter (SimGrid): 2 rounds, P(P − 1)n bytes. */
  private static void linear(Rank me, Blocks blocks) {
    LinearPatterns.reduce(me, blocks.all(), blocks.all());
    LinearPatterns.scatter(me, blocks);
  }

  /** Binomial reduce, then binomial scatter (folklore): 2⌈log₂ P⌉ rounds, Pn⌈log₂ P⌉ bytes. */
  private static void reduceThenScatter(Rank me, Blocks blocks) {
    OrderedTree tree = OrderedTree.canonical(me, 0);
    tree.toSpanningTree().reduce(blocks.all(), 0);
    tree.scatter(blocks);
  }
}
