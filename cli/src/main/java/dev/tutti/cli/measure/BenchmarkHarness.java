package dev.tutti.cli.measure;

import dev.tutti.Communicator;
import dev.tutti.cli.measure.workload.Workload;
import dev.tutti.data.Op;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongUnaryOperator;

/**
 * Measures workloads by the method of {@code bench/peers/harness.h}, and also waits for the JIT
 * compiler. Every method is collective, and returns the same result, in microseconds, on all ranks.
 */
public final class BenchmarkHarness {
  /**
   * The duration of a discarded measurement that precedes the first of each kind of call. In a
   * shorter warm-up, interpreted code can make too few calls to start a compilation.
   */
  static final double FIRST_MEASUREMENT_SECONDS = 0.5;

  private static final long GARBAGE_BYTES = 2L << 30;
  private static final int GARBAGE_ARRAY_BYTES = 512;
  private static final int BATCH_COUNT = 9;
  private static final int MAX_ATTEMPTS = 5;
  private static final int SINGLE_CALL_COUNT = 21;
  private static final int PERCENTILE_CALL_COUNT = 20_000;
  private static final long IDLE_INTERVAL_NS = 10_000_000;
  private static final long SPIN_NS = 300_000;
  private static final double MAX_WARM_UP_SECONDS = 8;

  /** One compilation leads to the next, so a compiler that was busy must be idle for this long. */
  private static final double MIN_JIT_IDLE_SECONDS = 0.1;

  private final int rankCount;
  private final DoubleUnaryOperator allReduceMax;
  private final JitMonitor jitMonitor = new JitMonitor();

  /** Volatile, so that the JIT compiler cannot eliminate the allocations. */
  private static volatile byte[] garbage = {};

  /** {@code allReduceMax} returns the maximum of all ranks' arguments, and so acts as a barrier. */
  public BenchmarkHarness(int rankCount, DoubleUnaryOperator allReduceMax) {
    this.rankCount = rankCount;
    this.allReduceMax = allReduceMax;
  }

  public static BenchmarkHarness create(Communicator world) {
    return new BenchmarkHarness(world.size(), value -> world.allReduce(value, Op.MAX).join());
  }

  /**
   * Returns the median of {@value #BATCH_COUNT} batches that take about {@code seconds} in total.
   */
  public double measureSteadyState(Workload workload, double seconds) {
    long callCount = warmUp(workload, seconds);
    var samples = new double[BATCH_COUNT];
    for (int attempt = 1; ; attempt++) {
      for (int batch = 0; batch < BATCH_COUNT; batch++) {
        samples[batch] = measureBatch(workload, callCount);
      }
      if (!wasAnyJitBusy() || attempt == MAX_ATTEMPTS) {
        return computeQuantile(samples, 0.5);
      }
      callCount =
          runUntilJitIsIdle(
              workload, seconds, MIN_JIT_IDLE_SECONDS, MAX_WARM_UP_SECONDS / MAX_ATTEMPTS);
    }
  }

  /** Returns the mean time of an iteration on the slowest rank. */
  double measureBatch(Workload workload, long callCount) {
    awaitBarrier();
    long startNs = System.nanoTime();
    for (long iteration = 0; iteration < callCount; iteration++) {
      workload.runIteration(iteration);
    }
    return allReduceMax.applyAsDouble((System.nanoTime() - startNs) / 1e3 / callCount);
  }

  double measurePercentile99(Workload workload, double seconds) {
    warmUp(workload, seconds);
    var samples = new double[PERCENTILE_CALL_COUNT];
    // Only the last pass is kept: the earlier ones get this loop compiled.
    for (int pass = 0; pass < 4; pass++) {
      awaitBarrier();
      for (int iteration = 0; iteration < PERCENTILE_CALL_COUNT; iteration++) {
        samples[iteration] = measureCallNanos(workload, iteration) / 1e3;
      }
    }
    return allReduceMax.applyAsDouble(computeQuantile(samples, 0.99));
  }

  /** Ranks sleep for most of the idle interval and then spin, so that they call simultaneously. */
  double measureAfterIdle(Workload workload, double seconds) {
    warmUp(workload, seconds);
    return measureSingleCalls(iteration -> {
      long callNs = System.nanoTime() + IDLE_INTERVAL_NS;
      for (long remainingNs = IDLE_INTERVAL_NS;
          remainingNs > 0;
          remainingNs = callNs - System.nanoTime()) {
        if (remainingNs > SPIN_NS) {
          LockSupport.parkNanos(remainingNs - SPIN_NS);
        }
      }
      return measureCallNanos(workload, iteration);
    });
  }

  /** Returns the median of the slowest rank's times. {@code trial} returns its own nanoseconds. */
  double measureSingleCalls(LongUnaryOperator trial) {
    var samples = new double[SINGLE_CALL_COUNT];
    repeatWhileJitIsBusy(() -> {
      for (int iteration = 0; iteration < SINGLE_CALL_COUNT; iteration++) {
        awaitBarrier();
        samples[iteration] = allReduceMax.applyAsDouble(trial.applyAsLong(iteration) / 1e3);
      }
    });
    return computeQuantile(samples, 0.5);
  }

  /** Repeats a measurement that overlapped a compilation, which takes a core from a rank. */
  private void repeatWhileJitIsBusy(Runnable measurement) {
    int attemptCount = 0;
    do {
      measurement.run();
    } while (wasAnyJitBusy() && ++attemptCount < MAX_ATTEMPTS);
  }

  /** Runs until every rank's JIT compiler is idle. Returns the number of calls for one batch. */
  private long warmUp(Workload workload, double seconds) {
    touchHeap();
    return runUntilJitIsIdle(workload, seconds, seconds / 2, MAX_WARM_UP_SECONDS);
  }

  /** Checks the compiler first after {@code firstIntervalSeconds}. */
  private long runUntilJitIsIdle(
      Workload workload, double seconds, double firstIntervalSeconds, double maxSeconds) {
    double intervalSeconds = firstIntervalSeconds;
    long callCount = rankCount;
    double elapsedSeconds = 0;
    do {
      for (double endSeconds = elapsedSeconds + intervalSeconds; elapsedSeconds < endSeconds; ) {
        double batchSeconds = measureBatch(workload, callCount) * callCount / 1e6;
        elapsedSeconds += batchSeconds;
        if (batchSeconds < seconds / BATCH_COUNT / 2) {
          callCount *= 2;
        }
      }
      intervalSeconds = Math.max(intervalSeconds, MIN_JIT_IDLE_SECONDS);
    } while (wasAnyJitBusy() && elapsedSeconds < maxSeconds);
    return callCount;
  }

  private boolean wasAnyJitBusy() {
    return allReduceMax.applyAsDouble(jitMonitor.wasBusy() ? 1 : 0) > 0;
  }

  /** Pre-touches the heap, whose page faults a long job incurs only once. */
  private static void touchHeap() {
    if (garbage.length == 0) {
      for (long bytes = 0; bytes < GARBAGE_BYTES; bytes += GARBAGE_ARRAY_BYTES) {
        garbage = new byte[GARBAGE_ARRAY_BYTES];
      }
    }
  }

  private void awaitBarrier() {
    var _ = allReduceMax.applyAsDouble(0);
  }

  private static long measureCallNanos(Workload workload, long iteration) {
    long startNs = System.nanoTime();
    workload.runIteration(iteration);
    return System.nanoTime() - startNs;
  }

  private static double computeQuantile(double[] samples, double fraction) {
    Arrays.sort(samples);
    return samples[(int) (samples.length * fraction)];
  }
}
