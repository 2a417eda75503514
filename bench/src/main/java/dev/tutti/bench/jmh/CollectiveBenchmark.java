package dev.tutti.bench.jmh;

import dev.tutti.cli.measure.workload.BenchmarkCase;
import dev.tutti.cli.measure.workload.BenchmarkCase.BufferKind;
import dev.tutti.cli.measure.workload.BenchmarkCase.CallMode;
import dev.tutti.dsl.Collective;
import org.openjdk.jmh.annotations.Param;

/** One collective, as a future or as a plan. */
@SuppressWarnings("NullAway.Init")
public class CollectiveBenchmark extends AbstractJobBenchmark {
  @Param({"ALLREDUCE", "BCAST", "ALLTOALL"})
  Collective collective;

  @Param({"8", "65536"})
  long bytes;

  @Param({"FUTURES", "PLANS"})
  CallMode mode;

  @Param({"ARRAYS", "ALLOCATED"})
  BufferKind memory;

  public CollectiveBenchmark() {
    super(WorkloadFamily.COLLECTIVE);
  }

  @Override
  String formatRequest() {
    return BenchmarkCase.of(collective, bytes).withMode(mode).withMemory(memory).toString();
  }
}
