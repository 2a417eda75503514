package dev.tutti.bench.mesh;

import dev.tutti.Communicator;
import dev.tutti.Grid;
import dev.tutti.Halo;
import dev.tutti.Job;
import dev.tutti.cli.measure.TimingServer;
import dev.tutti.cli.measure.workload.Workload;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.lang.foreign.Arena;

/** A rank of a benchmark job that implements the requests of meshbench.c. */
public final class MeshBenchmarkRank {
  static final int DOUBLES_PER_CACHE_LINE = 8;

  private static final int PROFILE_POLLUTION_CALL_COUNT = 300;

  private MeshBenchmarkRank() {}

  public static void main(String[] args) {
    Job.run(world -> {
      polluteJitProfiles(world);
      TimingServer.serveWorkloads(world, (name, argument) -> createWorkload(world, name, argument));
    });
  }

  /** Both halo requests, which select the MPI calls in meshbench.c, run the default algorithm. */
  public static Workload createWorkload(Communicator world, String name, String argument) {
    return switch (name) {
      case "sendrecv", "nonblocking" ->
          new HaloWorkload(world, HaloFile.read(argument, world.rank()));
      case "route" -> new RouteWorkload(world, Integer.parseInt(argument));
      case "ping-pong" -> new MessageWorkloads(world, Integer.parseInt(argument))::pingPong;
      case "broadcast" -> new MessageWorkloads(world, Integer.parseInt(argument))::broadcast;
      case "gather" -> new MessageWorkloads(world, Integer.parseInt(argument))::gather;
      case "all-gather" -> new MessageWorkloads(world, Integer.parseInt(argument))::allGather;
      default -> throw new IllegalArgumentException("unknown workload: " + name);
    };
  }

  /** Keeps the JIT from specializing pack kernels for the measured width and kind of memory. */
  private static void polluteJitProfiles(Communicator world) {
    Grid grid = Grid.of(24, 24, 6).periodic(true, true, true);
    int size = grid.block(world.rank(), world.size()).size();
    Halo halo = world.halo(grid).join();
    Span vectors = world.allocate(Datatype.FLOAT64.times(3), size, Arena.ofAuto());
    for (int call = 0; call < PROFILE_POLLUTION_CALL_COUNT; call++) {
      halo.synchronize(Span.of(new int[size]), vectors, Span.of(new long[size])).join();
      halo.accumulate(Op.SUM, Span.of(new float[size])).join();
    }
  }

  static void checkResult(boolean correct) {
    if (!correct) {
      throw new AssertionError("Incorrect result");
    }
  }
}
