package dev.tutti.tests.batch;

import static dev.tutti.tests.Jobs.awaitFailure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tutti.Batch;
import dev.tutti.Job;
import dev.tutti.TuttiException;
import dev.tutti.data.Datatype;
import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Invalid, mismatched and failing batches. Each error names the call that causes it. */
class BatchErrorsTest {
  private static Span createLongs(int count) {
    return Span.of(new long[count]);
  }

  static Stream<Arguments> overlaps() {
    Span shared = createLongs(8);
    return Stream.of(
        createOverlapCase(
            "the output of call 1 of the batch, allreduce(8 × INT64, SUM), overlaps the output of call 2",
            batch -> {
              batch.allReduce(shared, Op.SUM);
              batch.allReduce(shared, Op.MAX);
            }),
        createOverlapCase(
            "the input of call 1 of the batch, bcast(1 × INT64, root 0), overlaps the output of call 3",
            batch -> {
              batch.broadcast(shared.slice(7, 1), 0);
              batch.barrier();
              batch.allGather(createLongs(8), shared);
            }),
        createOverlapCase(
            "the output of call 1 of the batch, alltoallw(), overlaps the input of call 2",
            batch -> {
              batch.allToAll(new Span[] {createLongs(2)}, new Span[] {shared.slice(2, 2)});
              batch.scan(shared.selectStrided(2, 1, 3), createLongs(2), Op.SUM);
            }));
  }

  private static Arguments createOverlapCase(String message, Consumer<Batch> calls) {
    return Arguments.of(message, calls);
  }

  @ParameterizedTest
  @MethodSource("overlaps")
  void outputThatOverlapsAnotherCallIsRejected(String message, Consumer<Batch> calls) {
    Job.run(
        1,
        world ->
            assertThatThrownBy(() -> world.startBatch(calls))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith(message));
  }

  @Test
  void sharedInputsAndInterleavedOutputsAreAccepted() {
    Job.run(
        2,
        world -> {
          long[] in = {1 + world.rank(), 5};
          long[] out = new long[4];
          world
              .startBatch(batch -> {
                batch.allReduce(Span.of(in), Span.of(out).selectStrided(2, 1, 2), Op.MIN);
                batch.allReduce(
                    Span.of(in), Span.of(out).slice(1, 3).selectStrided(2, 1, 2), Op.SUM);
              })
              .join();
          assertThat(out).containsExactly(1, 3, 5, 10);
        });
  }

  @Test
  void invalidCallBreaksTheCommunicatorEvenIfTheLambdaCatchesIt() {
    Job.run(
        2,
        world -> {
          Consumer<Batch> calls =
              batch -> {
                batch.barrier();
                var _ =
                    catchThrowable(
                        () -> batch.broadcast(createLongs(1), world.rank() == 0 ? 7 : 0));
              };
          if (world.rank() == 0) {
            assertThatThrownBy(() -> world.startBatch(calls))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessage("call 2 of the batch: root is 7, but the ranks are 0 to 1");
          } else {
            assertThat(awaitFailure(world.startBatch(calls)))
                .hasMessageContaining("call 2 of the batch: root is 7");
          }
        });
  }

  @Test
  void exceptionInTheLambdaReachesTheCallerAndFailsTheOtherRanks() {
    Job.run(
        2,
        world -> {
          if (world.rank() == 0) {
            var thrown = new ArithmeticException("no gradient");
            assertThatThrownBy(() ->
                    world.planBatch(_ -> {
                      throw thrown;
                    }))
                .isSameAs(thrown);
          } else {
            assertThat(awaitFailure(world.planBatch(Batch::barrier).start()))
                .hasMessageContaining("no gradient");
          }
        });
  }

  @Test
  void batchIsInvalidOutsideItsLambda() {
    Job.run(
        1,
        world -> {
          var escaped = new AtomicReference<Batch>();
          world.startBatch(escaped::set).join();
          assertThatThrownBy(escaped.get()::barrier)
              .isInstanceOf(IllegalStateException.class)
              .hasMessageContaining("only inside the lambda");
          world.barrier().join();
        });
  }

  @Test
  void repeatedBatchRejectsAnArenaThatHasClosedSince() {
    Job.run(
        1,
        world -> {
          Consumer<Batch> calls;
          try (Arena arena = Arena.ofShared()) {
            Span data = Span.of(arena.allocate(8), Datatype.INT64);
            calls = batch -> batch.allReduce(data, Op.SUM);
            world.startBatch(calls).join();
          }
          assertThatThrownBy(() -> world.startBatch(calls))
              .hasMessageStartingWith("call 1 of the batch: in belongs to a closed arena");
        });
  }

  @Test
  void batchPastTheLimitIsRejected() {
    Job.run(
        1,
        world ->
            assertThatThrownBy(() ->
                    world.startBatch(
                        batch -> IntStream.rangeClosed(0, 100_000).forEach(_ -> batch.barrier())))
                .hasMessage("call 100001 of the batch: a batch has at most 100,000 calls"));
  }

  /** Returns the one message with which {@code calls} fail on both ranks. */
  private static String runMismatch(boolean asPlan, BiConsumer<Batch, Integer> calls) {
    Set<String> messages = ConcurrentHashMap.newKeySet();
    Job.run(
        2,
        world -> {
          Consumer<Batch> body = batch -> calls.accept(batch, world.rank());
          TuttiException error =
              awaitFailure(
                  (asPlan ? world.planBatch(body).start() : world.startBatch(body))
                      .thenCompose(_ -> world.barrier()));
          assertThat(error.getKind()).isEqualTo(TuttiException.Kind.MISMATCH);
          messages.add(error.getMessage());
        });
    assertThat(messages).hasSize(1);
    return messages.iterator().next();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void mismatchNamesTheFirstCallThatDiffers(boolean asPlan) {
    assertThat(
            runMismatch(
                asPlan,
                (batch, rank) -> {
                  for (int i = 1; i <= 300; i++) {
                    batch.allReduce(createLongs(1), rank == 1 && i >= 270 ? Op.MAX : Op.MIN);
                  }
                }))
        .contains(
            "rank 0: call 270 of its batch is allreduce(1 × INT64, MIN)",
            "rank 1: call 270 of its batch is allreduce(1 × INT64, MAX)");
  }

  @Test
  void mismatchNamesTheCallThatOneRankLacks() {
    assertThat(
            runMismatch(
                false, (batch, rank) -> IntStream.range(0, 2 + rank).forEach(_ -> batch.barrier())))
        .contains("rank 0: its batch has no call 3", "rank 1: call 3 of its batch is barrier()");
  }

  /** No rank sends, so only a diagnosis can find it. */
  @Test
  void mismatchIsFoundWhenBothRanksOnlyReceive() {
    assertThat(
            runMismatch(
                false,
                (batch, rank) -> {
                  batch.broadcast(createLongs(1), 1 - rank);
                  batch.broadcast(createLongs(2), 1 - rank);
                }))
        .contains("rank 0: call 1 of its batch is bcast(1 × INT64, root 1)");
  }

  /** The joined message has the expected size, but its parts do not. */
  @Test
  void irregularCountsThatCancelOutAreAMismatch() {
    assertThat(
            runMismatch(
                false,
                (batch, rank) -> {
                  batch.barrier();
                  batch.gather(
                      createLongs(3 * rank), createLongs(5), Layout.of(new int[] {0, 5}), 0);
                  batch.gather(
                      createLongs(5 * rank), createLongs(3), Layout.of(new int[] {0, 3}), 0);
                }))
        .contains(
            "call 2 of its batch is gatherv(", "expects 40 bytes", "sends the other rank 24 bytes");
  }

  @Test
  void typesOfAnAllToAllWithSpansPerPeerMustMatch() {
    assertThat(
            runMismatch(
                false,
                (batch, rank) -> {
                  Datatype type = rank == 0 ? Datatype.INT64 : Datatype.FLOAT64;
                  Span[] data = {createLongs(1).as(type), createLongs(1).as(type)};
                  batch.barrier();
                  batch.allToAll(data, data);
                }))
        .contains("call 2 of its batch is alltoallw()", "8 bytes of INT64", "8 bytes of FLOAT64");
  }

  @Test
  void batchDoesNotMatchASingleCall() {
    Job.run(
        2,
        world ->
            assertThat(
                    awaitFailure(
                        world.rank() == 0 ? world.startBatch(Batch::barrier) : world.barrier()))
                .hasMessageContaining("rank 0: batch of 1 call [barrier()]\n  rank 1: barrier()"));
  }

  @Test
  void failingOpIsAttributedToItsCall() {
    Op failing =
        Op.commutative(
            "failing",
            (_, _, _) -> {
              throw new ArithmeticException("overflow");
            });
    Job.run(
        2,
        world ->
            assertThat(
                    awaitFailure(
                        world.startBatch(batch -> {
                          batch.allReduce(createLongs(1), Op.SUM);
                          batch.allReduce(createLongs(2), failing);
                        })))
                .hasMessageContainingAll(
                    "in its call 2: allreduce(2 × INT64, failing)", "overflow"));
  }

  @Test
  void timeoutNamesTheCallsThatWait() {
    var timedOut = new CountDownLatch(1);
    Job.run(
        2,
        world -> {
          if (world.rank() == 1) {
            timedOut.await();
            return;
          }
          TuttiException error =
              awaitFailure(
                  world
                      .withTimeout(Duration.ofMillis(50))
                      .startBatch(batch -> {
                        batch.broadcast(createLongs(1), 0);
                        batch.barrier();
                        batch.allReduce(createLongs(1), Op.SUM);
                      }));
          timedOut.countDown();
          assertThat(error)
              .hasMessageContainingAll("batch of 3 calls", "in its calls 2-3", "rank 1");
        });
  }
}
