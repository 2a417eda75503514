package dev.tutti.bench.jmh;

import dev.tutti.Communicator;
import dev.tutti.bench.batch.BatchBenchmarkRank;
import dev.tutti.bench.mesh.MeshBenchmarkRank;
import dev.tutti.bench.views.ViewBenchmarkRank;
import dev.tutti.cli.measure.workload.BenchmarkBuffer;
import dev.tutti.cli.measure.workload.BenchmarkCase;
import dev.tutti.cli.measure.workload.RepeatedCallWorkload;
import dev.tutti.cli.measure.workload.Workload;
import java.lang.foreign.Arena;

/** Creates the workloads of the comparison with MPI from their requests, on any rank. */
enum WorkloadFamily {
  COLLECTIVE,
  BATCH,
  VIEW,
  MESSAGE;

  Workload createWorkload(Communicator world, String request) {
    String[] fields = request.split(" ", 2);
    return switch (this) {
      case COLLECTIVE -> {
        BenchmarkCase call = BenchmarkCase.parse(request);
        yield new RepeatedCallWorkload(
            call, world, BenchmarkBuffer.createFactory(call.memory(), world, Arena.ofAuto()));
      }
      case BATCH -> BatchBenchmarkRank.createWorkload(world, fields[0], fields[1]);
      case VIEW -> ViewBenchmarkRank.createWorkload(world, fields[0], fields[1]);
      case MESSAGE -> MeshBenchmarkRank.createWorkload(world, fields[0], fields[1]);
    };
  }
}
