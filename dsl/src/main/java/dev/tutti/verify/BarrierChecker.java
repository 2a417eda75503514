package dev.tutti.verify;

import dev.tutti.schedule.Opcode;
import dev.tutti.verify.Finding.Fault;
import dev.tutti.verify.model.ScheduleGraph;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Checks that every rank's completion depends, directly or transitively, on every other rank's
 * start. Only receives create such a dependency, since a buffered send completes without its peer.
 */
final class BarrierChecker {
  private BarrierChecker() {}

  static void check(ScheduleGraph graph, int[] partners, int[] order, FindingCollector findings) {
    var predecessorRanksByStep = new BitSet[graph.vertices()];
    var predecessorRanksByRank = new BitSet[graph.ranks()];
    Arrays.setAll(predecessorRanksByStep, _ -> new BitSet());
    Arrays.setAll(predecessorRanksByRank, _ -> new BitSet());
    for (int vertex : order) {
      BitSet predecessorRanks = predecessorRanksByStep[vertex];
      predecessorRanks.set(graph.rank(vertex));
      predecessorRanksByRank[graph.rank(vertex)].or(predecessorRanks);
      graph.forEachSuccessor(vertex, next -> predecessorRanksByStep[next].or(predecessorRanks));
      if (graph.kind(vertex) == Opcode.SEND) {
        predecessorRanksByStep[partners[vertex]].or(predecessorRanks);
      }
    }
    for (int rank = 0; rank < graph.ranks(); rank++) {
      predecessorRanksByRank[rank].set(rank);
      int missingRank = predecessorRanksByRank[rank].nextClearBit(0);
      if (missingRank < graph.ranks()) {
        List<Integer> ranks = List.of(rank, missingRank);
        String text = "rank " + rank + " can finish before rank " + missingRank + " has started";
        findings.addWithoutStep(Fault.EARLY_EXIT, ranks, () -> text);
      }
    }
  }
}
