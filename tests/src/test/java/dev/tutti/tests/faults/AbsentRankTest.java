package dev.tutti.tests.faults;

import static dev.tutti.tests.Jobs.awaitFailure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.tests.Jobs;
import dev.tutti.tests.SlowCodec;
import dev.tutti.tests.reference.CollectiveRunner;
import dev.tutti.tests.reference.SpanFactory;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(25)
class AbsentRankTest {
  /** In a chain most ranks wait for a neighbour, which is not the blocking rank. */
  @Test
  void timeoutNamesTheBlockingRankOnEveryWaitingRank() {
    var failed = new CountDownLatch(4);
    Job.run(
        5,
        world -> {
          world.allReduce(1L, Op.MAX).join();
          if (world.rank() == 1) {
            failed.await();
            return;
          }
          Communicator timed = world.withTimeout(Duration.ofMillis(500)).using("allreduce=ring");
          var error = awaitFailure(timed.allReduce(Span.of(new long[10]), Op.SUM));
          failed.countDown();
          assertThat(error).hasMessageContainingAll("rank 1", "allreduce(10", "MAX");
        });
  }

  @Test
  void aRankThatReturnsEarlyIsNamedWithItsLastCall() {
    assertThatThrownBy(() ->
            Job.run(
                3,
                world -> {
                  world.allReduce(1L, Op.MAX).join();
                  if (world.rank() != 2) {
                    world.barrier().join();
                  }
                }))
        .hasMessageContainingAll("rank 2", "barrier", "MAX");
  }

  @Test
  void stallIsReportedByOneRankAndTheJobContinues() {
    var result =
        Jobs.createRunCommand(3, SlowRankProgram.class, "--stall-report", 1).run().assertSuccess();
    assertThat(result.out()).isEqualTo("3\n");
    assertThat(result.err()).contains("rank 2", "SUM", "MAX");
    assertThat(result.err().lines().filter(line -> line.contains("MAX"))).hasSizeBetween(1, 2);
  }

  @Test
  void codecThatDelaysShutdownIsReported() {
    var result =
        Jobs.createRunCommand(2, SlowDecodeProgram.class, "--stall-report", 1)
            .run()
            .assertSuccess();
    assertThat(result.err()).contains("Rank 1 has returned", "codec").doesNotContain("Rank 0");
  }

  static final class SlowDecodeProgram {
    static void main() {
      Job.run(world -> {
        // Rank 1 is the root, so its call is still pending when its body returns.
        Thread.sleep(world.rank() == 0 ? 500 : 0);
        var _ = world.gather(world.rank(), new SlowCodec(Duration.ofMillis(1200)), 1);
      });
    }
  }

  static final class SlowRankProgram {
    static void main() {
      Job.run(world -> {
        world.allReduce(1L, Op.MAX).join();
        Thread.sleep(world.rank() == 2 ? 3000 : 0);
        long sum = world.allReduce(1L, Op.SUM).join();
        if (world.rank() == 0) {
          IO.println(sum);
        }
      });
    }
  }

  @Test
  void aProcessThatExitsWithZeroWhileOthersWaitFailsTheJob() {
    assertThat(Jobs.createRunCommand(2, EarlyExitProgram.class).run().getErrorOfFailedRun())
        .contains("rank 1");
  }

  static final class EarlyExitProgram {
    static void main() {
      Job.run(world -> {
        if (world.rank() == 1) {
          System.exit(0);
        }
        world.barrier().join();
      });
    }
  }

  @ParameterizedTest
  @CsvSource({"1,false", "300000,false", "300000,true"})
  void aPeerThatArrivesAfterATimeoutNeitherReadsNorWritesTheSpan(int count, boolean allocated) {
    var reused = new CountDownLatch(1);
    var arrived = new CountDownLatch(1);
    Job.run(
        2,
        world -> {
          SpanFactory storage =
              allocated ? CollectiveRunner.createSharedFactory(world) : SpanFactory.ARRAYS;
          Span data = storage.allocate(Datatype.INT8, count);
          data.segment().fill((byte) 1);
          if (world.rank() == 0) {
            awaitFailure(world.withTimeout(Duration.ofMillis(100)).allReduce(data, Op.SUM));
            data.segment().fill((byte) 50);
            reused.countDown();
            arrived.await();
            Thread.sleep(50);
            assertThat(data.segment().toArray(ValueLayout.JAVA_BYTE)).containsOnly(50);
          } else {
            reused.await();
            try {
              assertThat(awaitFailure(world.allReduce(data, Op.SUM)))
                  .hasMessageContaining("Timed out");
            } finally {
              arrived.countDown();
            }
            assertThat(data.segment().toArray(ValueLayout.JAVA_BYTE)).doesNotContain(50, 51);
          }
        });
  }
}
