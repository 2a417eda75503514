package dev.tutti.tests.futures;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Codec;
import dev.tutti.Communicator;
import dev.tutti.Futures;
import dev.tutti.Job;
import dev.tutti.TuttiException;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.tests.Command;
import dev.tutti.tests.Jobs;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is derived from Tutti's futures keeps their guarantees, and the JDK's semantics. */
class DerivedFutureTest {
  private static final int LOOP_LENGTH = 10_000;

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void recursiveLoopFinishes(int rankCount) {
    Job.run(
        rankCount,
        world -> assertThat(broadcastRecursively(world, 0).join()).isEqualTo(LOOP_LENGTH));
  }

  private static CompletableFuture<Integer> broadcastRecursively(Communicator world, int step) {
    int[] next = {world.rank() == 0 ? step + 1 : -1};
    return step == LOOP_LENGTH
        ? completedFuture(step)
        : world.broadcast(Span.of(next), 0).thenCompose(_ -> broadcastRecursively(world, next[0]));
  }

  @Test
  void longChainOnADirectExecutorFinishes() {
    Job.run(
        1,
        world -> {
          var chain = world.receive(Codec.INTEGER, 0, 0);
          for (int i = 0; i < LOOP_LENGTH; i++) {
            chain = chain.thenApplyAsync(value -> value + 1, Runnable::run);
          }
          world.send(0, Codec.INTEGER, 0, 0).join();
          assertThat(chain.join()).isEqualTo(LOOP_LENGTH);
        });
  }

  @Test
  void timeoutTakesBackTheSpanOfItsOwnComposedCall() {
    var timedOut = new CountDownLatch(1);
    Job.run(
        2,
        world -> {
          List<Communicator> communicators =
              List.of(world.duplicate().join(), world.duplicate().join());
          var barrier = world.barrier();
          barrier.join();
          if (world.rank() == 1) {
            timedOut.await();
          }
          long[] first = {1};
          long[] second = {1};
          var abandoned =
              barrier.thenCompose(_ -> communicators.get(0).allReduce(Span.of(first), Op.SUM));
          var kept =
              barrier.thenCompose(_ -> communicators.get(1).allReduce(Span.of(second), Op.SUM));
          if (world.rank() == 0) {
            assertThatThrownBy(abandoned.orTimeout(20, MILLISECONDS)::join)
                .hasCauseInstanceOf(TimeoutException.class);
            timedOut.countDown();
          }
          kept.join();
          abandoned.handle((_, _) -> null).join();
          world.barrier().join();
          assertThat(second).containsExactly(2);
          if (world.rank() == 0) {
            assertThat(first).containsExactly(1);
          }
        });
  }

  @Test
  void cancellationLosesWhileACallbackHoldsTheMessage() {
    Job.run(
        1,
        world -> {
          var release = new CompletableFuture<Boolean>();
          world.send("message", Codec.STRING, 0, 0).join();
          var derived =
              world
                  .receive(Codec.STRING, 0, 0)
                  .thenApplyAsync(text -> release.join() ? text : null);
          assertThat(derived.cancel(true)).isFalse();
          release.complete(true);
          assertThat(derived.join()).isEqualTo("message");
        });
  }

  @Test
  void timeoutLosesOnceAHeaderHasBeenReceived() {
    Job.run(
        1,
        world -> {
          world.send("header", Codec.STRING, 0, 0).join();
          var message =
              world
                  .receive(Codec.STRING, 0, 0)
                  .thenCompose(
                      header -> world.receive(Codec.STRING, 0, 1).thenApply(header::concat))
                  .orTimeout(1, MILLISECONDS);
          Thread.sleep(300);
          world.send(" and body", Codec.STRING, 0, 1).join();
          assertThat(message.join()).isEqualTo("header and body");
        });
  }

  @Test
  @SuppressWarnings("FutureReturnValueIgnored") // thenCompose flattens the nested future.
  void errorHandlerUpstreamOfATimeoutStartsNoCall() {
    Job.run(
        1,
        world -> {
          long[] data = {0};
          var retried =
              world
                  .receive(Span.of(data), 0, 1)
                  .handle((_, _) -> world.receive(Span.of(data), 0, 2))
                  .thenCompose(retry -> retry);
          assertThatThrownBy(retried.orTimeout(1, MILLISECONDS)::join)
              .hasCauseInstanceOf(TimeoutException.class);
          Thread.sleep(100);
          world.send(Span.of(new long[] {42}), 0, 2).join();
          assertThat(data).containsExactly(0);
          world.receive(Span.of(data), 0, 2).join();
        });
  }

  @Test
  void waitingThreadRunsNoCallbackThatItMayNotNeed() {
    Job.run(
        2,
        world -> {
          for (int i = 0; i < 100; i++) {
            if (world.rank() == 0) {
              var slow =
                  world
                      .receive(Codec.STRING, 1, 1)
                      .thenApply(_ -> world.receive(Codec.STRING, 1, 4).join());
              var first = slow.applyToEither(world.receive(Codec.STRING, 1, 2), text -> text);
              world.send("start", Codec.STRING, 1, 0).join();
              assertThat(first.join()).isEqualTo("fast");
              world.send("go on", Codec.STRING, 1, 3).join();
              assertThat(slow.join()).isEqualTo("slow");
            } else {
              world.receive(Codec.STRING, 0, 0).join();
              world.send("begin", Codec.STRING, 0, 1).join();
              world.send("fast", Codec.STRING, 0, 2).join();
              world.receive(Codec.STRING, 0, 3).join();
              world.send("slow", Codec.STRING, 0, 4).join();
            }
          }
        });
  }

  @Test
  void cancellingAllOfWithdrawsOnlyTheUnmatchedReceives() {
    Job.run(
        1,
        world -> {
          world.send("matched", Codec.STRING, 0, 0).join();
          var matched = world.receive(Codec.STRING, 0, 0);
          var unmatched = world.receive(Codec.STRING, 0, 1);
          assertThat(Futures.allOf(matched, unmatched).cancel(true)).isTrue();
          assertThat(matched.join()).isEqualTo("matched");
          assertThat(Jobs.awaitFailure(unmatched).getKind())
              .isEqualTo(TuttiException.Kind.CANCELLED);
          world.barrier().join();
        });
  }

  @Test
  void anyOfLeavesTheOtherInputsPending() {
    Job.run(
        1,
        world -> {
          var late = world.receive(Codec.STRING, 0, 1);
          var any =
              Futures.anyOf(
                  List.of(late, world.receive(Codec.STRING, 0, 0), new CompletableFuture<>()));
          world.send("early", Codec.STRING, 0, 0).join();
          assertThat(any.join()).isEqualTo("early");
          world.send("late", Codec.STRING, 0, 1).join();
          assertThat(late.join()).isEqualTo("late");
        });
  }

  @Test
  void combinatorsWorkOutsideAJob() {
    assertThat(Futures.allOf()).isCompleted();
    assertThat(Futures.anyOf(completedFuture(1))).isCompletedWithValue(1);
  }

  @Test
  void errorsAreWrappedAsTheJdkWrapsThem() {
    var thrown = new IllegalStateException("thrown");
    Job.run(
        1,
        world -> {
          var failed =
              world
                  .barrier()
                  .thenRun(() -> {
                    throw thrown;
                  });
          assertThat(failed.handle((_, error) -> error).join())
              .isInstanceOf(CompletionException.class)
              .hasToString(new CompletionException(thrown).toString())
              .cause()
              .isSameAs(thrown);
          assertThat(failed.thenRun(() -> {}).exceptionNow()).isSameAs(thrown);
          assertThatThrownBy(failed::get).cause().isSameAs(thrown);
          assertThatThrownBy(world.barrier().thenCompose(_ -> null)::join)
              .hasCauseInstanceOf(NullPointerException.class);
          var rejected =
              world
                  .barrier()
                  .thenRunAsync(
                      () -> {},
                      _ -> {
                        throw new RejectedExecutionException();
                      });
          assertThatThrownBy(rejected::join).hasCauseInstanceOf(RejectedExecutionException.class);
        });
  }

  @Test
  void jdkAllOfOverAWrongTagGetsAStallReport() {
    try (var job = Jobs.createRunCommand(2, WrongTag.class, "--stall-report", 1).start()) {
      assertThat(Command.waitUntil(Duration.ofSeconds(60), () -> job.readError().contains("tag 7")))
          .as(job.readError())
          .isTrue();
      assertThat(job.readError()).contains("receive(", "tag 8");
    }
  }

  static final class WrongTag {
    void main() {
      Job.run(world -> {
        int peer = 1 - world.rank();
        var received = world.receive(Span.of(new int[1]), peer, 8).thenApply(status -> status);
        CompletableFuture.allOf(world.send(Span.of(new int[1]), peer, 7), received).join();
      });
    }
  }
}
