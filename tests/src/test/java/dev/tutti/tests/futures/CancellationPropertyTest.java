package dev.tutti.tests.futures;

import static dev.tutti.tests.futures.StageMethod.widen;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Communicator;
import dev.tutti.Futures;
import dev.tutti.Job;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random chains of stages are cancelled or timed out at random moments. */
@Timeout(100)
class CancellationPropertyTest {
  private static final List<StageMethod> METHODS =
      Stream.of(StageMethod.values())
          .filter(method -> !method.recovers() && !method.needsEither())
          .toList();

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 2})
  void pollingLoopReceivesEveryMessage(long seed) {
    int messageCount = 1000;
    Job.run(
        2,
        world -> {
          var random = new SplittableRandom(seed + world.rank());
          var done = widen(world.barrier());
          done.join();
          if (world.rank() == 1) {
            for (long i = 0; i < messageCount; i++) {
              world.send(Span.of(new long[] {i}), 0, 0).join();
              LockSupport.parkNanos(random.nextInt(600_000));
            }
            return;
          }
          try (var executors = new TestExecutors()) {
            for (long expected = 0; expected < messageCount; ) {
              long[] received = {-1};
              var chain = widen(world.receive(Span.of(received), 1, 0));
              for (int length = 1 + random.nextInt(3); length > 0; length--) {
                chain = appendPassThroughStage(chain, done, executors, random);
              }
              if (completeFromOutside(chain, random)) {
                assertThat(received[0]).as("the span of a future that was given up").isEqualTo(-1);
              } else {
                assertThat(received[0]).isEqualTo(expected++);
              }
            }
          }
        });
  }

  /** Rank 1 makes its calls only after rank 0's future has failed. */
  @ParameterizedTest
  @ValueSource(longs = {0, 1, 2})
  void noSpanIsWrittenAfterTheFutureHasFailed(long seed) {
    Job.run(
        2,
        world -> {
          var random = new SplittableRandom(seed);
          List<long[]> spans = new ArrayList<>();
          try (var executors = new TestExecutors()) {
            for (int round = 0; round < 100; round++) {
              Communicator own = world.duplicate().join();
              var done = widen(own.barrier());
              done.join();
              world.barrier().join();
              long[] data = {1};
              spans.add(data);
              if (world.rank() == 1) {
                world.barrier().join();
              }
              var chain = startSomewhereUpstream(own, data, done, executors, random);
              for (int length = random.nextInt(3); length > 0; length--) {
                chain = appendPassThroughStage(chain, done, executors, random);
              }
              var outsideRandom = random.split();
              if (world.rank() == 0) {
                assertThat(completeFromOutside(chain, outsideRandom)).isTrue();
                world.barrier().join();
              } else {
                // If rank 0's callback never ran, this call has no counterpart.
                chain.orTimeout(20_000, MICROSECONDS).handle((_, _) -> null).join();
              }
              world.barrier().join();
            }
          }
          if (world.rank() == 0) {
            assertThat(spans.stream().flatMapToLong(LongStream::of)).containsOnly(1L);
          }
        });
  }

  private static CompletableFuture<Object> startSomewhereUpstream(
      Communicator own,
      long[] data,
      CompletableFuture<Object> done,
      TestExecutors executors,
      SplittableRandom random) {
    StageMethod method = METHODS.get(random.nextInt(METHODS.size()));
    int executor = random.nextInt(TestExecutors.COUNT);
    // A callback that blocks must not run on the thread that is to cancel it.
    executor = !method.composes() && (executor == 0 || executor == 2) ? 3 : executor;
    return switch (random.nextInt(4)) {
      case 0 -> done.thenCombine(own.allReduce(Span.of(data), Op.SUM), (value, _) -> value);
      case 1 -> widen(Futures.allOf(done, own.allReduce(Span.of(data), Op.SUM)));
      case 2 ->
          widen(
              done.thenCompose(_ -> CompletableFuture.allOf(own.allReduce(Span.of(data), Op.SUM))));
      default ->
          method.attach(
              done,
              done,
              executors.get(executor),
              _ -> widen(own.allReduce(Span.of(data), Op.SUM)));
    };
  }

  private static CompletableFuture<Object> appendPassThroughStage(
      CompletableFuture<Object> chain,
      CompletableFuture<Object> done,
      TestExecutors executors,
      SplittableRandom random) {
    StageMethod method = METHODS.get(random.nextInt(METHODS.size()));
    if (method == StageMethod.HANDLE) {
      return random.nextBoolean() ? chain.copy() : widen(Futures.anyOf(chain));
    }
    long delayNs = random.nextInt(3) * 100_000L;
    return method.attach(
        chain,
        done,
        executors.get(random.nextInt(TestExecutors.COUNT)),
        value -> {
          LockSupport.parkNanos(delayNs);
          return completedFuture(value);
        });
  }

  /** Returns whether the future failed, once it has completed. */
  private static boolean completeFromOutside(
      CompletableFuture<Object> future, SplittableRandom random) {
    long delayUs = random.nextInt(500);
    if (random.nextBoolean()) {
      var _ = future.orTimeout(delayUs, MICROSECONDS);
    } else {
      LockSupport.parkNanos(MICROSECONDS.toNanos(delayUs));
      future.cancel(true);
    }
    return future.handle((_, error) -> error != null).join();
  }
}
