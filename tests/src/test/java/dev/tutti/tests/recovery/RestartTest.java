package dev.tutti.tests.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Job;
import dev.tutti.launch.Setting;
import dev.tutti.tests.Command;
import dev.tutti.tests.Command.CommandResult;
import dev.tutti.tests.Jobs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Which ends of a process {@code tutti run} takes for a loss, a failure, or a reason to restart.
 */
class RestartTest {
  @TempDir Path directory;

  @Test
  void jobThatIsNotElasticStartsAgain() {
    CommandResult result = runScenario("failOnce", 1, 2).assertSuccess();
    assertThat(result.err().lines())
        .containsExactly("tutti: Rank 0 exited with code 3", "tutti: Restarting the job (1 of 2)");
  }

  @Tag("soak")
  @Test
  void lastFailureIsTheResultOnceRestartsAreUsedUp() {
    CommandResult result = runScenario("failAlways", 2, 1);
    assertThat(result.exitCode()).isEqualTo(3);
    assertThat(result.err()).containsOnlyOnce("Restarting");
  }

  @Tag("soak")
  @ParameterizedTest
  @ValueSource(strings = {"throw", "throwAfterLoss"})
  void exceptionEndsAnElasticJobWithoutARestart(String scenario) {
    CommandResult result = runScenario(scenario, 3, 2);
    assertThat(result.getErrorOfFailedRun())
        .containsOnlyOnce("Rank 2 threw java.io.IOException: injected failure")
        .doesNotContain("Restarting");
    assertThat(result.out()).isEmpty();
  }

  @Tag("soak")
  @ParameterizedTest
  @ValueSource(strings = {"killAtStartup", "killAfterLastCall", "killWhileOneSleeps"})
  void survivorsFinishOneAttemptTogether(String scenario) {
    int index = scenario.equals("killAtStartup") ? 0 : 1;
    assertThat(runScenario(scenario, 3, 0).assertSuccess().out().lines())
        .containsExactly("attempt " + index + " on 2 ranks", "attempt " + index + " on 2 ranks");
  }

  @Tag("soak")
  @Test
  void secondElasticJobRunsOnTheProcessesThatFinishedTheFirst() {
    assertThat(runScenario("twice", 3, 1).assertSuccess().out().lines())
        .filteredOn("attempt 0 on 3 ranks"::equals)
        .hasSize(3);
  }

  @Tag("integration")
  @Test
  void rankWhoseShutdownHookIsRunningEntersTheNextAttempt() {
    CommandResult result =
        Jobs.createRunCommand(2, ShutdownHookProgram.class, "--grace-period", 60).run();
    assertThat(result.out()).as(result.err()).isEqualTo("attempt 1 on 1 ranks\n");
  }

  @Tag("integration")
  @Test
  void launcherReplacesARankAndObeysSigtermWhileItsOutputIsNotRead() {
    Path marker = directory.resolve("recovered");
    Command command =
        Command.of("bash", "-c", "mkfifo \"$0\" && exec \"$@\" 1<>\"$0\"")
            .addArguments(directory.resolve("fifo"), Command.TUTTI, "run", "-n", 2)
            .addArguments("--max-restarts", 1, "-cp", System.getProperty("java.class.path"))
            .addArguments(OutputFloodProgram.class.getName(), marker);
    try (var job = command.start()) {
      assertThat(Command.waitUntil(job.timeout(), () -> Files.exists(marker))).isTrue();
      Command.sendSignal("TERM", job.process().pid());
      assertThat(job.awaitExit().exitCode()).isEqualTo(143);
    }
  }

  private CommandResult runScenario(String scenario, int rankCount, int maxRestarts) {
    // Until a rank calls runElastic, the launcher takes a kill for the failure of the job.
    int gracePeriodSeconds = scenario.equals("killAtStartup") ? 60 : 1;
    return Jobs.createRunCommand(
            rankCount, ScenarioProgram.class, "--max-restarts", maxRestarts, "-J", "-Dslot=%r")
        .addArguments(scenario, directory)
        .withVariable(Setting.GRACE_PERIOD.variable(), gracePeriodSeconds)
        .run();
  }

  /** Rank 0 is killed while rank 1 runs a hook, which waits for the next attempt. */
  static final class ShutdownHookProgram {
    void main() {
      var hookStarted = new CompletableFuture<Boolean>();
      var recovered = new CompletableFuture<Boolean>();
      Runtime.getRuntime()
          .addShutdownHook(
              new Thread(() -> {
                hookStarted.complete(true);
                recovered.join();
              }));
      Job.runElastic((world, attempt) -> {
        if (attempt.getIndex() > 0) {
          IO.println(attempt + " on " + world.size() + " ranks");
          recovered.complete(true);
        } else if (world.rank() == 1) {
          Command.sendSignal("TERM", ProcessHandle.current().pid());
          hookStarted.join();
          world.barrier().join();
        } else {
          world.barrier().join();
          Command.sendSignal("KILL", ProcessHandle.current().pid());
        }
      });
    }
  }

  /** Rank 0 is killed after it has written more than one pipe holds, and less than two do. */
  static final class OutputFloodProgram {
    void main(String[] args) {
      Job.runElastic((world, attempt) -> {
        if (world.rank() == 0 && attempt.getIndex() == 0) {
          IO.println("x".repeat(100_000));
          Command.sendSignal("KILL", ProcessHandle.current().pid());
        } else if (world.rank() == 0) {
          Files.createFile(Path.of(args[0]));
        }
        world.barrier().join();
      });
    }
  }

  static final class ScenarioProgram {
    private static final int SLOT = Integer.getInteger("slot");

    private String lastAttempt = "";

    void main(String[] args) throws IOException {
      String scenario = args[0];
      Path marker = Path.of(args[1], "failed");
      if (scenario.startsWith("fail")) {
        if (SLOT == 0 && (scenario.equals("failAlways") || Files.notExists(marker))) {
          Files.writeString(marker, "");
          System.exit(3);
        }
        Job.run(world -> world.barrier().join());
        return;
      }
      killIf(scenario.equals("killAtStartup"));
      runElasticJob(scenario);
      if (scenario.equals("twice")) {
        runElasticJob("none");
      }
    }

    private void runElasticJob(String scenario) {
      Job.runElastic((world, attempt) -> {
        lastAttempt = attempt + " on " + world.size() + " ranks";
        boolean first = attempt.getIndex() == 0;
        try {
          world.barrier().join();
          killIf(first && scenario.matches("throwAfterLoss|twice|killAfter.*|killWhile.*"));
          if (first && SLOT == 2 && scenario.equals("killWhileOneSleeps")) {
            Thread.sleep(Long.MAX_VALUE);
          } else if (scenario.equals("throwAfterLoss")) {
            world.barrier().join();
          }
        } catch (CompletionException _) {
          // The body may also return normally after a loss.
        }
        if (SLOT == 2 && scenario.startsWith("throw")) {
          throw new IOException("injected failure");
        }
      });
      IO.println(lastAttempt);
    }

    private static void killIf(boolean condition) {
      if (condition && SLOT == 0) {
        Command.sendSignal("KILL", ProcessHandle.current().pid());
      }
    }
  }
}
