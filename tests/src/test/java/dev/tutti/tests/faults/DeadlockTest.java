package dev.tutti.tests.faults;

import static dev.tutti.tests.Jobs.awaitFailure;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.TuttiException;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import dev.tutti.launch.Setting;
import dev.tutti.launch.Settings;
import dev.tutti.tests.Jobs;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(25)
class DeadlockTest {
  private static final Settings SHORT_STALL_INTERVAL =
      Settings.DEFAULTS.with(Setting.STALL_REPORT, "1");

  @Test
  void waitCycleFailsAndNamesItsRanks() {
    Job.run(
        3,
        SHORT_STALL_INTERVAL,
        world -> {
          Communicator other = world.duplicate().join();
          var crossed = world.rank() == 1 ? List.of(other, world) : List.of(world, other);
          String message = null;
          for (Communicator communicator : crossed) {
            var barrier = communicator.barrier();
            if (message == null && barrier.handle((_, failure) -> failure != null).join()) {
              message = awaitFailure(barrier).getMessage();
            }
            barrier.exceptionally(_ -> null).join();
          }
          assertThat(message)
              .contains(
                  "Deadlock on communicator world", "barrier()", "wait for each other", "rank 1");
        });
  }

  @Test
  void twoReceivesJoinedBeforeTheSendsAreADeadlock() {
    TuttiException error = runFailingJob(2, DeadlockTest::joinTwoReceives);
    assertThat(error.getKind()).isEqualTo(TuttiException.Kind.DEADLOCK);
    assertThat(error.getRanks()).containsExactly(0, 1);
  }

  @Test
  void processRanksProveADeadlockBeforeTheStallTime() {
    assertThat(Jobs.createRunCommand(2, TwoReceivesProgram.class).run().getErrorOfFailedRun())
        .contains("Deadlock on", "rank 0 waits on", "rank 1 waits on")
        .doesNotContain("No progress");
  }

  static final class TwoReceivesProgram {
    static void main() {
      Job.run(DeadlockTest::joinTwoReceives);
    }
  }

  private static void joinTwoReceives(Communicator world) {
    int peer = 1 - world.rank();
    var first = world.receive(Span.of(new int[1]), peer, 1);
    var second = world.receive(Span.of(new int[1]), peer, 2);
    first.join();
    second.join();
  }

  @Test
  void aCycleOfLargeSendsListsEachRanksOwnCall() {
    TuttiException error =
        runFailingJob(
            3,
            world ->
                world
                    .send(Span.of(new long[1 << 20]), (world.rank() + 1) % 3, 10 + world.rank())
                    .join());
    for (int rank = 0; rank < 3; rank++) {
      assertThat(error.getMessage())
          .containsPattern("rank %d waits on .*send.*tag %d".formatted(rank, 10 + rank));
    }
    assertThat(error.getRanks()).containsExactly(0, 1, 2);
  }

  @Test
  void aWrongTagNamesTheUnmatchedMessage() {
    TuttiException error =
        runFailingJob(
            2,
            world -> {
              if (world.rank() == 0) {
                world.send(Span.of(new int[1]), 1, 7).join();
              }
              world.receive(Span.of(new int[1]), 1 - world.rank(), 8).join();
            });
    assertThat(error)
        .hasMessageContainingAll(
            "Deadlock on", "rank 1 has an unmatched message from rank 0 with tag 7");
  }

  @Test
  void severalWaitingThreadsOnEachRankAreADeadlock() {
    TuttiException error =
        runFailingJob(
            2,
            world -> {
              int peer = 1 - world.rank();
              Thread.ofPlatform()
                  .start(() -> awaitFailure(world.receive(Span.of(new int[1]), peer, 1)));
              world.receive(Span.of(new int[1]), peer, 2).join();
            });
    assertThat(error.getKind()).isEqualTo(TuttiException.Kind.DEADLOCK);
  }

  @Test
  void callbacksThatBlockAfterTheBodyHasReturnedAreADeadlock() {
    var attached = new CyclicBarrier(2);
    var errors =
        List.of(new CompletableFuture<TuttiException>(), new CompletableFuture<TuttiException>());
    Job.run(
        2,
        world -> {
          int peer = 1 - world.rank();
          var _ =
              world
                  .receive(Span.of(new int[1]), peer, 0)
                  .thenRun(() ->
                      errors
                          .get(world.rank())
                          .complete(awaitFailure(world.receive(Span.of(new int[1]), peer, 1))));
          // Both callbacks are attached before either message is sent, so neither runs in a body.
          attached.await();
          var _ = world.send(Span.of(new int[1]), peer, 0);
        });
    assertThat(errors)
        .allSatisfy(error -> assertThat(error.resultNow()).hasMessageContaining("Deadlock on"));
  }

  @Test
  void aDeadlockStatesTheCallbackRuleOfAnotherRank() {
    TuttiException error =
        runFailingJob(
            2,
            world -> {
              if (world.rank() == 0) {
                world.barrier().join();
                world.allReduce(1L, Op.SUM).join();
              } else {
                world.barrier().thenCompose(_ -> world.allReduce(1L, Op.SUM)).join();
              }
            });
    assertThat(error.getMessage())
        .contains("Deadlock on", "in the callback at")
        .containsOnlyOnce("A call in a callback matches only the same callback");
  }

  private static TuttiException runFailingJob(int rankCount, Job.Body body) {
    var jobError = catchThrowableOfType(TuttiException.class, () -> Job.run(rankCount, body));
    Throwable cause = jobError;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    return (TuttiException) cause;
  }

  @Test
  void wildcardReceiveFailsAfterItsOnlySenderShutsDown() {
    Job.run(
        3,
        SHORT_STALL_INTERVAL,
        world -> {
          Communicator pair = world.split(world.rank() / 2, 0).join();
          if (world.rank() == 0) {
            var receive = world.receive(Span.of(new int[1]), Communicator.ANY, 0);
            // If rank 1 proves the deadlock first, its barrier fails and it leaves too.
            assertThat(awaitFailure(receive))
                .hasMessageFindingMatch("rank 2, which (has|have all) left the job");
          }
          pair.barrier().exceptionally(_ -> null).join();
        });
  }

  @Test
  void waitCycleThatAnotherThreadCanResolveIsNotADeadlock() {
    Job.run(
        2,
        SHORT_STALL_INTERVAL,
        world -> {
          Communicator other = world.duplicate().join();
          Communicator first = world.rank() == 0 ? world : other;
          Communicator second = world.rank() == 0 ? other : world;
          var delayedSum = new CompletableFuture<Long>();
          var ready = new CompletableFuture<Void>();
          Thread.ofPlatform()
              .start(() -> {
                world.barrier().join();
                ready.complete(null);
                new CompletableFuture<Void>().completeOnTimeout(null, 2, SECONDS).join();
                delayedSum.complete(second.allReduce(1L, Op.SUM).join());
              });
          ready.join();
          assertThat(first.allReduce(1L, Op.SUM).join()).isEqualTo(2);
          assertThat(delayedSum.join()).isEqualTo(2);
        });
  }

  @Test
  void aReceiveThatNoSendMatchesFailsOnceItsPeerHasFinished() {
    Algorithm receiveOnly =
        Algorithm.of(
            Collective.BCAST,
            "silent",
            me -> {
              if (!me.isRoot()) {
                me.root().receive(me.output());
              }
            });
    Job.run(
        2,
        world -> {
          var broadcast = world.using(receiveOnly).broadcast(Span.of(new int[1]), 0);
          if (world.rank() == 1) {
            assertThat(awaitFailure(broadcast))
                .hasMessageContaining("rank 0, which has finished this call");
          }
        });
  }
}
