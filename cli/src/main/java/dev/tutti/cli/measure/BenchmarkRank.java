package dev.tutti.cli.measure;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.cli.measure.workload.BenchmarkBuffer;
import dev.tutti.cli.measure.workload.BenchmarkBuffer.BenchmarkBufferFactory;
import dev.tutti.cli.measure.workload.BenchmarkCase;
import dev.tutti.cli.measure.workload.BenchmarkCase.BufferKind;
import dev.tutti.cli.measure.workload.BenchmarkCase.CallMode;
import dev.tutti.cli.measure.workload.BenchmarkCase.CallPattern;
import dev.tutti.cli.measure.workload.ConcurrentCallsWorkload;
import dev.tutti.cli.measure.workload.ReductionCase;
import dev.tutti.cli.measure.workload.RepeatedCallWorkload;
import dev.tutti.cli.measure.workload.SkewedAllToAllWorkload;
import dev.tutti.cli.measure.workload.TypedAllReduceWorkload;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.dsl.Collective;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The main class of a rank of a {@link BenchmarkJob}. It runs under any launcher. */
public final class BenchmarkRank {
  private static final int FIRST_CALL_COUNT = 100;
  private static final int PROFILE_POLLUTION_CALL_COUNT = 12;

  private record CallKind(CallPattern pattern, CallMode mode) {}

  private final Communicator world;
  private final BenchmarkHarness harness;
  private final Set<CallKind> warmCallKinds = new HashSet<>();

  private BenchmarkRank(Communicator world) {
    this.world = world;
    harness = BenchmarkHarness.create(world);
  }

  public static void main(String[] args) {
    Job.run(world -> TimingServer.serveRequests(world, new BenchmarkRank(world)::warmUpAndMeasure));
  }

  private double warmUpAndMeasure(BenchmarkCase benchmarkCase, double seconds) {
    if (benchmarkCase.pattern() != CallPattern.FIRST) {
      if (warmCallKinds.isEmpty()) {
        polluteJitProfiles();
      }
      if (warmCallKinds.add(new CallKind(benchmarkCase.pattern(), benchmarkCase.mode()))) {
        var _ = measureMicros(benchmarkCase, BenchmarkHarness.FIRST_MEASUREMENT_SECONDS);
      }
    }
    return measureMicros(benchmarkCase, seconds);
  }

  private double measureMicros(BenchmarkCase benchmarkCase, double seconds) {
    boolean forced =
        benchmarkCase.pattern() != CallPattern.TYPED && !benchmarkCase.detail().isEmpty();
    Communicator communicator = forced ? world.using(benchmarkCase.detail()) : world;
    try (Arena arena = Arena.ofShared()) {
      BenchmarkBufferFactory bufferFactory =
          BenchmarkBuffer.createFactory(benchmarkCase.memory(), world, arena);
      return switch (benchmarkCase.pattern()) {
        case SKEWED ->
            harness.measureSteadyState(
                new SkewedAllToAllWorkload(benchmarkCase, communicator, bufferFactory), seconds);
        case TYPED ->
            harness.measureSteadyState(
                new TypedAllReduceWorkload(benchmarkCase, communicator, bufferFactory), seconds);
        case IN_FLIGHT ->
            harness.measureSteadyState(
                    new ConcurrentCallsWorkload(benchmarkCase, communicator, bufferFactory),
                    seconds)
                / ConcurrentCallsWorkload.CALL_COUNT;
        default -> {
          try (var workload =
              new RepeatedCallWorkload(benchmarkCase, communicator, bufferFactory)) {
            yield measureMicros(benchmarkCase.pattern(), workload, seconds);
          }
        }
      };
    }
  }

  private double measureMicros(CallPattern pattern, RepeatedCallWorkload workload, double seconds) {
    return switch (pattern) {
      case FIRST -> harness.measureBatch(workload, FIRST_CALL_COUNT);
      case IDLE -> harness.measureAfterIdle(workload, seconds);
      case P99 -> harness.measurePercentile99(workload, seconds);
      case OVERLAP -> {
        var sleep =
            Duration.ofNanos((long) (10 * 1e3 * harness.measureSteadyState(workload, seconds)));
        yield harness.measureSingleCalls(
            iteration -> workload.measureJoinAfterSleep(sleep, iteration));
      }
      default -> harness.measureSteadyState(workload, seconds);
    };
  }

  /**
   * Runs many collectives, types, sizes and kinds of memory, as a real program would. The JIT
   * compiler could otherwise specialize Tutti for the one call that is measured.
   */
  private void polluteJitProfiles() {
    var reductions =
        List.of(
            new ReductionCase(Datatype.INT32, Op.SUM),
            new ReductionCase(Datatype.INT64, Op.MAX),
            new ReductionCase(Datatype.FLOAT32, Op.MIN));
    try (Arena arena = Arena.ofShared()) {
      for (long bytes : new long[] {8, 1 << 10, 64 << 10, 8}) {
        for (BufferKind kind : BufferKind.values()) {
          BenchmarkBufferFactory bufferFactory = BenchmarkBuffer.createFactory(kind, world, arena);
          for (ReductionCase reduction : reductions) {
            BenchmarkCase benchmarkCase =
                BenchmarkCase.of(Collective.ALLREDUCE, bytes)
                    .withMemory(kind)
                    .withReduction(reduction);
            harness.measureBatch(
                new TypedAllReduceWorkload(benchmarkCase, world, bufferFactory),
                PROFILE_POLLUTION_CALL_COUNT);
          }
          for (Collective collective : BenchmarkOptions.DEFAULT_COLLECTIVES) {
            for (CallMode mode : List.of(CallMode.FUTURES, CallMode.PLANS)) {
              try (var workload =
                  new RepeatedCallWorkload(
                      BenchmarkCase.of(collective, bytes).withMode(mode), world, bufferFactory)) {
                harness.measureBatch(workload, PROFILE_POLLUTION_CALL_COUNT);
              }
            }
          }
        }
      }
    }
  }
}
