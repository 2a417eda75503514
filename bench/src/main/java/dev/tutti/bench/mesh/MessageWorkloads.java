package dev.tutti.bench.mesh;

import dev.tutti.Codec;
import dev.tutti.Communicator;
import dev.tutti.data.Span;
import java.util.List;

/** Workloads on messages and objects. An object is an array of doubles. */
final class MessageWorkloads {
  private final Communicator world;
  private final double[] input;
  private final double[] output;

  MessageWorkloads(Communicator world, int bytes) {
    this.world = world;
    input = new double[bytes / Double.BYTES];
    output = new double[input.length];
  }

  void pingPong(long iteration) {
    for (int sender = 0; sender < 2; sender++) {
      if (world.rank() == sender) {
        world.send(Span.of(writeInput(iteration)), 1 - sender, 0).join();
      } else {
        world.receive(Span.of(output), sender, 0).join();
        checkOutput(output, iteration + sender);
      }
    }
  }

  void broadcast(long iteration) {
    int root = (int) (iteration % world.size());
    checkOutput(
        world
            .broadcast(world.rank() == root ? writeInput(iteration) : null, Codec.DOUBLES, root)
            .join(),
        iteration + root);
  }

  void gather(long iteration) {
    checkOutput(
        world.gather(writeInput(iteration), Codec.DOUBLES, (int) (iteration % world.size())).join(),
        iteration);
  }

  void allGather(long iteration) {
    checkOutput(world.allGather(writeInput(iteration), Codec.DOUBLES).join(), iteration);
  }

  private double[] writeInput(long iteration) {
    double value = (double) (iteration + world.rank());
    for (int i = 0; i < input.length; i += MeshBenchmarkRank.DOUBLES_PER_CACHE_LINE) {
      input[i] = value;
    }
    return input;
  }

  private static void checkOutput(List<double[]> objects, long iteration) {
    for (int rank = 0; rank < objects.size(); rank++) {
      checkOutput(objects.get(rank), iteration + rank);
    }
  }

  private static void checkOutput(double[] values, long expected) {
    for (int i = 0; i < values.length; i += MeshBenchmarkRank.DOUBLES_PER_CACHE_LINE) {
      MeshBenchmarkRank.checkResult(values[i] == (double) expected);
    }
  }
}
