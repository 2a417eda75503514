package dev.tutti.algorithms.pattern;

import dev.tutti.dsl.Peer;
import dev.tutti.dsl.Rank;
import dev.tutti.dsl.Region;
import java.util.ArrayList;
import java.util.List;

/**
 * Recursive halving of a vector on a power-of-two number of ranks, and the allgather and gather
 * that invert it (Rabenseifner, 2004). Each phase takes log₂ P rounds and n(P − 1)/P bytes.
 * Adjacent ranks exchange first, so it evaluates the canonical tree.
 *
 * @param roundRegions the region for which this rank is responsible before each round
 */
public record RecursiveHalving(Rank me, List<Region> roundRegions) {
  /** Leaves each rank with one fully reduced slice of {@code data}. */
  public static RecursiveHalving reduceScatter(Rank me, Region data) {
    var halving = new RecursiveHalving(me, new ArrayList<>());
    Region current = data;
    for (int round = 0; 1 << round < me.size(); round++) {
      halving.roundRegions.add(current);
      current = halving.getKeptHalf(round);
      halving.getPartner(round).send(halving.getSentHalf(round));
      halving.getPartner(round).receiveAndReduce(current);
    }
    return halving;
  }

  public void allGather() {
    for (int round = roundRegions.size() - 1; round >= 0; round--) {
      getPartner(round).send(getKeptHalf(round));
      getPartner(round).receive(getSentHalf(round));
    }
  }

  public void gather(int root) {
    for (int round = roundRegions.size() - 1; round >= 0; round--) {
      if (getHalfIndex(me.rank(), round) != getHalfIndex(root, round)) {
        getPartner(round).send(getKeptHalf(round));
        return;
      }
      getPartner(round).receive(getSentHalf(round));
    }
  }

  private Peer getPartner(int round) {
    return me.peer(me.rank() ^ (1 << round));
  }

  private Region getKeptHalf(int round) {
    return roundRegions.get(round).part(getHalfIndex(me.rank(), round), 2);
  }

  private Region getSentHalf(int round) {
    return roundRegions.get(round).part(1 - getHalfIndex(me.rank(), round), 2);
  }

  private static int getHalfIndex(int rank, int round) {
    return (rank >> round) & 1;
  }
}
