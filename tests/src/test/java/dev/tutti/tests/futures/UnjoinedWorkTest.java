package dev.tutti.tests.futures;

import static dev.tutti.tests.Jobs.awaitFailure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tutti.Codec;
import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.TuttiException;
import dev.tutti.TuttiException.Kind;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.tests.Command;
import dev.tutti.tests.Jobs;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job's end waits for work that the body never joined, and reports errors that it never read. */
@SuppressWarnings("FutureReturnValueIgnored")
class UnjoinedWorkTest {
  @Test
  void asyncChainRunsToItsEnd() {
    var rowCount = new AtomicInteger();
    Job.run(
        2,
        world -> {
          CompletableFuture<?> chain = world.barrier();
          for (int row = 0; row < 20; row++) {
            chain =
                chain.thenComposeAsync(_ -> {
                  sleep(10);
                  return world.allReduce(1L, Op.SUM).thenRun(rowCount::incrementAndGet);
                });
          }
        });
    assertThat(rowCount).hasValue(40);
  }

  @Test
  void slowCallbackFinishesAndIsReportedMeanwhile() {
    Command.CommandResult result =
        Jobs.createRunCommand(2, SlowCallback.class, "--stall-report", 1).run().assertSuccess();
    assertThat(result.out().lines()).hasSize(2).allMatch(line -> line.endsWith("sum 2"));
    assertThat(result.err())
        .containsPattern("callback at UnjoinedWorkTest.java:\\d+ is still running");
  }

  static final class SlowCallback {
    void main() {
      Job.run(world ->
          world
              .barrier()
              .thenRunAsync(() -> {
                sleep(3000);
                IO.println("sum " + world.allReduce(1L, Op.SUM).join());
              }));
    }
  }

  @Test
  void chainThroughAJdkFutureRunsToItsEnd() {
    var sum = new AtomicInteger();
    Job.run(
        2,
        world ->
            world
                .barrier()
                .thenCompose(_ -> CompletableFuture.runAsync(() -> sleep(200)))
                .thenCompose(_ -> world.allReduce(1L, Op.SUM))
                .thenAccept(value -> sum.addAndGet(value.intValue())));
    assertThat(sum).hasValue(4);
  }

  @Test
  void postedReceivesRelayAMessageAfterEveryBodyHasReturned() {
    var hopCount = new AtomicInteger();
    Job.run(
        3,
        world -> {
          relay(world, hopCount);
          if (world.rank() == 0) {
            Thread.sleep(100);
            world.send(30, Codec.INTEGER, 1, 0);
          }
        });
    assertThat(hopCount).hasValue(30);
  }

  private static void relay(Communicator world, AtomicInteger hopCount) {
    world
        .receive(Codec.INTEGER, Communicator.ANY, 0)
        .thenAcceptAsync(remaining -> {
          hopCount.incrementAndGet();
          relay(world, hopCount);
          if (remaining > 1) {
            world.send(remaining - 1, Codec.INTEGER, (world.rank() + 1) % world.size(), 0);
          }
        });
  }

  @Test
  void callbackThatItsExecutorDropsFailsTheJob() {
    assertThat(Jobs.createRunCommand(2, DroppedCallback.class).run().getErrorOfFailedRun())
        .contains("no thread is left")
        .containsPattern("callback at UnjoinedWorkTest.java:\\d+");
  }

  static final class DroppedCallback {
    void main() {
      Job.run(world -> world.barrier().thenRunAsync(() -> {}, _ -> {}));
    }
  }

  @Test
  void unreadMismatchFailsTheJob() {
    TuttiException error =
        runFailingJob(world -> {
          world.allReduce(Span.of(new int[1 + world.rank()]), Op.SUM).thenRun(() -> {});
          Thread.sleep(500);
        });
    assertThat(error).hasMessageContaining("Mismatched collectives");
    assertThat(error.getKind()).isEqualTo(Kind.MISMATCH);
    assertThat(error.getRanks()).containsExactly(0, 1);
  }

  @Test
  void unreadErrorOfAnOpFailsTheJob() {
    Op throwing =
        Op.commutative(
            "throwing",
            (_, _, _) -> {
              throw new ArithmeticException("overflow");
            });
    TuttiException error =
        runFailingJob(world -> {
          world.allReduce(Span.of(new int[1]), throwing);
          Thread.sleep(200);
        });
    assertThat(error).hasMessageContaining("overflow");
    assertThat(error.getKind()).isEqualTo(Kind.RANK_FAILED);
  }

  @Test
  void unreadErrorOfACallbackFailsTheJob() {
    TuttiException error =
        runFailingJob(
            world -> world.barrier().thenApplyAsync(_ -> 1 / (1 - world.rank())).thenRun(() -> {}));
    assertThat(error)
        .hasMessageContaining("UnjoinedWorkTest.java:")
        .hasCauseInstanceOf(ArithmeticException.class);
    assertThat(error.getRanks()).containsExactly(1);
  }

  @Test
  void unreadErrorOfAFutureThatACallbackReturnsFailsTheJob() {
    var thrown = new IllegalStateException("disk full");
    assertThat(
            runFailingJob(
                world -> world.barrier().thenCompose(_ -> CompletableFuture.failedFuture(thrown))))
        .cause()
        .isSameAs(thrown);
  }

  @Test
  void unreadTimeoutOfACollectiveFailsTheJob() {
    TuttiException error =
        runFailingJob(world -> {
          if (world.rank() == 0) {
            world.barrier().orTimeout(1, TimeUnit.MILLISECONDS);
          }
          Thread.sleep(200);
        });
    assertThat(error.getKind()).isEqualTo(Kind.CANCELLED);
    assertThat(error.getRanks()).containsExactly(0);
  }

  @ParameterizedTest
  @ValueSource(ints = {8, 800_000})
  void unreceivedMessageFailsTheJob(int byteCount) {
    TuttiException error =
        runFailingJob(world -> {
          if (world.rank() == 0) {
            world.send(Span.of(new byte[byteCount]), 1, 3);
            Thread.sleep(500);
          }
        });
    assertThat(error).hasMessageContaining("tag 3");
    assertThat(error.getKind()).isEqualTo(Kind.MISMATCH);
  }

  @Test
  void errorThatWasCaughtHidesNoUnreceivedMessageOnAnotherCommunicator() {
    TuttiException error =
        runFailingJob(world -> {
          awaitFailure(
              world.duplicate().join().allReduce(Span.of(new int[1 + world.rank()]), Op.SUM));
          sendOnTemporaryCommunicator(world);
          System.gc();
          Thread.sleep(100);
        });
    assertThat(error).hasMessageContaining("without receiving");
  }

  private static void sendOnTemporaryCommunicator(Communicator world) {
    Communicator temporary = world.duplicate().join();
    if (world.rank() == 0) {
      temporary.send(Span.of(new int[1]), 1, 0).join();
    }
    world.barrier().join();
  }

  @Test
  void errorThatIsReadThroughAJdkFutureLetsTheJobSucceed() {
    var caughtCount = new AtomicInteger();
    Job.run(
        2,
        world -> {
          var mismatch = world.allReduce(Span.of(new int[1 + world.rank()]), Op.SUM);
          Command.waitUntil(Duration.ofSeconds(60), mismatch::isDone);
          CompletableFuture.allOf(mismatch)
              .handle((_, error) -> caughtCount.addAndGet(error == null ? 0 : 1))
              .join();
        });
    assertThat(caughtCount).hasValue(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"count", "root"})
  void mismatchBeforeSystemExitFailsTheJob(String difference) {
    assertThat(
            Jobs.createRunCommand(2, ExitAfterMismatch.class)
                .addArguments(difference)
                .run()
                .getErrorOfFailedRun())
        .contains("Mismatched collectives");
  }

  @Test
  void systemExitWithoutAnErrorSucceeds() {
    assertThat(
            Jobs.createRunCommand(2, ExitAfterMismatch.class)
                .addArguments("nothing")
                .run()
                .getLinesOfCleanRun())
        .isEmpty();
  }

  static final class ExitAfterMismatch {
    void main(String[] args) {
      Job.run(world -> {
        world.barrier().join();
        int count = args[0].equals("count") ? 1 + world.rank() : 1;
        world.broadcast(Span.of(new int[count]), args[0].equals("root") ? world.rank() : 0);
        System.exit(0);
      });
    }
  }

  private static TuttiException runFailingJob(Job.Body body) {
    TuttiException error = catchThrowableOfType(TuttiException.class, () -> Job.run(2, body));
    assertThat(error).as("the job's failure").isNotNull();
    return error;
  }

  private static void sleep(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
