package dev.tutti.algorithms;

import dev.tutti.algorithms.pattern.LinearPatterns;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Peer;
import dev.tutti.dsl.Rank;
import dev.tutti.dsl.Region;
import dev.tutti.dsl.Trait;
import java.util.ArrayList;
import java.util.List;

/**
 * Scan algorithms. They also implement exscan, by omitting each rank's own input from its result.
 */
final class Scans {
  static final List<Algorithm> INCLUSIVE =
      List.of(
          Algorithm.of(Collective.SCAN, "chain", Scans::chain)
              .describedAs("a pipeline from the first rank to the last", Citations.FOLKLORE)
              .costing("P + s − 2", "n")
              .taking(CommonParameters.SHORT_SEGMENT),
          Algorithm.of(Collective.SCAN, "recursive_doubling", Scans::recursiveDoubling)
              .describedAs("pairs exchange their groups' totals", Citations.MPICH)
              .costing("⌈log₂ P⌉", "n⌈log₂ P⌉")
              .promising(Trait.CANONICAL_TREE),
          Algorithm.of(Collective.SCAN, "sklansky", Scans::sklansky)
              .describedAs(
                  "the last rank of each lower half sends to the upper half", Citations.FOLKLORE)
              .costing("⌈log₂ P⌉", "nP/2")
              .promising(Trait.CANONICAL_TREE),
          Algorithm.of(Collective.SCAN, "one_round", Scans::oneRound)
              .describedAs("every rank sends to all higher ones", Citations.FOLKLORE)
              .costing("1", "(P − 1)n")
              .promising(Trait.CANONICAL_TREE));

  static final List<Algorithm> EXCLUSIVE = Catalogue.adaptAll(INCLUSIVE, Collective.EXSCAN);

  private Scans() {}

  /** A pipeline from the first rank to the last (folklore): P + s − 2 rounds, n bytes. */
  private static void chain(Rank me) {
    int segmentBytes = me.parameter(CommonParameters.SEGMENT);
    Region total = isInclusive(me) ? me.output() : me.scratchLike(me.input());
    me.copy(me.input(), total);
    List<Region> totals = total.segments(segmentBytes);
    List<Region> results = me.output().segments(segmentBytes);
    boolean last = me.rank() == me.size() - 1;
    for (int s = 0; s < totals.size(); s++) {
      if (me.rank() > 0 && isInclusive(me)) {
        me.previous().receiveAndReduce(totals.get(s));
      } else if (me.rank() > 0) {
        me.previous().receive(results.get(s));
        if (!last) {
          me.reduce(results.get(s), totals.get(s), totals.get(s));
        }
      }
      if (!last) {
        me.next().send(totals.get(s));
      }
    }
  }

  /** Recursive doubling (MPICH): ⌈log₂ P⌉ rounds, n⌈log₂ P⌉ bytes. */
  private static void recursiveDoubling(Rank me) {
    Region total = me.scratchLike(me.input());
    Region prefix = me.output();
    me.copy(me.input(), total);
    boolean hasPrefix = isInclusive(me);
    if (hasPrefix) {
      me.copy(me.input(), prefix);
    }
    for (int bit = 1; bit < me.size(); bit *= 2) {
      if ((me.rank() ^ bit) >= me.size()) {
        continue;
      }
      Peer partner = me.peer(me.rank() ^ bit);
      boolean lower = me.rank() < partner.rank();
      // The total of the last group is not part of any prefix.
      boolean totalNeeded = (me.rank() | (2 * bit - 1)) + 1 < me.size();
      if (lower || totalNeeded) {
        partner.send(total);
      }
      if (!lower) {
        Region below = me.scratchLike(total);
        partner.receive(below);
        if (hasPrefix) {
          me.reduce(below, prefix, prefix);
        } else {
          me.copy(below, prefix);
        }
        hasPrefix = true;
        if (totalNeeded) {
          me.reduce(below, total, total);
        }
      } else if (totalNeeded) {
        partner.receiveAndReduce(total);
      }
    }
  }

  /**
   * Sklansky's parallel prefix network: ⌈log₂ P⌉ rounds, nP/2 bytes. Messages go only to higher
   * ranks, so lower ranks can complete short calls without waiting.
   */
  private static void sklansky(Rank me) {
    Region total = isInclusive(me) ? me.output() : me.scratchLike(me.input());
    me.copy(me.input(), total);
    for (int half = 1; half < me.size(); half *= 2) {
      if ((me.rank() & half) != 0) {
        Peer lastBelow = me.peer((me.rank() & -half) - 1);
        if (isInclusive(me)) {
          lastBelow.receiveAndReduce(total);
        } else {
          extendExclusive(me, lastBelow, half, total);
        }
      } else if ((me.rank() + 1) % half == 0) {
        me.multicast(total, listHigherPeers(me, half));
      }
    }
  }

  private static void extendExclusive(Rank me, Peer lastBelow, int half, Region total) {
    Region below = me.scratchLike(total);
    lastBelow.receive(below);
    if (me.rank() % half == 0) {
      me.copy(below, me.output());
    } else {
      me.reduce(below, me.output(), me.output());
    }
    // Only a rank that ends its block sends again.
    if ((me.rank() + 1) % (2 * half) == 0) {
      me.reduce(below, total, total);
    }
  }

  /** Every rank sends to all higher ranks (folklore): 1 round, (P − 1)n bytes. */
  private static void oneRound(Rank me) {
    me.multicast(me.input(), listHigherPeers(me, me.size()));
    int operands = isInclusive(me) ? me.rank() + 1 : me.rank();
    if (operands > 0) {
      LinearPatterns.receiveAndReduceAll(me, operands, me.input(), me.output());
    }
  }

  /** Returns up to {@code maxCount} ranks above this one, in time linear in their number. */
  private static List<Peer> listHigherPeers(Rank me, int maxCount) {
    int count = Math.min(maxCount, me.size() - 1 - me.rank());
    List<Peer> peers = new ArrayList<>(count);
    for (int distance = 1; distance <= count; distance++) {
      peers.add(me.ahead(distance));
    }
    return peers;
  }

  private static boolean isInclusive(Rank me) {
    return me.call().collective() == Collective.SCAN;
  }
}
