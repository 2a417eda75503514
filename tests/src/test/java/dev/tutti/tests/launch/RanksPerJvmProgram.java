package dev.tutti.tests.launch;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.TuttiException;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/** The scenarios of {@link RanksPerJvmTest}. */
final class RanksPerJvmProgram {
  private final AtomicInteger localRankCount = new AtomicInteger();

  void main(String[] args) {
    switch (args[0]) {
      case "sum" -> {
        Job.run(this::printSum);
        IO.println("main ran " + localRankCount + " in " + System.getProperty("firstRank"));
      }
      case "heap" -> IO.println(Runtime.getRuntime().maxMemory());
      case "open" -> Job.open().close();
      case "elastic" -> Job.runElastic((_, _) -> {});
      case "save" -> saveAfterFailedJob();
      default -> Job.run(world -> runFaultyRank(world, args[0]));
    }
  }

  /** Prints each line in two parts, with the other ranks' first parts between them. */
  private void printSum(Communicator world) {
    localRankCount.incrementAndGet();
    var values = new double[100_000];
    Arrays.fill(values, world.rank());
    IO.print("rank " + world.rank() + " of " + world.size());
    world.allReduce(Span.of(values), Op.SUM).join();
    IO.print(" has " + Arrays.toString(Arrays.stream(values).distinct().toArray()));
    // The last line of rank 0 has no terminator.
    IO.print(world.rank() == 0 ? "" : "\n");
  }

  private static void saveAfterFailedJob() {
    try {
      Job.run(world -> {
        world.barrier().join();
        IO.println("started");
        while (true) {
          world.barrier().join();
          Thread.sleep(5);
        }
      });
    } catch (TuttiException e) {
      IO.println("saved after " + e.getKind());
    }
  }

  private static void runFaultyRank(Communicator world, String fault) throws InterruptedException {
    world.barrier().join();
    if (world.rank() == 1) {
      switch (fault) {
        case "throw", "spin" -> throw new IllegalStateException("injected");
        case "exit" -> System.exit(3);
        case "halt" -> Runtime.getRuntime().halt(3);
        case "deadlock" -> world.receive(Span.of(new int[1]), 0, 0).join();
        default -> Thread.sleep(Long.MAX_VALUE);
      }
    }
    while (fault.equals("spin")) {
      Thread.yield();
    }
    world.barrier().join();
  }
}
