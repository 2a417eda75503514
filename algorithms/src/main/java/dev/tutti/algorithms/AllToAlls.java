package dev.tutti.algorithms;

import dev.tutti.algorithms.pattern.LinearPatterns;
import dev.tutti.algorithms.pattern.TwoLevelPatterns;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Blocks;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Parameter;
import dev.tutti.dsl.Peer;
import dev.tutti.dsl.Rank;
import dev.tutti.dsl.Region;
import dev.tutti.dsl.Task;
import dev.tutti.dsl.Trait;
import java.util.ArrayList;
import java.util.List;

/**
 * All-to-all algorithms. Those that send each block directly to its destination differ only in how
 * many transfers are in flight at once.
 */
final class AllToAlls {
  private static final Parameter BBLOCK =
      new Parameter("bblock", 64, 1, "the maximum number of send-receive pairs in flight");
  private static final Parameter BATCH_SIZE =
      new Parameter("batch_size", 4, 1, "how many pairs start together; at most bblock are used");

  static final List<Algorithm> VARIABLE =
      List.of(
          defineDirect("linear", AllToAlls::linear)
              .describedAs("all blocks at once", Citations.OPEN_MPI)
              .costing("1", "(P − 1)n"),
          defineDirect("scattered", AllToAlls::scattered)
              .describedAs("a sliding window of pairs", Citations.MPICH_TSP)
              .costing("⌈P/bblock⌉", "(P − 1)n")
              .taking(BBLOCK, BATCH_SIZE),
          defineDirect("blocked", AllToAlls::blocked)
              .describedAs("bblock pairs at a time, with a fence between", Citations.MPICH_TSP)
              .costing("⌈P/bblock⌉", "(P − 1)n")
              .taking(BBLOCK),
          defineDirect("pairwise", AllToAlls::pairwise)
              .describedAs("one send and one receive at a time", Citations.THAKUR)
              .costing("P − 1", "(P − 1)n"),
          defineDirect("inplace", AllToAlls::inPlace)
              .describedAs("swap with one rank at a time, holding one block", Citations.MPICH)
              .costing("P", "(P − 1)n"));

  static final List<Algorithm> MIXED = Catalogue.adaptAll(VARIABLE, Collective.ALLTOALLW);

  static final List<Algorithm> REGULAR =
      Catalogue.adaptAll(
          VARIABLE,
          Collective.ALLTOALL,
          Algorithm.of(Collective.ALLTOALL, "bruck", AllToAlls::bruck)
              .describedAs("blocks are routed by the digits of their distance", Citations.BRUCK)
              .costing("⌈logₖ P⌉", "Pn⌈logₖ P⌉(k − 1)/k")
              .taking(CommonParameters.RADIX),
          Algorithm.of(Collective.ALLTOALL, "star", AllToAlls::star)
              .describedAs("rank 0 gathers all, and sends each rank its column", Citations.FOLKLORE)
              .costing("2", "P(P − 1)n"),
          Algorithm.of(Collective.ALLTOALL, "two_level", me -> new TwoLevelPatterns(me).allToAll())
              .describedAs("one message between each two of H hosts", Citations.MPICH_SMP)
              .costing("3", "(H − 1)(P/H)²n between hosts"),
          Algorithm.of(Collective.ALLTOALL, "ring", AllToAlls::ring)
              .describedAs(
                  "blocks are forwarded around a ring to their destinations", Citations.MPICH_TSP)
              .costing("P − 1", "P(P − 1)n/2"));

  private AllToAlls() {}

  private static Algorithm defineDirect(String name, Algorithm.Body body) {
    return Algorithm.of(Collective.ALLTOALLV, name, body).promising(Trait.IGNORES_SIZES);
  }

  /** Starts all transfers at once (Open MPI's basic module): 1 round, (P − 1)n bytes. */
  private static void linear(Rank me) {
    LinearPatterns.sendBlocks(me, me.inputBlocks());
    LinearPatterns.receiveBlocks(me, me.outputBlocks());
    copyOwnBlock(me);
  }

  /**
   * A sliding window of send-receive pairs (MPICH): ⌈P/bblock⌉ rounds, (P − 1)n bytes. Each later
   * batch depends, through a selective sink, on the pairs whose window slots it reuses.
   */
  private static void scattered(Rank me) {
    int window = Math.min(me.parameter(BBLOCK), me.size());
    int batch = Math.min(me.parameter(BATCH_SIZE), window);
    List<List<Task>> pairs = new ArrayList<>();
    while (pairs.size() < window) {
      pairs.add(exchangeAtDistance(me, pairs.size(), List.of()));
    }
    for (int first = window; first < me.size(); first += batch) {
      int end = Math.min(first + batch, me.size());
      List<Task> precedingPairs = new ArrayList<>();
      pairs.subList(first - window, end - window).forEach(precedingPairs::addAll);
      Task windowAvailable = me.selectiveSink(precedingPairs);
      for (int distance = first; distance < end; distance++) {
        pairs.add(exchangeAtDistance(me, distance, List.of(windowAvailable)));
      }
    }
  }

  /** Groups of pairs, separated by fences (MPICH): ⌈P/bblock⌉ rounds, (P − 1)n bytes. */
  private static void blocked(Rank me) {
    int block = me.parameter(BBLOCK);
    for (int distance = 0; distance < me.size(); distance++) {
      if (distance > 0 && distance % block == 0) {
        me.fence();
      }
      exchangeAtDistance(me, distance, List.of());
    }
  }

  /** Pairwise exchange (Thakur, Rabenseifner and Gropp, 2005): P − 1 rounds, (P − 1)n bytes. */
  private static void pairwise(Rank me) {
    List<Task> previous = List.of();
    for (int distance = 1; distance < me.size(); distance++) {
      previous = exchangeAtDistance(me, distance, previous);
    }
    copyOwnBlock(me);
  }

  /**
   * In-place pairwise swaps (MPICH): P rounds, (P − 1)n bytes. Each block is sent in the round in
   * which it is overwritten, so none has to be saved.
   */
  private static void inPlace(Rank me) {
    List<Task> previous = List.of();
    for (int round = 0; round < me.size(); round++) {
      Peer partner = me.peer(Math.floorMod(round - me.rank(), me.size()));
      if (partner.rank() != me.rank()) {
        previous = exchangeBlocks(me, partner, partner, previous);
      }
    }
    copyOwnBlock(me);
  }

  private static List<Task> exchangeAtDistance(Rank me, int distance, List<Task> after) {
    return distance == 0
        ? List.of(copyOwnBlock(me))
        : exchangeBlocks(me, me.ahead(-distance), me.ahead(distance), after);
  }

  private static List<Task> exchangeBlocks(Rank me, Peer to, Peer from, List<Task> after) {
    return List.of(
        to.send(me.inputBlocks().of(to)).after(after),
        from.receive(me.outputBlocks().of(from)).after(after));
  }

  private static Task copyOwnBlock(Rank me) {
    return me.copy(me.inputBlocks().at(0), me.outputBlocks().at(0));
  }

  /**
   * Bruck's algorithm (Bruck, Ho, Kipnis, Upfal and Weathersby, 1997): ⌈logₖ P⌉ rounds, Pn⌈logₖ
   * P⌉(k − 1)/k bytes. {@code inTransit.at(d)} always holds a block whose destination is d ranks
   * before its source.
   */
  private static void bruck(Rank me) {
    int radix = me.parameter(CommonParameters.RADIX);
    Blocks inTransit = me.outputBlocks();
    for (int distance = 0; distance < me.size(); distance++) {
      me.copy(me.inputBlocks().at(-distance), inTransit.at(distance));
    }
    for (long unit = 1; unit < me.size(); unit *= radix) {
      for (long shift = unit; shift < Math.min(unit * radix, me.size()); shift += unit) {
        List<Region> ranges = new ArrayList<>();
        for (long first = shift; first < me.size(); first += unit * radix) {
          ranges.add(
              inTransit.range(me.rank() + (int) first, (int) Math.min(unit, me.size() - first)));
        }
        Region message = Region.join(ranges);
        me.ahead((int) -shift).send(message);
        me.ahead((int) shift).receive(message);
      }
    }
  }

  /**
   * Gathers the block matrix at rank 0, which scatters its columns (folklore): 2 rounds, P(P − 1)n
   * bytes.
   */
  private static void star(Rank me) {
    if (!me.isRoot()) {
      me.root().send(me.input());
      me.root().receive(me.output());
      return;
    }
    List<Blocks> rows = new ArrayList<>(List.of(me.inputBlocks()));
    for (int rank = 1; rank < me.size(); rank++) {
      rows.add(me.scratchLike(me.inputBlocks()));
      me.peer(rank).receive(rows.getLast().all());
    }
    for (Peer peer : me.others()) {
      peer.send(getColumn(rows, peer.rank()));
    }
    me.copy(getColumn(rows, 0), me.output());
  }

  private static Region getColumn(List<Blocks> rows, int rank) {
    return Region.join(rows.stream().map(row -> row.of(rank)).toList());
  }

  /** Forwards blocks around a ring (MPICH): P − 1 rounds, P(P − 1)n/2 bytes. */
  private static void ring(Rank me) {
    long block = me.call().count();
    Region inTransit = me.inputBlocks().range(me.rank() + 1, me.size() - 1);
    List<Region> buffers = List.of(me.scratchLike(inTransit), me.scratchLike(inTransit));
    for (int k = 1; k < me.size(); k++) {
      Region received = buffers.get(k % 2).slice(0, inTransit.count());
      me.next().send(inTransit);
      me.previous().receive(received);
      me.copy(received.slice(0, block), me.outputBlocks().at(-k));
      inTransit = received.slice(block, received.count() - block);
    }
    copyOwnBlock(me);
  }
}
