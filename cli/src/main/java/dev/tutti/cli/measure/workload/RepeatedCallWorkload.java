package dev.tutti.cli.measure.workload;

import dev.tutti.Communicator;
import dev.tutti.Plan;
import dev.tutti.cli.measure.workload.BenchmarkBuffer.BenchmarkBufferFactory;
import dev.tutti.cli.measure.workload.BenchmarkCase.CallMode;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;

/** Repeats one call. The root rotates, so that no rank can run ahead in rooted collectives. */
public final class RepeatedCallWorkload implements Workload, AutoCloseable {
  private final Communicator communicator;
  private final CollectiveOperands[] operandsByRoot;
  private final Plan[] plans;
  private int root;

  public RepeatedCallWorkload(
      BenchmarkCase benchmarkCase,
      Communicator communicator,
      BenchmarkBufferFactory bufferFactory) {
    this.communicator = communicator;
    operandsByRoot =
        CollectiveOperands.createForEachRoot(
            benchmarkCase, communicator.rank(), communicator.size(), bufferFactory);
    plans = new Plan[benchmarkCase.mode() == CallMode.PLANS ? operandsByRoot.length : 0];
    Arrays.setAll(plans, i -> operandsByRoot[i].issueCall(communicator.plans()));
  }

  @Override
  public void runIteration(long iteration) {
    CollectiveOperands operands = operandsByRoot[root];
    operands.writeInput(iteration);
    if (plans.length == 0) {
      operands.issueCall(communicator).join();
    } else {
      plans[root].run();
    }
    operands.checkOutput(iteration);
    root = root + 1 == operandsByRoot.length ? 0 : root + 1;
  }

  /** Starts a call, sleeps, and returns the nanoseconds that {@code join} then takes. */
  public long measureJoinAfterSleep(Duration sleep, long iteration) {
    CollectiveOperands operands = operandsByRoot[0];
    operands.writeInput(iteration);
    var future = plans.length == 0 ? operands.issueCall(communicator) : plans[0].start();
    long wakeNs = System.nanoTime() + sleep.toNanos();
    long nowNs;
    while ((nowNs = System.nanoTime()) < wakeNs) {
      LockSupport.parkNanos(wakeNs - nowNs);
    }
    future.join();
    long waitedNs = System.nanoTime() - nowNs;
    operands.checkOutput(iteration);
    return waitedNs;
  }

  @Override
  public void close() {
    for (Plan plan : plans) {
      plan.close();
    }
  }
}
