package dev.tutti.bench.jmh;

import dev.tutti.algorithms.Catalogue;
import dev.tutti.compile.CompilationResult;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Placement;
import dev.tutti.dsl.access.DslAccess;
import dev.tutti.verify.Scenario;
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
import org.openjdk.jmh.annotations.Warmup;

/** The cost of a cache miss: building and compiling rank 0's schedule, for 1 MiB. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Fork(1)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class CompileBenchmark {
  /** An algorithm spec and a rank count, separated by a slash. */
  @Param({
    "allreduce=one_round/2",
    "allreduce=halving_doubling/1048576",
    "allreduce=ring/64",
    "allreduce=ring/4096",
    "alltoallv=scattered/4096"
  })
  public String job = "";

  private Algorithm algorithm;
  private Call call;
  private Placement placement;

  @Setup
  public void setUp() {
    String[] parts = job.split("/", 2);
    algorithm = Catalogue.parse(parts[0]);
    Scenario scenario = Scenario.of(algorithm, Integer.parseInt(parts[1]), 1 << 20);
    call = scenario.call(0);
    placement = scenario.placement();
  }

  @Benchmark
  public CompilationResult compile() {
    return DslAccess.compile(algorithm, call, 0, placement);
  }
}
