package dev.tutti.tests.faults;

import static dev.tutti.tests.Jobs.awaitFailure;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.tests.Command;
import dev.tutti.tests.Jobs;
import dev.tutti.tests.reference.CollectiveCase;
import dev.tutti.tests.reference.CollectiveRunner;
import dev.tutti.tests.reference.CollectiveVariant;
import dev.tutti.tests.reference.SpanFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Process ranks that are killed, throw, pause or return early. Rank 0 hosts the IPC driver. */
@Tag("slow")
class ProcessFaultsTest {
  @ParameterizedTest
  @CsvSource({"ipc,0", "ipc,2", "udp,1"})
  void killDuringATransferFailsPendingAndLaterFuturesWithTheRank(String transport, int killed) {
    try (var job =
        Jobs.createRunCommand(3, TransferLoopProgram.class, "--transport", transport)
            .addArguments(killed)
            .start()) {
      Command.sendSignal("KILL", Long.parseLong(job.awaitLines(1).getFirst()));
      assertThat(
              Command.waitUntil(Duration.ofSeconds(2), () -> job.readOutput().lines().count() > 1))
          .as("a failure within two seconds")
          .isTrue();
      var result = job.awaitExit();
      assertThat(result.getErrorOfFailedRun()).containsIgnoringCase("rank " + killed);
      assertThat(result.out().lines().skip(1))
          .hasSize(2 * 3)
          .allSatisfy(line -> assertThat(line).containsIgnoringCase("rank " + killed));
    }
  }

  static final class TransferLoopProgram {
    static void main(String[] args) {
      Job.run(world -> {
        boolean killed = world.rank() == Integer.parseInt(args[0]);
        Communicator duplicate = world.duplicate().join();
        CompletableFuture<?> waiting = killed ? null : duplicate.barrier();
        Span data = Span.of(new long[1 << 18]);
        for (int round = 0; ; round++) {
          if (killed && round == 3) {
            IO.println(ProcessHandle.current().pid());
          }
          var transfer = world.allReduce(data, Op.SUM);
          if (transfer.handle((_, error) -> error != null).join()) {
            for (var future : List.of(transfer, waiting, world.barrier())) {
              IO.println(awaitFailure(future).getMessage().replace('\n', ' '));
            }
            return;
          }
        }
      });
    }
  }

  @ParameterizedTest
  @CsvSource({"startup,0", "startup,1", "shutdown,0", "shutdown,1"})
  void killDuringStartupOrShutdownFailsTheJobWithTheRank(String phase, int killed) {
    var run =
        Jobs.createRunCommand(2, KilledRankProgram.class, "-J", "-Drank=%r")
            .addArguments(phase, killed);
    assertThat(run.withTimeout(Duration.ofSeconds(25)).run().getErrorOfFailedRun())
        .containsIgnoringCase("rank " + killed);
  }

  static final class KilledRankProgram {
    static void main(String[] args) {
      boolean killed = System.getProperty("rank").equals(args[1]);
      long ownPid = ProcessHandle.current().pid();
      if (killed && args[0].equals("startup")) {
        Command.sendSignal("KILL", ownPid);
      }
      Job.run(world -> {
        world.barrier().join();
        if (killed) {
          // This rank returns, and is in the shutdown protocol when the signal arrives.
          new ProcessBuilder("bash", "-c", "sleep 0.2; kill -KILL " + ownPid).start();
        } else {
          Thread.sleep(700);
        }
      });
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"body", "op"})
  void anExceptionIsPrintedOnceWithItsRank(String throwSite) {
    String err =
        Jobs.createRunCommand(3, ThrowingProgram.class)
            .addArguments(throwSite)
            .withTimeout(Duration.ofSeconds(25))
            .run()
            .getErrorOfFailedRun();
    assertThat(err)
        .containsIgnoringCase("rank 1")
        .contains("IllegalStateException: injected failure");
    assertThat(err).containsOnlyOnce("ThrowingProgram.throwInjectedFailure(");
  }

  static final class ThrowingProgram {
    static void main(String[] args) {
      Job.run(world -> {
        if (args[0].equals("body") && world.rank() == 1) {
          throwInjectedFailure();
        }
        Op op =
            Op.commutative(
                "throwing",
                (_, _, _) -> {
                  if (world.rank() == 1) {
                    throwInjectedFailure();
                  }
                });
        world.reduce(Span.of(new long[1]), Span.of(new long[1]), op, 1).join();
        world.barrier().join();
      });
    }

    private static void throwInjectedFailure() {
      throw new IllegalStateException("injected failure");
    }
  }

  @Test
  void jobToleratesAShortPause() throws InterruptedException {
    assertToleratesPause("ipc", 0, 1);
  }

  @Tag("soak")
  @ParameterizedTest
  @CsvSource({"ipc,0", "ipc,1", "udp,1"})
  void jobToleratesAThirtySecondPause(String transport, int rank) throws InterruptedException {
    assertToleratesPause(transport, rank, 31);
  }

  private static void assertToleratesPause(String transport, int rank, int seconds)
      throws InterruptedException {
    try (var job =
        Jobs.createRunCommand(3, PausedRankProgram.class, "--transport", transport)
            .addArguments(rank)
            .start()) {
      long pid = Long.parseLong(job.awaitLines(1).getFirst());
      Command.sendSignal("STOP", pid);
      assertThat(job.readOutput()).doesNotContain("done");
      Thread.sleep(Duration.ofSeconds(seconds));
      Command.sendSignal("CONT", pid);
      assertThat(job.awaitExit().assertSuccess().out()).endsWith("done\n");
    }
  }

  static final class PausedRankProgram {
    static void main(String[] args) {
      Job.run(world -> {
        boolean paused = world.rank() == Integer.parseInt(args[0]);
        world.barrier().join();
        if (paused) {
          IO.println(ProcessHandle.current().pid());
        }
        CollectiveRunner.runRandomCalls(world, 1, 150, 30_000);
        if (paused) {
          IO.println("done");
        }
      });
    }
  }

  @Test
  void theLastMessageArrivesOverALossyNetwork() {
    broadcastAndShutDown();
  }

  private static void broadcastAndShutDown() {
    var run =
        Jobs.createRunCommand(
            3, FinalBroadcastProgram.class, "--transport", "udp", "--datagram-loss", 0.01);
    assertThat(run.run().getLinesOfCleanRun()).containsExactly("complete", "complete", "complete");
  }

  @Tag("soak")
  @RepeatedTest(20)
  void theLastMessageArrivesEveryTime() {
    broadcastAndShutDown();
  }

  static final class FinalBroadcastProgram {
    static void main() {
      Job.run(world -> {
        var part =
            CollectiveRunner.createRankCall(
                CollectiveCase.of(CollectiveVariant.BCAST, world.size(), (4 << 20) / 8), world);
        part.issue(world).join();
        if (world.rank() != 0) {
          part.assertResult();
        }
        IO.println("complete");
      });
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"computes", "returns"})
  void ranksFinishWhileRankZeroMakesNoCalls(String rankZeroBehavior, @TempDir Path directory) {
    exchangeWithoutRankZero(rankZeroBehavior, 0, directory);
  }

  @Tag("soak")
  @ParameterizedTest
  @ValueSource(strings = {"computes", "returns"})
  void ranksFinishWhileRankZeroMakesNoCallsForThirtySeconds(
      String rankZeroBehavior, @TempDir Path directory) {
    exchangeWithoutRankZero(rankZeroBehavior, 30, directory);
  }

  private static void exchangeWithoutRankZero(
      String rankZeroBehavior, int seconds, Path directory) {
    Path doneFile = directory.resolve("done");
    Jobs.createRunCommand(3, IdleRankZeroProgram.class)
        .addArguments(rankZeroBehavior, seconds, doneFile)
        .run()
        .getLinesOfCleanRun();
    assertThat(doneFile).exists();
  }

  /** Each round is longer than Aeron's logs, which only the driver frees. */
  static final class IdleRankZeroProgram {
    static void main(String[] args) {
      Path doneFile = Path.of(args[2]);
      Job.run(world -> {
        Communicator otherRanks = world.split(Math.min(world.rank(), 1), 0).join();
        if (world.rank() == 0) {
          while (args[0].equals("computes") && !Files.exists(doneFile)) {
            Thread.onSpinWait();
          }
          return;
        }
        long endNs = System.nanoTime() + Long.parseLong(args[1]) * 1_000_000_000;
        do {
          var call = CollectiveCase.of(CollectiveVariant.ALLTOALL, 2, 2 << 20);
          CollectiveRunner.runAsFuture(
              call.createRankCall(otherRanks.rank(), SpanFactory.ARRAYS), otherRanks);
        } while (otherRanks.allReduce(endNs - System.nanoTime(), Op.MAX).join() > 0);
        Files.writeString(doneFile, "");
      });
    }
  }
}
