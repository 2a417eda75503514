package dev.tutti.bench.mesh;

import static dev.tutti.bench.mesh.MeshBenchmarkRank.DOUBLES_PER_CACHE_LINE;

import dev.tutti.Communicator;
import dev.tutti.Halo;
import dev.tutti.Halo.Neighbour;
import dev.tutti.cli.measure.workload.Workload;
import dev.tutti.data.Span;

/** Synchronizes one field of doubles through a halo, as a future. */
final class HaloWorkload implements Workload {
  private final int rank;
  private final Neighbour[] neighbours;
  private final double[] field;
  private final Halo halo;

  HaloWorkload(Communicator world, HaloFile haloFile) {
    rank = world.rank();
    neighbours = haloFile.neighbours().toArray(Neighbour[]::new);
    field = new double[haloFile.itemCount()];
    halo = world.halo(haloFile.itemCount(), haloFile.neighbours()).join();
  }

  @Override
  public void runIteration(long iteration) {
    for (Neighbour neighbour : neighbours) {
      int[] shared = neighbour.shared();
      for (int i = 0; i < shared.length; i += DOUBLES_PER_CACHE_LINE) {
        field[shared[i]] = (double) (iteration + rank);
      }
    }
    halo.synchronize(Span.of(field)).join();
    for (Neighbour neighbour : neighbours) {
      int[] ghosts = neighbour.ghosts();
      double expected = (double) (iteration + neighbour.rank());
      for (int i = 0; i < ghosts.length; i += DOUBLES_PER_CACHE_LINE) {
        MeshBenchmarkRank.checkResult(field[ghosts[i]] == expected);
      }
    }
  }
}
