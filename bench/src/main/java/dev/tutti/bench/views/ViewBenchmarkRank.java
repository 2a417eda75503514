package dev.tutti.bench.views;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.cli.measure.TimingServer;
import dev.tutti.cli.measure.workload.Workload;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.lang.foreign.Arena;

/** A rank of a benchmark job that implements the requests of viewbench.c. */
public final class ViewBenchmarkRank {
  private static final int PROFILE_POLLUTION_CALL_COUNT = 300;

  private ViewBenchmarkRank() {}

  public static void main(String[] args) {
    Job.run(world -> {
      polluteJitProfiles(world);
      TimingServer.serveWorkloads(
          world, (variant, exchange) -> createWorkload(world, variant, exchange));
    });
  }

  /** {@code exchange} is a name and a size. */
  public static Workload createWorkload(Communicator world, String variant, String exchange) {
    boolean usesViews =
        switch (variant) {
          case "described" -> true;
          case "packed" -> false;
          default -> throw new IllegalArgumentException("unknown variant: " + variant);
        };
    String[] fields = exchange.split(" ", 2);
    String name = fields[0];
    int size = Integer.parseInt(fields[1]);
    return switch (name) {
      case "transposition" -> new TranspositionWorkload(world, usesViews, size);
      case "column" -> FacesWorkload.ofColumn(world, usesViews, size);
      case "faces" -> FacesWorkload.ofCube(world, usesViews, size);
      case "rows" -> ArraysWorkload.ofRows(world, usesViews, size);
      case "tensors" -> ArraysWorkload.ofTensors(world, usesViews, size);
      default -> throw new IllegalArgumentException("unknown workload: " + name);
    };
  }

  /** Keeps the JIT from specializing the kernels for the measured views and kind of memory. */
  private static void polluteJitProfiles(Communicator world) {
    Span mixed =
        Span.concat(
            Span.of(new int[300]).selectStrided(100, 1, 3),
            world.allocate(Datatype.INT32, 600, Arena.ofAuto()).selectStrided(100, 2, 6),
            Span.of(new long[2000]).as(Datatype.INT32).selectStrided(50, 40, 80),
            Span.of(new int[50][20]));
    for (int call = 0; call < PROFILE_POLLUTION_CALL_COUNT; call++) {
      world.allReduce(mixed, Op.MAX).join();
    }
  }
}
