package dev.tutti.tests.launch;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.OperatingSystemMXBean;
import dev.tutti.tests.Command;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How {@code tutti run} handles the output, signals, exit codes and cleanup of its ranks. */
@Tag("slow")
class LauncherProcessTest {
  private static final Duration CLEANUP_TIMEOUT = Duration.ofSeconds(10);

  @Test
  void eachLineArrivesOnceWholeAndInOrder() {
    var result = createRunCommand(2, "print", "-l").run().assertSuccess();
    assertThat(result.err().lines()).containsExactlyInAnyOrder("[0] error", "[1] error");
    assertThat(result.out().endsWith("\n")).isTrue();
    assertThat(result.out().lines().count()).isEqualTo(2 * (LaunchPrograms.SHORT_LINE_COUNT + 2));
    for (String rank : List.of("0", "1")) {
      String label = "[" + rank + "] ";
      var expected = new ArrayList<String>();
      IntStream.range(0, LaunchPrograms.SHORT_LINE_COUNT)
          .forEach(i -> expected.add(label + "line " + i));
      expected.add(label + rank.repeat(LaunchPrograms.LONG_LINE_LENGTH));
      expected.add(label + "unterminated");
      assertThat(result.out().lines().filter(line -> line.startsWith(label))).isEqualTo(expected);
    }
  }

  @Test
  void ranksGetTheirFlagsVariablesInputAndShareOfMemory() {
    List<String> lines =
        createRunCommand(2, "describe", "-J", "-Dwho=r%r", "-x", "WHAT=a=b")
            .withInput("typed\nmore\n")
            .run()
            .getLinesOfCleanRun();
    String totalHeapBytes = lines.getFirst().replaceFirst(".* ", "");
    assertThat(lines)
        .containsExactlyInAnyOrder(
            "r0 a=b typed " + totalHeapBytes, "r1 a=b null " + totalHeapBytes);
    long memory =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    assertThat(Long.parseLong(totalHeapBytes)).isBetween(memory * 6 / 10, memory * 8 / 10);
  }

  @ParameterizedTest
  @CsvSource({
    "-J,-Xmx48m",
    "-J,-Xmn256m",
    "-J,-XX:+UseG1GC",
    "-x,JAVA_TOOL_OPTIONS=-XX:+UseSerialGC"
  })
  void userHeapAndCollectorOptionsOverrideTheDefaults(String option, String value) {
    assertThat(createRunCommand(1, "describe", option, value).run().assertSuccess().out().lines())
        .hasSize(1);
  }

  @Test
  void theExitCodeIsThatOfTheRankThatFailedFirst() {
    var result = createRunCommand(3, "exit").run();
    assertThat(result.err()).isEqualTo("tutti: Rank 1 exited with code 100\n");
    assertThat(result.exitCode()).isEqualTo(100);
  }

  @Test
  void exceptionIsReportedOnceAndTerminatesComputingRanks() {
    assertThat(createRunCommand(3, "throw").run().getErrorOfFailedRun())
        .containsOnlyOnce("injected failure")
        .containsOnlyOnce("LaunchPrograms.failRankOne")
        .startsWith("tutti: Rank 1 threw java.io.IOException: injected failure");
  }

  @Test
  void aRankThatReturnsEarlyIsNamed() {
    assertThat(createRunCommand(2, "return").run().getErrorOfFailedRun())
        .contains("rank 1", "barrier");
  }

  @ParameterizedTest
  @CsvSource({"INT, 130", "TERM, 143", "KILL, 137"})
  void signalToTheLauncherRemovesProcessesAndFiles(String signal, int exitCode) {
    // A shell that runs the tests in its background makes them, and their children, ignore INT.
    var command = Command.of("perl", "-e", "$SIG{INT} = 'DEFAULT'; exec @ARGV", Command.TUTTI);
    try (var job =
        command
            .addArguments("run", "-n", 2)
            .addArguments(LaunchPrograms.getArguments("spin"))
            .start()) {
      List<String> ranks = job.awaitLines(2);
      assertThat(parseJobDirectory(ranks)).isNotEmptyDirectory();
      Command.sendSignal(signal, job.process().pid());
      assertCleanedUp(ranks);
      assertThat(job.awaitExit().exitCode()).isEqualTo(exitCode);
    }
  }

  @Test
  void timeoutRemovesProcessesAndFilesIncludingAStoppedRank() {
    // The timeout counts start-up too, which on a busy machine may use it all.
    List<String> ranks = List.of();
    String errorOutput = "";
    for (int seconds = 3; ranks.size() < 2; seconds *= 2) {
      var result = createRunCommand(2, "stop", "--timeout", seconds).run();
      assertThat(result.exitCode()).isEqualTo(124);
      assertThat(result.err()).startsWith("tutti: The job timed out after " + seconds + ".0 s\n");
      ranks = result.out().lines().toList();
      errorOutput = result.err();
    }
    assertThat(errorOutput).contains("Rank 0:\n  No reply");
    assertCleanedUp(ranks);
  }

  @Test
  void timeoutReportsEachRanksPendingCallsAndStack() {
    // The timeout includes start-up, so it is doubled until both ranks have started.
    Command.CommandResult result;
    int seconds = 2;
    do {
      seconds *= 2;
      result = createRunCommand(2, "hang", "--timeout", seconds, "--grace-period", 0).run();
    } while (result.out().lines().count() < 2);

    assertThat(result.exitCode()).isEqualTo(124);
    String[] sections = result.err().split("(?m)^Rank \\d:$", -1);
    assertThat(sections).hasSize(3);
    assertThat(sections[1])
        .contains("barrier", "Thread \"main\"", "LaunchPrograms.blockForever", "join");
    assertThat(sections[2])
        .contains("Thread.sleep", "LaunchPrograms.blockForever")
        .doesNotContain("barrier");
    assertThat(result.err()).doesNotContain("tutti-launcher-watch", "Reference Handler");
  }

  @Test
  void killedRankIsNamedAndTheJobIsCleanedUp() {
    try (var job = createRunCommand(2, "spin", "-l").start()) {
      List<String> ranks = job.awaitLines(2).stream().sorted().map(s -> s.substring(4)).toList();
      Command.sendSignal("KILL", parsePid(ranks.getFirst()));
      assertThat(job.awaitExit().getErrorOfFailedRun())
          .startsWith("tutti: Rank 0 exited with code 137 (signal 9)");
      assertCleanedUp(ranks);
    }
  }

  @Test
  void concurrentJobsDoNotConflict() {
    try (var first = createRunCommand(2, "twice", "--transport", "udp").start();
        var second = createRunCommand(2, "twice", "--transport", "udp").start()) {
      assertThat(first.awaitExit().getLinesOfCleanRun()).hasSize(4);
      assertThat(second.awaitExit().getLinesOfCleanRun()).hasSize(4);
    }
  }

  @Test
  void execBecomesARankAndPrintsNothingOfItsOwn() {
    try (var zero = createExecCommand(0).start();
        var one = createExecCommand(1).start()) {
      assertThat(zero.awaitExit().getLinesOfCleanRun()).containsExactly("rank 0 of 2, 2 here");
      assertThat(one.awaitExit().getLinesOfCleanRun()).containsExactly("rank 1 of 2, 2 here");
    }
  }

  private static Command createExecCommand(int rank) {
    return Command.tutti("exec")
        .addArguments(LaunchPrograms.getArguments("sum"))
        .withVariable("RANK", rank)
        .withVariable("WORLD_SIZE", 2)
        .withVariable("LOCAL_WORLD_SIZE", 2)
        .withVariable("TORCHELASTIC_RUN_ID", ProcessHandle.current().pid());
  }

  private static Command createRunCommand(int ranks, String scenario, Object... options) {
    return Command.tutti("run", "-n", ranks)
        .addArguments(options)
        .addArguments(LaunchPrograms.getArguments(scenario));
  }

  private static void assertCleanedUp(List<String> ranks) {
    Command.waitUntil(
        CLEANUP_TIMEOUT, () -> ranks.stream().noneMatch(LauncherProcessTest::isRunning));
    assertThat(ranks).noneMatch(LauncherProcessTest::isRunning);
    assertThat(Command.waitUntil(CLEANUP_TIMEOUT, () -> !Files.exists(parseJobDirectory(ranks))))
        .isTrue();
  }

  /** A zombie that nobody has reaped yet has no command. */
  private static boolean isRunning(String rank) {
    return ProcessHandle.of(parsePid(rank))
        .flatMap(process -> process.info().command())
        .isPresent();
  }

  private static long parsePid(String rank) {
    return Long.parseLong(rank.split(" ", 2)[0]);
  }

  private static Path parseJobDirectory(List<String> ranks) {
    return Path.of(ranks.getFirst().split(" ", 2)[1]);
  }
}
