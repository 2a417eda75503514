package dev.tutti.tests.launch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.TuttiException;
import dev.tutti.data.Op;
import dev.tutti.launch.Setting;
import dev.tutti.tests.Command;
import dev.tutti.tests.Command.CommandResult;
import dev.tutti.tests.Jobs;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The time that ranks get to save their state, after a failure and after SIGTERM. */
class GracePeriodTest {
  /** Longer than the timeout of a command, so a job that waits for it fails its test. */
  private static final int LONG_GRACE_PERIOD_SECONDS = 1000;

  @Tag("soak")
  @ParameterizedTest
  @CsvSource({
    "catchInBody,KILL",
    "catchInMain,KILL",
    "catchInBody,TERM",
    "catchInMain,TERM",
    "hook,TERM"
  })
  void defaultLetsATenSecondCheckpointFinish(String scenario, String signal) {
    Command command =
        createCommand(scenario, 10_000).withoutVariable(Setting.GRACE_PERIOD.variable());
    assertThat(runAndSignal(command, signal).out()).contains("rank 0 saved");
  }

  @Tag("soak")
  @Test
  void jobKeepsWorkingWhileTheProgramsShutdownHookRuns() {
    assertSigtermWaitsForCheckpoints("hook");
  }

  @Test
  void sigtermEndsTheJobOnceTheCheckpointIsWritten() {
    assertSigtermWaitsForCheckpoints("catchInMain");
  }

  private static void assertSigtermWaitsForCheckpoints(String scenario) {
    CommandResult result =
        runAndSignal(
            createCommand(scenario, 200, "--grace-period", LONG_GRACE_PERIOD_SECONDS), "TERM");
    assertThat(result.out()).contains("rank 0 saved", "rank 1 saved");
    assertThat(result.exitCode()).isEqualTo(143);
  }

  @Tag("soak")
  @ParameterizedTest
  @ValueSource(strings = {"KILL", "TERM"})
  void checkpointThatExceedsTheGracePeriodIsCutShort(String signal) {
    Command command = createCommand("catchInBody", 1_000_000, "--grace-period", 0.2);
    CommandResult result = runAndSignal(command, signal);
    assertThat(result.out()).doesNotContain("saved");
    assertThat(result.exitCode()).isEqualTo(signal.equals("KILL") ? 137 : 143);
  }

  @Test
  void rankThatWaitsInTheRendezvousExitsWithoutAGracePeriod() {
    Command command =
        createCommand(
            "exitAtStartup",
            0,
            "--grace-period",
            LONG_GRACE_PERIOD_SECONDS,
            "--startup-timeout",
            1000);
    assertThat(command.run().getErrorOfFailedRun()).isEqualTo("tutti: Rank 1 exited with code 3\n");
  }

  private static Command createCommand(String scenario, int checkpointMs, Object... options) {
    return Jobs.createRunCommand(2, CheckpointProgram.class, options)
        .addArguments(scenario, checkpointMs);
  }

  /** Sends KILL to rank 1, or TERM to the launcher. */
  private static CommandResult runAndSignal(Command command, String signal) {
    try (var job = command.start()) {
      long rankOnePid = Long.parseLong(job.awaitLines(1).getFirst());
      Command.sendSignal(signal, signal.equals("KILL") ? rankOnePid : job.process().pid());
      return job.awaitExit();
    }
  }

  static final class CheckpointProgram {
    private final CountDownLatch saved = new CountDownLatch(1);
    private volatile boolean stopRequested;
    private Duration checkpointTime = Duration.ZERO;
    private int rank;

    void main(String[] args) throws InterruptedException {
      checkpointTime = Duration.ofMillis(Long.parseLong(args[1]));
      switch (args[0]) {
        case "catchInBody" -> Job.run(this::saveAfterFailedCall);
        case "catchInMain" -> saveAfterFailedJob();
        case "hook" -> saveCollectivelyOnRequest();
        default -> exitRankOneAtStartup();
      }
    }

    private void saveAfterFailedCall(Communicator world) throws InterruptedException {
      try {
        reduceUntilStopped(world);
      } catch (CompletionException _) {
        saveCheckpoint();
      }
    }

    private void saveAfterFailedJob() throws InterruptedException {
      try {
        Job.run(this::reduceUntilStopped);
      } catch (TuttiException _) {
        saveCheckpoint();
      }
    }

    private void saveCollectivelyOnRequest() {
      Runtime.getRuntime().addShutdownHook(new Thread(this::requestStop));
      Job.run(world -> {
        reduceUntilStopped(world);
        saveCheckpoint();
        world.barrier().join();
        saved.countDown();
      });
    }

    private void requestStop() {
      stopRequested = true;
      try {
        saved.await();
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }

    private void exitRankOneAtStartup() {
      if (System.getProperty("dev.tutti.assignment").startsWith("1,")) {
        System.exit(3);
      }
      Job.run(_ -> {});
    }

    private void reduceUntilStopped(Communicator world) throws InterruptedException {
      rank = world.rank();
      world.barrier().join();
      if (rank == 1) {
        IO.println(ProcessHandle.current().pid());
      }
      while (world.allReduce(stopRequested ? 1L : 0L, Op.MAX).join() == 0) {
        Thread.sleep(5);
      }
    }

    private void saveCheckpoint() throws InterruptedException {
      Thread.sleep(checkpointTime);
      IO.println("rank " + rank + " saved");
    }
  }
}
