package dev.tutti.tests.faults;

import static dev.tutti.tests.Jobs.awaitFailure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.data.Datatype;
import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.tests.Jobs;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Memory stays bounded. The ranks are processes, and make the assertions. */
@Tag("slow")
class LongRunsTest {
  @ParameterizedTest
  @CsvSource({"variedCalls,60000", "communicators,6000", "reductionBurst,150000"})
  void memoryDoesNotGrow(String workload, int operationCount) {
    var command =
        Jobs.createRunCommand(2, LongRunProgram.class, MemoryFootprint.OPTIONS)
            .addArguments(workload, operationCount);
    assertThat(command.run().getLinesOfCleanRun()).containsExactly("bounded", "bounded");
  }

  @Tag("soak")
  @ParameterizedTest
  @CsvSource({"variedCalls,1000000", "communicators,100000", "reductionBurst,1000000"})
  void memoryDoesNotGrowInLongRuns(String workload, int operationCount) {
    memoryDoesNotGrow(workload, operationCount);
  }

  static final class LongRunProgram {
    static void main(String[] args) {
      int operationCount = Integer.parseInt(args[1]);
      Job.run(world -> {
        // The first pass fills the caches, which are bounded, and touches the logs.
        runWorkload(world, args[0], 0, Math.min(operationCount / 2, 30_000));
        for (int i = 0; args[0].equals("variedCalls") && i < operationCount / 200; i++) {
          failNewCommunicator(world); // Fills the bounded record of failed communicators.
        }
        MemoryFootprint before = MemoryFootprint.measure();
        runWorkload(world, args[0], 1, operationCount);
        MemoryFootprint.measure().assertNoGrowthSince(before);
        IO.println("bounded");
      });
    }

    private static void runWorkload(
        Communicator world, String workload, int seed, int operationCount) throws Exception {
      switch (workload) {
        case "variedCalls" -> runVariedCalls(world, new Random(seed), operationCount);
        case "communicators" -> createAndCloseCommunicators(world, operationCount);
        default -> runReductionBurst(world, operationCount);
      }
      world.barrier().join();
    }

    private static void runVariedCalls(Communicator world, Random random, int operationCount) {
      Span in = Span.of(new byte[1 << 16]);
      Span out = Span.of(new byte[1 << 16]);
      for (int i = 0; i < operationCount; i++) {
        int count = random.nextInt(1 << random.nextInt(16));
        if (i % 200 == 0) {
          failNewCommunicator(world);
        } else if (i % 200 == 1) {
          try (Arena arena = Arena.ofShared()) {
            world.allReduce(world.allocate(Datatype.INT8, 8L * count, arena), Op.SUM).join();
          }
        } else if (i % 200 == 2) {
          world.plans().scan(in.slice(0, count), out.slice(0, count), Op.MAX).run();
        } else if (i % 3 == 0) {
          var _ = world.broadcast(Span.of(new byte[count % 500]), i % 2);
        } else if (i % 3 == 1) {
          world.allReduce(in.slice(0, count), out.slice(0, count), Op.SUM).join();
        } else {
          Layout blocks = Layout.of(new int[] {count, random.nextInt(100)});
          world.allGather(in.slice(0, blocks.count(world.rank())), out, blocks).join();
        }
      }
    }

    private static void failNewCommunicator(Communicator world) {
      try (Communicator duplicate = world.duplicate().join()) {
        if (world.rank() == 0) {
          assertThatIllegalArgumentException()
              .isThrownBy(() -> duplicate.broadcast(Span.of(new byte[1]), 7));
        } else {
          awaitFailure(duplicate.barrier());
        }
      }
    }

    /** Ranks close communicators in different orders, and drop some without closing them. */
    private static void createAndCloseCommunicators(Communicator world, int communicatorCount) {
      var random = new Random(world.rank());
      var open = new ArrayList<Communicator>();
      for (long i = 0; i < communicatorCount; i++) {
        Communicator communicator =
            world.split(0, i % 2 == 0 ? world.rank() : -world.rank()).join();
        long[] data = {communicator.rank() == 0 ? i : -1};
        communicator.broadcast(Span.of(data), 0).join();
        assertThat(data[0]).isEqualTo(i);
        open.add(communicator);
        if (open.size() == 6) {
          Collections.shuffle(open, random);
          open.subList(0, 3).forEach(Communicator::close);
          open.clear();
        }
      }
    }

    /** The root starts late, after the senders have blocked and a second communicator was used. */
    private static void runReductionBurst(Communicator world, int reductionCount) throws Exception {
      Communicator other = world.duplicate().join();
      var concurrentCalls =
          CompletableFuture.runAsync(
              () -> {
                for (long i = 0; i < 100; i++) {
                  assertThat(other.allReduce(i, Op.SUM).join()).isEqualTo(2 * i);
                }
              },
              CompletableFuture.delayedExecutor(400, TimeUnit.MILLISECONDS));
      if (world.rank() == 0) {
        MemoryFootprint before = MemoryFootprint.measure();
        concurrentCalls.join();
        long growthKib = MemoryFootprint.measure().residentKib() - before.residentKib();
        assertThat(growthKib).isLessThan(48 << 10);
      }
      var in = new long[128];
      var out = new long[128];
      for (long i = 0; i < reductionCount; i++) {
        Arrays.fill(in, i);
        world.reduce(Span.of(in), Span.of(out), Op.SUM, 0).join();
        if (world.rank() == 0 && out[127] != 2 * i) {
          throw new AssertionError("reduction " + i + " gave " + out[127]);
        }
      }
      concurrentCalls.join();
    }
  }
}
