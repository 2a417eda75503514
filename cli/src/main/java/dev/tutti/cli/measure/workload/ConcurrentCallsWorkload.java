package dev.tutti.cli.measure.workload;

import dev.tutti.Communicator;
import dev.tutti.cli.measure.workload.BenchmarkBuffer.BenchmarkBufferFactory;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

/** Starts many calls, each on its own buffers, and only then joins them. */
public final class ConcurrentCallsWorkload implements Workload {
  public static final int CALL_COUNT = 64;

  private final Communicator communicator;
  private final CollectiveOperands[] operands = new CollectiveOperands[CALL_COUNT];
  private final CompletableFuture<?>[] futures = new CompletableFuture<?>[CALL_COUNT];

  public ConcurrentCallsWorkload(
      BenchmarkCase benchmarkCase,
      Communicator communicator,
      BenchmarkBufferFactory bufferFactory) {
    this.communicator = communicator;
    Arrays.setAll(
        operands,
        _ ->
            CollectiveOperands.createForEachRoot(
                benchmarkCase, communicator.rank(), communicator.size(), bufferFactory)[0]);
  }

  @Override
  public void runIteration(long iteration) {
    for (int i = 0; i < CALL_COUNT; i++) {
      operands[i].writeInput(iteration + i);
      futures[i] = operands[i].issueCall(communicator);
    }
    for (int i = 0; i < CALL_COUNT; i++) {
      futures[i].join();
      operands[i].checkOutput(iteration + i);
    }
  }
}
