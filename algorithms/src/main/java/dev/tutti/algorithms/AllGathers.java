package dev.tutti.algorithms;

import dev.tutti.algorithms.pattern.AllGatherPatterns;
import dev.tutti.algorithms.pattern.LinearPatterns;
import dev.tutti.algorithms.pattern.TwoLevelPatterns;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Blocks;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Rank;
import java.util.List;

/** Allgather algorithms. Every rank knows all counts, so they also implement allgatherv. */
final class AllGathers {
  static final List<Algorithm> REGULAR =
      List.of(
          define("linear", me -> LinearPatterns.allGather(me, copyOwnBlock(me)))
              .describedAs("every rank sends to every other", Citations.FOLKLORE)
              .costing("1", "(P − 1)n"),
          define("star", AllGathers::star)
              .describedAs(
                  "rank 0 gathers all blocks, and sends them to every rank", Citations.FOLKLORE)
              .costing("2", "P(P − 1)n"),
          define("ring", me -> createPatterns(me).ring())
              .describedAs("blocks pass around a ring", Citations.THAKUR)
              .costing("P − 1", "(P − 1)n"),
          define("bruck", me -> createPatterns(me).bruck(me.parameter(CommonParameters.RADIX)))
              .describedAs(
                  "receive accumulated blocks from exponentially growing distances",
                  Citations.BRUCK)
              .costing("⌈logₖ P⌉", "(P − 1)n")
              .taking(CommonParameters.RADIX),
          define(
                  "recexch",
                  me -> createPatterns(me).recursiveExchange(me.parameter(CommonParameters.RADIX)))
              .describedAs("recursive exchange in groups of radix", Citations.MPICH_TSP)
              .costing("⌈logₖ P⌉, + 2 if ranks pair up", "(P − 1)n, + Pn if so")
              .taking(CommonParameters.RADIX),
          define("two_level", me -> new TwoLevelPatterns(me).allGather(copyOwnBlock(me)))
              .describedAs("one rank of each of H hosts exchanges its blocks", Citations.MPICH_SMP)
              .costing("2 + ⌈log₂(P/H)⌉", "P(H − 1)n/H between hosts"));

  static final List<Algorithm> VARIABLE = Catalogue.adaptAll(REGULAR, Collective.ALLGATHERV);

  private AllGathers() {}

  private static Algorithm define(String name, Algorithm.Body body) {
    return Algorithm.of(Collective.ALLGATHER, name, body);
  }

  /** Linear gather to rank 0, then linear broadcast (folklore): 2 rounds, P(P − 1)n bytes. */
  private static void star(Rank me) {
    Blocks blocks = copyOwnBlock(me);
    LinearPatterns.gather(me, blocks);
    LinearPatterns.broadcast(me, blocks.all());
  }

  private static AllGatherPatterns createPatterns(Rank me) {
    return new AllGatherPatterns(me, copyOwnBlock(me));
  }

  /** Copies the input to this rank's output block, and returns the output blocks. */
  private static Blocks copyOwnBlock(Rank me) {
    me.copy(me.input(), me.outputBlocks().at(0));
    return me.outputBlocks();
  }
}
