package dev.tutti.algorithms.pattern;

import dev.tutti.dsl.Blocks;
import dev.tutti.dsl.Rank;
import java.util.ArrayList;
import java.util.List;

/**
 * Reduce-scatter and allgather on a circulant graph (Träff, 2024). For any P, each takes ⌈log₂ P⌉
 * rounds and sends (P − 1)n bytes, the same volume as a ring.
 */
public final class CirculantExchange {
  private CirculantExchange() {}

  /** Each round reduces the farther half of the remaining blocks onto the nearer half. */
  public static void reduceScatter(Rank me, Blocks blocks) {
    for (int remaining : getRemainingBlockCounts(me)) {
      int skip = Math.ceilDiv(remaining, 2);
      me.ahead(skip).send(blocks.range(me.rank() + skip, remaining - skip));
      me.ahead(-skip).receiveAndReduce(blocks.range(me.rank(), remaining - skip));
    }
  }

  /** Runs the rounds of {@link #reduceScatter} in reverse. */
  public static void allGather(Rank me, Blocks blocks) {
    for (int remaining : getRemainingBlockCounts(me).reversed()) {
      int skip = Math.ceilDiv(remaining, 2);
      me.ahead(-skip).send(blocks.range(me.rank(), remaining - skip));
      me.ahead(skip).receive(blocks.range(me.rank() + skip, remaining - skip));
    }
  }

  private static List<Integer> getRemainingBlockCounts(Rank me) {
    List<Integer> counts = new ArrayList<>();
    for (int remaining = me.size(); remaining > 1; remaining = Math.ceilDiv(remaining, 2)) {
      counts.add(remaining);
    }
    return counts;
  }
}
