package dev.tutti.tests.faults;

import static dev.tutti.tests.Jobs.awaitFailure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.Communicator;
import dev.tutti.Grid;
import dev.tutti.Halo;
import dev.tutti.Job;
import dev.tutti.TuttiException;
import dev.tutti.data.Datatype;
import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.tests.Jobs;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Calls that do not match give an error that names them, well before the stall interval. */
@Timeout(25)
class MismatchTest {
  interface MismatchCall extends BiFunction<Communicator, Span, CompletableFuture<?>> {}

  /** The last rank makes {@code deviatingCall}. The error must contain {@code expectedWords}. */
  record MismatchCase(String expectedWords, MismatchCall commonCall, MismatchCall deviatingCall) {
    @Override
    public String toString() {
      return expectedWords;
    }
  }

  private static final int MAX_ELEMENT_COUNT = 200_000;

  static List<MismatchCase> mismatches() {
    MismatchCall sum = createSumCall(1000);
    return List.of(
        new MismatchCase("allreduce barrier", sum, (communicator, _) -> communicator.barrier()),
        new MismatchCase(
            "allreduce bcast",
            sum,
            (communicator, data) -> communicator.broadcast(data.slice(0, 1000), 0)),
        new MismatchCase("1000 998", sum, createSumCall(998)),
        new MismatchCase("(1 (0", createSumCall(1), createSumCall(0)),
        new MismatchCase("1000 200000", sum, createSumCall(MAX_ELEMENT_COUNT)),
        new MismatchCase(
            "199999 200000",
            createSumCall(MAX_ELEMENT_COUNT - 1),
            createSumCall(MAX_ELEMENT_COUNT)),
        new MismatchCase(
            "INT64 FLOAT64",
            sum,
            (communicator, data) ->
                communicator.allReduce(data.slice(0, 1000).as(Datatype.FLOAT64), Op.SUM)),
        new MismatchCase(
            "SUM MAX",
            sum,
            (communicator, data) -> communicator.allReduce(data.slice(0, 1000), Op.MAX)),
        new MismatchCase(
            "ring",
            sum,
            (communicator, data) -> sum.apply(communicator.using("allreduce=ring"), data)),
        // In the first case both roots send. In the second, no rank acts as the root.
        new MismatchCase(
            "bcast root",
            (communicator, data) -> communicator.broadcast(data.slice(0, 1), 0),
            (communicator, data) -> communicator.broadcast(data.slice(0, 1), communicator.rank())),
        new MismatchCase(
            "bcast root",
            (communicator, data) ->
                communicator.broadcast(data.slice(0, 1), communicator.size() - 1),
            (communicator, data) -> communicator.broadcast(data.slice(0, 1), 0)));
  }

  private static MismatchCall createSumCall(int count) {
    return (communicator, data) -> communicator.allReduce(data.slice(0, count), Op.SUM);
  }

  @ParameterizedTest
  @MethodSource("mismatches")
  void namesBothRanksAndBothCalls(MismatchCase mismatch) {
    for (int rankCount : new int[] {2, 4}) {
      var errors = new CopyOnWriteArrayList<String>();
      var memory = new long[rankCount][MAX_ELEMENT_COUNT];
      try {
        Job.run(
            rankCount,
            world -> {
              long[] data = memory[world.rank()];
              boolean deviates = world.rank() == rankCount - 1;
              Arrays.fill(data, deviates ? 1L << 40 : 1);
              try {
                (deviates ? mismatch.deviatingCall : mismatch.commonCall)
                    .apply(world, Span.of(data))
                    .join();
              } catch (CompletionException e) {
                errors.add(e.getCause().getMessage());
              }
            });
      } catch (TuttiException shutdownError) {
        errors.add(shutdownError.getMessage());
      }
      assertThat(errors).isNotEmpty();
      for (String error : errors) {
        assertThat(error)
            .contains("Mismatch", "rank " + (rankCount - 1))
            .containsPattern("rank [0-" + (rankCount - 2) + "]")
            .contains(mismatch.expectedWords.split(" "));
      }
      if (rankCount == 2) {
        assertThat(Arrays.stream(memory[0]).distinct()).as("nothing consumed").containsOnly(1L);
        assertThat(Arrays.stream(memory[1]).distinct()).containsOnly(1L << 40);
      }
    }
  }

  @Test
  void blocksOfDifferentSizesAreAMismatch() {
    Job.run(
        2,
        world -> {
          long[] out = {-1, -1, -1, -1, -1};
          Layout sent = Layout.of(new int[] {2, 2});
          Layout expected = Layout.of(new int[] {2 + world.rank(), 2});
          var exchange = world.allToAll(Span.of(new long[4]), sent, Span.of(out), expected);
          var both = exchange.thenCompose(_ -> world.barrier());
          assertThat(awaitFailure(both)).hasMessageContainingAll("rank 0", "rank 1", "alltoallv");
          if (world.rank() == 1) {
            assertThat(out).startsWith(-1, -1, -1);
          }
        });
  }

  @Test
  void fieldsOfDifferentShapesAreAMismatch() {
    Job.run(
        2,
        world -> {
          Grid grid = Grid.of(8).periodic(true);
          Span field = Span.of(new double[grid.block(world.rank(), 2).size()]);
          Halo halo = world.halo(grid).join();
          var synchronizing =
              halo.synchronize(world.rank() == 0 ? field : field.as(Datatype.FLOAT32.times(2)));
          assertThat(Jobs.awaitFailure(synchronizing))
              .hasMessageContainingAll("Mismatched", "FLOAT64", "FLOAT32");
        });
  }

  @Test
  void mismatchFailsOnlyItsCommunicator() {
    Job.run(
        3,
        world -> {
          Communicator duplicate = world.duplicate().join();
          awaitFailure(duplicate.allReduce(1L, world.rank() == 0 ? Op.MAX : Op.SUM));
          assertThat(awaitFailure(duplicate.barrier())).hasMessageContaining("Mismatch");
          assertThat(world.allReduce(1L, Op.SUM).join()).isEqualTo(3);
        });
  }

  @Test
  void callAfterARejectedCallDoesNotMatchAnEarlierCall() {
    Job.run(
        3,
        world -> {
          if (world.rank() == 1) {
            assertThatIllegalArgumentException()
                .isThrownBy(
                    () -> world.allReduce(Span.of(new long[1]), Span.of(new long[2]), Op.SUM));
          } else {
            assertThat(awaitFailure(world.allReduce(Span.of(new long[1]), Op.SUM)))
                .hasMessageContainingAll("Rank 1", "refused");
          }
          awaitFailure(world.allReduce(Span.of(new long[1]), Op.SUM));
        });
  }

  /**
   * Each rank is a broadcast's root, so its own finishes at once and the other's later. Their
   * callbacks, which make calls that look alike, thus run in opposite orders on the two ranks.
   */
  @Test
  void chainsThatFinishInDifferentOrdersNeverSwapData() {
    var ownChainHasCalled = new CountDownLatch(2);
    Job.run(
        2,
        world -> {
          var heads =
              List.of(
                  world.plans().broadcast(Span.of(new long[1]), 0),
                  world.plans().broadcast(Span.of(new long[1]), 1));
          var tails = new CompletableFuture<?>[2];
          for (int chain : new int[] {world.rank(), 1 - world.rank()}) {
            tails[chain] =
                heads
                    .get(chain)
                    .start()
                    .thenCompose(_ -> {
                      var sum = world.allReduce(chain == 0 ? 1L : 100L, Op.SUM);
                      ownChainHasCalled.countDown();
                      return sum;
                    });
            ownChainHasCalled.await();
          }
          for (int chain = 0; chain < 2; chain++) {
            try {
              assertThat(tails[chain].join()).isEqualTo(chain == 0 ? 2L : 200L);
            } catch (CompletionException e) {
              assertThat(e.getCause())
                  .isInstanceOf(TuttiException.class)
                  .hasMessageContaining("callback");
            }
          }
        });
  }

  /** A callback runs at once on a rank whose future is done, and later on one whose is not. */
  @Test
  void chainResultDoesNotDependOnTheCallbackThread() {
    Job.run(
        3,
        world -> {
          for (long round = 0; round < 30; round++) {
            var first = world.allReduce(round, Op.SUM);
            if (round % 3 == world.rank()) {
              first.join();
            }
            assertThat(first.thenCompose(sum -> world.allReduce(sum, Op.SUM)).join())
                .isEqualTo(9 * round);
          }
        });
  }
}
