package dev.tutti.tests.futures;

import static dev.tutti.tests.Jobs.awaitFailure;
import static dev.tutti.tests.futures.StageMethod.widen;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.tutti.Codec;
import dev.tutti.Communicator;
import dev.tutti.Futures;
import dev.tutti.Job;
import dev.tutti.Plan;
import dev.tutti.TuttiException;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.tests.Command;
import dev.tutti.tests.Jobs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A call that is made in a callback matches by where it was made. */
class CallbackMatchingTest {
  @Test
  void chainedAndDirectCallsNeverSwap() {
    Job.run(2, CallbackMatchingTest::runChainedAndDirectCalls);
  }

  @Test
  void chainedAndDirectCallsNeverSwapBetweenProcesses() {
    Jobs.createRunCommand(2, ChainedAndDirect.class).run().assertSuccess();
  }

  static final class ChainedAndDirect {
    void main() {
      Job.run(CallbackMatchingTest::runChainedAndDirectCalls);
    }
  }

  private static void runChainedAndDirectCalls(Communicator world) {
    for (int i = 0; i < 2000; i++) {
      var chained = world.barrier().thenCompose(_ -> world.allReduce(1L, Op.SUM));
      var direct = world.allReduce(100L, Op.SUM);
      assertThat(List.of(chained.join(), direct.join())).containsExactly(2L, 200L);
    }
  }

  /** Rank 0 attaches both before the barrier finishes, and rank 1 after. */
  @ParameterizedTest
  @EnumSource
  void twoCallbacksOnOneFutureMatchInAttachOrder(StageMethod method) {
    var attached = new CountDownLatch[TestExecutors.COUNT];
    Arrays.setAll(attached, _ -> new CountDownLatch(1));
    Job.run(
        2,
        world -> {
          try (var executors = new TestExecutors()) {
            for (int index = 0; index < TestExecutors.COUNT; index++) {
              if (world.rank() == 1) {
                attached[index].await();
              }
              var source = widen(world.barrier().thenRun(() -> failIf(method.recovers())));
              if (world.rank() == 1) {
                source.handle((_, _) -> null).join();
              }
              long[] sums = {1, 10};
              List<CompletableFuture<Object>> stages = new ArrayList<>();
              for (int i = 0; i < sums.length; i++) {
                Span sum = Span.of(sums).slice(i, 1);
                stages.add(
                    method.attach(
                        source,
                        source,
                        executors.get(index),
                        _ -> widen(world.allReduce(sum, Op.SUM))));
              }
              attached[index].countDown();
              Futures.allOf(stages).join();
              assertThat(sums).as("executor %d", index).containsExactly(2, 20);
            }
          }
        });
  }

  private static void failIf(boolean condition) {
    if (condition) {
      throw new IllegalStateException();
    }
  }

  @Test
  void callbackThatOneRankAloneAttachesDisturbsNothing() {
    Job.run(
        2,
        world -> {
          for (int i = 0; i < 200; i++) {
            var barrier = world.barrier();
            if (world.rank() == 0) {
              var _ = barrier.thenCompose(_ -> completedFuture("logged"));
            }
            assertThat(barrier.thenCompose(_ -> world.allReduce(1L, Op.SUM)).join()).isEqualTo(2);
          }
        });
  }

  @Test
  void callInCallbackAgainstCallInBodyFailsWithTheFix() {
    assertThatExceptionOfType(TuttiException.class)
        .isThrownBy(() ->
            Job.run(
                2,
                world -> {
                  if (world.rank() == 0) {
                    world.barrier().thenCompose(_ -> world.allReduce(1L, Op.SUM)).join();
                  } else {
                    world.barrier().join();
                    world.allReduce(1L, Op.SUM).join();
                  }
                }))
        .withMessageContaining("CallbackMatchingTest.java:")
        .withMessageContaining("make the call in the body on every rank");
  }

  /** The root's broadcasts finish at once, so its second would otherwise pass for its first. */
  @Test
  void bodyCallNeverTakesTheDataOfALaterCall() {
    Job.run(
        2,
        world -> {
          int[] first = {world.rank() == 0 ? 1 : 0};
          if (world.rank() == 0) {
            world.barrier().thenCompose(_ -> world.broadcast(Span.of(first), 0)).join();
            world.broadcast(Span.of(new int[] {2}), 0).join();
          } else {
            world.barrier().join();
            TuttiException error = awaitFailure(world.broadcast(Span.of(first), 0));
            assertThat(error).hasMessageContaining("in a callback that rank 1 has not attached");
            assertThat(error.getKind()).isEqualTo(TuttiException.Kind.MISMATCH);
            assertThat(first).containsExactly(0);
          }
        });
  }

  @Test
  void recursionOfDifferentDepthsReachesTheSameCall() {
    Job.run(
        3,
        world -> {
          int next = (world.rank() + 1) % 3;
          for (int remaining = 50 * world.rank(); remaining >= 0; remaining--) {
            world.send(remaining, Codec.INTEGER, next, 0).join();
          }
          assertThat(receiveUntilLast(world).join()).isEqualTo(3);
        });
  }

  private static CompletableFuture<Long> receiveUntilLast(Communicator world) {
    return world
        .receive(Codec.INTEGER, Communicator.ANY, 0)
        .thenCompose(
            remaining -> remaining == 0 ? world.allReduce(1L, Op.SUM) : receiveUntilLast(world));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void groupsMayPassASiteDifferentNumbersOfTimes(boolean withAllOf) {
    Job.run(
        4,
        world -> {
          Communicator half = world.split(world.rank() / 2, 0).join();
          for (int step = 0; step <= world.rank() / 2; step++) {
            assertThat(exchangeAndSum(half, 5, withAllOf).join()).isEqualTo(10);
          }
          var ones = exchangeAndSum(world, 1, withAllOf);
          var hundreds = exchangeAndSum(world, 100, withAllOf);
          assertThat(List.of(ones.join(), hundreds.join())).containsExactly(4L, 400L);
        });
  }

  private static CompletableFuture<Long> exchangeAndSum(
      Communicator on, long value, boolean withAllOf) {
    var sent = on.send(0, Codec.INTEGER, (on.rank() + 1) % on.size(), 0);
    var received = on.receive(Codec.INTEGER, Communicator.ANY, 0);
    var exchanged =
        withAllOf
            ? Futures.allOf(completedFuture(0), sent, received)
            : sent.runAfterBoth(received, () -> {});
    return exchanged.thenCompose(_ -> on.allReduce(value, Op.SUM));
  }

  @Test
  void callbackClassMatchesByLocationWhereverItWasFirstUsed() {
    record SumOfOnes(Communicator on) implements Function<Void, CompletableFuture<Long>> {
      @Override
      public CompletableFuture<Long> apply(Void unused) {
        return on.allReduce(1L, Op.SUM);
      }
    }
    Job.run(
        2,
        world -> {
          var barrier = world.barrier();
          Communicator self = world.split(world.rank(), 0).join();
          if (world.rank() == 0) {
            assertThat(barrier.thenCompose(new SumOfOnes(self)).join()).isEqualTo(1);
          }
          assertThat(barrier.thenCompose(new SumOfOnes(world)).join()).isEqualTo(2);
        });
  }

  @Test
  void allOfMatchesWhenARankHasNoInputs() {
    Job.run(
        3,
        world -> {
          for (int step = 0; step < 30; step++) {
            int role = (world.rank() + step) % 3;
            List<CompletableFuture<?>> messages = new ArrayList<>();
            if (role == 0) {
              messages.add(world.send(step, Codec.INTEGER, (world.rank() + 1) % 3, 0));
            } else if (role == 1) {
              messages.add(world.receive(Codec.INTEGER, (world.rank() + 2) % 3, 0));
            }
            var chained = Futures.allOf(messages).thenCompose(_ -> world.allReduce(1L, Op.SUM));
            assertThat(world.allReduce(100L, Op.SUM).join()).isEqualTo(300);
            assertThat(chained.join()).isEqualTo(3);
          }
        });
  }

  @Test
  void threadsWithTheirOwnCommunicatorsShareACallbackSite() {
    Job.run(
        2,
        world -> {
          List<Callable<Object>> tasks = new ArrayList<>();
          for (long value = 1; value <= 4; value++) {
            Communicator own = world.duplicate().join();
            long term = value;
            tasks.add(() -> {
              for (int i = 0; i < 100; i++) {
                var sent = own.send(i, Codec.INTEGER, 1 - own.rank(), 0);
                var sum =
                    own.receive(Codec.INTEGER, 1 - own.rank(), 0)
                        .thenCompose(_ -> own.allReduce(term, Op.SUM));
                assertThat(sum.join()).isEqualTo(2 * term);
                sent.join();
              }
              return null;
            });
          }
          try (var threads = Executors.newCachedThreadPool()) {
            for (var task : threads.invokeAll(tasks)) {
              task.get();
            }
          }
        });
  }

  @Test
  void chainThatStartsFromAJdkFutureKeepsItsOrder() {
    Job.run(
        2,
        world -> {
          assertThat(sumInJdkChain(world).join()).isEqualTo(1L << 20);
          assertThat(world.barrier().thenCompose(_ -> sumInJdkChain(world)).join())
              .isEqualTo(1L << 20);
        });
  }

  private static CompletableFuture<Long> sumInJdkChain(Communicator world) {
    CompletableFuture<Long> chain = completedFuture(1L);
    for (int i = 0; i < 20; i++) {
      chain = chain.thenCompose(value -> world.allReduce(value.longValue(), Op.SUM));
    }
    return chain;
  }

  /** The JDK's allOf hides its callbacks, so they cannot be ordered; but they must not swap. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void callbackOfAJdkFutureThatRacesWithTheBodyIsAMismatch(int lateRank) {
    var attached = new CountDownLatch(1);
    Job.run(
        2,
        world -> {
          if (world.rank() == lateRank) {
            attached.await();
          }
          var barrier = world.barrier();
          if (world.rank() == lateRank) {
            Command.waitUntil(Duration.ofSeconds(60), barrier::isDone);
          }
          var chained =
              CompletableFuture.allOf(barrier).thenCompose(_ -> world.allReduce(1L, Op.SUM));
          var direct = world.allReduce(100L, Op.SUM);
          attached.countDown();
          assertThat(awaitFailure(direct)).hasMessageContaining("Futures.allOf");
          assertThat(awaitFailure(chained).getKind()).isEqualTo(TuttiException.Kind.MISMATCH);
        });
  }

  @Test
  void planRunsMatchInAndOutOfCallbacks() {
    Job.run(
        2,
        world -> {
          long[] data = {1};
          Plan plan = world.plans().allReduce(Span.of(data), Op.SUM);
          var barrier = world.barrier();
          if (world.rank() == 0) {
            barrier.thenRun(plan::run).join();
          } else {
            plan.run();
          }
          assertThat(data).containsExactly(2);
        });
  }

  /** Rank 0's barrier has started when the communicator breaks, and rank 1's has not. */
  @Test
  void recoveryCallbacksMatchAfterACommunicatorBreaks() {
    var started = new CountDownLatch(1);
    Job.run(
        2,
        world -> {
          Communicator other = world.duplicate().join();
          other.barrier().join();
          if (world.rank() == 1) {
            started.await();
            var _ = other.receive(Span.of(new int[1]), 1, 0).handle((_, _) -> null);
            other.send(Span.of(new long[1]), 1, 0).handle((_, _) -> null).join();
          }
          var recovered =
              other.allReduce(1L, Op.SUM).exceptionallyCompose(_ -> world.allReduce(5L, Op.SUM));
          started.countDown();
          assertThat(recovered.join()).isEqualTo(10);
        });
  }
}
