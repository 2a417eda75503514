package dev.tutti.bench.mesh;

import static dev.tutti.bench.mesh.MeshBenchmarkRank.DOUBLES_PER_CACHE_LINE;

import dev.tutti.Communicator;
import dev.tutti.Route;
import dev.tutti.cli.measure.workload.Workload;
import dev.tutti.data.Span;
import java.util.Arrays;

/** A route's set-up and one transfer of doubles, to targets that are scattered at random. */
final class RouteWorkload implements Workload {
  private final Communicator world;
  private final int[] targets;
  private final double[] input;
  private final double[] output;

  /** The offset of each source rank's elements in the output, followed by the total count. */
  private final int[] sourceOffsets;

  RouteWorkload(Communicator world, int elementCount) {
    this.world = world;
    targets = createTargets(world, elementCount);
    input = new double[elementCount];
    int[] sources = world.route(targets).join().sources();
    output = new double[sources.length];
    sourceOffsets = new int[world.size() + 1];
    Arrays.stream(sources).forEach(source -> sourceOffsets[source + 1]++);
    Arrays.parallelPrefix(sourceOffsets, Integer::sum);
  }

  /** Uses the same hash function as compute_target in meshbench.c. */
  static int[] createTargets(Communicator world, int elementCount) {
    int[] targets = new int[elementCount];
    Arrays.setAll(
        targets,
        element -> {
          long hash = ((long) element * world.size() + world.rank()) * 0x9E3779B97F4A7C15L;
          return (int) ((((hash ^ (hash >>> 32)) * 0xD6E8FEB86659FD93L) >>> 33) % world.size());
        });
    return targets;
  }

  @Override
  public void runIteration(long iteration) {
    Arrays.fill(input, (double) (iteration + world.rank()));
    Route route = world.route(targets).join();
    route.toTargets(Span.of(input), Span.of(output)).join();
    for (int source = 0; source < sourceOffsets.length - 1; source++) {
      double expected = (double) (iteration + source);
      for (int i = sourceOffsets[source];
          i < sourceOffsets[source + 1];
          i += DOUBLES_PER_CACHE_LINE) {
        MeshBenchmarkRank.checkResult(output[i] == expected);
      }
    }
  }
}
