package dev.tutti.cli.measure;

import dev.tutti.algorithms.Catalogue;
import dev.tutti.cli.measure.workload.BenchmarkCase;
import dev.tutti.cli.measure.workload.BenchmarkCase.CallPattern;
import dev.tutti.data.Datatype;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Collective;
import dev.tutti.simulate.LogGP;
import dev.tutti.verify.Scenario;

/** Measures LogGP parameters, and the times of simulator scenarios, on this host. */
public final class LogGPCalibration {
  private static final double MEASUREMENT_SECONDS = 0.1;
  private static final long LARGE_MESSAGE_BYTES = 256 << 10;

  private LogGPCalibration() {}

  public static LogGP measureParameters(String transport) {
    double copyPerByte;
    try (BenchmarkJob singleRankJob = BenchmarkJob.startTutti(1, transport)) {
      copyPerByte = measureNanosPerByte(singleRankJob, "allgather=linear", 0);
    }
    try (BenchmarkJob twoRankJob = BenchmarkJob.startTutti(2, transport)) {
      return measureParameters(twoRankJob, copyPerByte);
    }
  }

  /** Solves for each parameter from a call on two ranks whose cost under the model is simple. */
  private static LogGP measureParameters(BenchmarkJob twoRankJob, double copyPerByte) {
    // With many calls in flight the latency is hidden, which leaves a send and a receive.
    BenchmarkCase smallCase = createCase("allgather=linear", Double.BYTES);
    double overhead = measureNanos(twoRankJob, smallCase.withPattern(CallPattern.IN_FLIGHT)) / 2;
    // The root alternates, so broadcasts are a ping-pong.
    double oneWayNanos = measureNanos(twoRankJob, createCase("bcast=linear", Double.BYTES));
    overhead = Math.min(overhead, oneWayNanos / 2);
    double gapPerByte = measureNanosPerByte(twoRankJob, "bcast=linear", oneWayNanos);
    double exchangePerByte = measureNanosPerByte(twoRankJob, "allgather=linear", oneWayNanos);
    double overheadPerByte = Math.clamp((exchangePerByte - copyPerByte) / 2, 0, gapPerByte);
    double reduceCallPerByte = measureNanosPerByte(twoRankJob, "reduce=linear", oneWayNanos);
    double reducePerByte = Math.max(0, reduceCallPerByte - gapPerByte);
    return new LogGP(
        oneWayNanos - 2 * overhead,
        overhead,
        overhead,
        gapPerByte,
        overheadPerByte,
        copyPerByte,
        reducePerByte);
  }

  /** Rejects a scenario that {@link BenchmarkCase} cannot describe. */
  public static void requireMeasurable(Scenario scenario) {
    Algorithm algorithm = scenario.algorithm();
    Call call = scenario.shape();
    boolean builtIn =
        Catalogue.of(algorithm.collective()).stream()
            .anyMatch(candidate -> candidate.name().equals(algorithm.name()));
    if (!builtIn
        || scenario.uneven()
        || scenario.inPlace() != Scenario.InPlace.NO_RANK
        || scenario.placement().hosts() > 1
        || getByteCount(scenario) % Double.BYTES != 0
        || (call.op() != null && !call.type().equals(Datatype.FLOAT64))) {
      throw new IllegalArgumentException(
          "cannot time %s: only built-in algorithms on one host, with even blocks of doubles, not in place"
              .formatted(scenario));
    }
  }

  public static double measureMicros(BenchmarkJob job, Scenario scenario) {
    return job.measureMicros(createCase(scenario), MEASUREMENT_SECONDS);
  }

  public static BenchmarkCase createCase(Scenario scenario) {
    return createCase(scenario.algorithm().spec(), getByteCount(scenario));
  }

  private static long getByteCount(Scenario scenario) {
    return scenario.shape().count() * scenario.shape().elementBytes();
  }

  private static BenchmarkCase createCase(String spec, long bytes) {
    return BenchmarkCase.of(Collective.named(spec.substring(0, spec.indexOf('='))), bytes)
        .withSpec(spec);
  }

  private static double measureNanos(BenchmarkJob job, BenchmarkCase benchmarkCase) {
    return 1e3 * job.measureMicros(benchmarkCase, MEASUREMENT_SECONDS);
  }

  private static double measureNanosPerByte(BenchmarkJob job, String spec, double latencyNanos) {
    double nanos = measureNanos(job, createCase(spec, LARGE_MESSAGE_BYTES)) - latencyNanos;
    return Math.max(0, nanos / LARGE_MESSAGE_BYTES);
  }
}
