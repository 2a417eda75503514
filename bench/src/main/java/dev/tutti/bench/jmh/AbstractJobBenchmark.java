package dev.tutti.bench.jmh;

import dev.tutti.Job;
import dev.tutti.Rendezvous;
import dev.tutti.cli.launcher.Launcher;
import dev.tutti.cli.measure.workload.Workload;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;

/**
 * Samples the latency of one iteration of a workload on rank 0, which is JMH's fork. The other
 * ranks are processes of their own, so {@code -prof gc} reports the allocation of one rank.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.SampleTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 6, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(1)
@SuppressWarnings("NullAway.Init")
public abstract class AbstractJobBenchmark {
  @Param("2")
  int ranks;

  private final WorkloadFamily family;
  private final PeerProcesses peers = new PeerProcesses();
  private Job job;
  private Workload workload;
  private long iteration;

  AbstractJobBenchmark(WorkloadFamily family) {
    this.family = family;
  }

  /** Returns the request that selects the workload within its family. */
  abstract String formatRequest();

  @Setup
  public void setUp(BenchmarkParams parameters) throws IOException {
    if (parameters.getThreads() != 1) {
      throw new IllegalArgumentException(
          "One thread makes a rank's calls, but -t is " + parameters.getThreads());
    }
    startJob();
  }

  void startJob() throws IOException {
    Launcher.requireRankCount(ranks);
    String request = formatRequest();
    try {
      peers.start(ranks, family, request);
      job = Job.open(Rendezvous.of(0, ranks, peers::exchangeRecords));
      workload = family.createWorkload(job.world(), request);
    } catch (IOException | RuntimeException e) {
      peers.destroy();
      throw e;
    }
  }

  @Benchmark
  public void runIteration() {
    workload.runIteration(iteration++);
  }

  @TearDown
  public void stopJob() throws InterruptedException {
    // Roots rotate, so a peer waits for rank 0 within one iteration for each rank.
    long iterationCount = iteration + ranks + 1;
    peers.setIterationCount(iterationCount);
    while (iteration < iterationCount) {
      runIteration();
    }
    job.close();
    peers.awaitExit();
  }
}
