package dev.tutti.bench;

import dev.tutti.Job;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/**
 * Reduces 64 KiB over and over until a rank is killed. After each attempt's first collective, it
 * prints the attempt, its rank, its process id and the time. The job fails once rank 0's standard
 * input ends, so it does not outlive a benchmark that is cancelled before the kill.
 */
final class RecoveryBenchmarkRank {
  private static final int ELEMENT_COUNT = 8 << 10;

  private RecoveryBenchmarkRank() {}

  static void main() {
    Span gradient = Span.of(new double[ELEMENT_COUNT]);
    var inputEnded = CompletableFuture.supplyAsync(IO::readln);
    Job.runElastic((world, attempt) -> {
      world.allReduce(gradient, Op.SUM).join();
      long nowNs = System.nanoTime();
      IO.println(
          attempt.getIndex()
              + " "
              + world.rank()
              + " "
              + ProcessHandle.current().pid()
              + " "
              + nowNs);
      do {
        if (attempt.getIndex() == 0 && world.rank() == 0 && inputEnded.isDone()) {
          throw new IOException("Standard input has ended, so the benchmark was cancelled");
        }
        world.allReduce(gradient, Op.SUM).join();
      } while (attempt.getIndex() == 0);
    });
  }
}
