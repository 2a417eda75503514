package dev.tutti.tests.faults;

import static dev.tutti.tests.Jobs.awaitFailure;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.HashSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** Long-pending calls, and calls made in callbacks, must neither hide nor cause failures. */
@SuppressWarnings("FutureReturnValueIgnored")
class PendingCallsTest {
  private static final Span RECEIVE_BUFFER = Span.of(new int[1]);

  @Test
  void aTimeoutFiresBehindManyPostedReceives() {
    var timedOut = new CountDownLatch(1);
    Job.run(
        2,
        world -> {
          Communicator other = world.duplicate().join();
          if (world.rank() == 0) {
            for (int tag = 0; tag < 20_000; tag++) {
              world.receive(RECEIVE_BUFFER, 1, tag);
            }
            assertThat(awaitFailure(other.withTimeout(Duration.ofSeconds(1)).barrier()))
                .hasMessageContaining("Timed out");
            timedOut.countDown();
          }
          timedOut.await();
        });
  }

  @Test
  void mismatchIsDetectedWhileAReceiveIsPosted() {
    Job.run(
        2,
        world -> {
          world.receive(RECEIVE_BUFFER, Communicator.ANY, 0);
          assertThat(awaitFailure(world.broadcast(Span.of(new int[1]), 1 - world.rank())))
              .hasMessageContaining("Mismatched");
        });
  }

  @Test
  void unmatchableReceiveDoesNotFailOtherReceives() {
    Job.run(
        2,
        world -> {
          int[] value = {7 * world.rank()};
          if (world.rank() == 1) {
            world.send(Span.of(value), 0, 1).join();
          } else {
            assertThat(awaitFailure(world.receive(RECEIVE_BUFFER, 1, 2)))
                .hasMessageContaining("rank 1, which has left");
            world.receive(Span.of(value), 1, 1).join();
            assertThat(value).containsExactly(7);
          }
        });
  }

  @Test
  void postedReceiveDoesNotPreventReuseOfOtherMemory() {
    Job.run(
        2,
        world -> {
          world.receive(RECEIVE_BUFFER, Communicator.ANY, 0);
          var addresses = new HashSet<Long>();
          boolean reused = false;
          for (int round = 0; round < 500 && !reused; round++) {
            try (var arena = Arena.ofShared()) {
              reused =
                  !addresses.add(world.allocate(Datatype.INT8, 1 << 16, arena).segment().address());
            }
            Thread.sleep(5);
          }
          assertThat(reused).isTrue();
        });
  }

  @Test
  void twoCallbacksOnOneFutureNeverSwapData() {
    var attached = new CountDownLatch(1);
    Job.run(
        2,
        world -> {
          if (world.rank() == 1) {
            attached.await();
          }
          var barrier = world.barrier();
          if (world.rank() == 1) {
            barrier.join();
          }
          var ones = barrier.thenCompose(_ -> world.allReduce(1L, Op.SUM));
          var tens = barrier.thenCompose(_ -> world.allReduce(10L, Op.SUM));
          attached.countDown();
          assertThat(ones.exceptionally(_ -> 2L).join()).isEqualTo(2);
          assertThat(tens.exceptionally(_ -> 20L).join()).isEqualTo(20);
        });
  }

  @Test
  void timeoutOfAComposedFutureReleasesTheInnerCallsSpan() {
    var timedOut = new CountDownLatch(1);
    Job.run(
        2,
        world -> {
          int[] value = {1};
          var barrier = world.barrier();
          barrier.join();
          if (world.rank() == 0) {
            var sum = barrier.thenCompose(_ -> world.allReduce(Span.of(value), Op.SUM));
            assertThatThrownBy(sum.orTimeout(50, MILLISECONDS)::join)
                .hasCauseInstanceOf(TimeoutException.class);
            timedOut.countDown();
            Thread.sleep(300);
            assertThat(value).containsExactly(1);
          } else {
            timedOut.await();
            world.allReduce(Span.of(value), Op.SUM).exceptionally(_ -> null).join();
          }
        });
  }
}
