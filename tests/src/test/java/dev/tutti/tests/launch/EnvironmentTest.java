package dev.tutti.tests.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.aeron.common.RankDirectory;
import dev.tutti.tests.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands under unusual locales, limits, directories and output streams. */
@Tag("slow")
class EnvironmentTest {
  private static final Object[] PROGRAM = {
    "-cp", LaunchPrograms.CLASSES, EnvironmentPrograms.class.getName()
  };

  @TempDir Path temporaryDirectory;

  @ParameterizedTest
  @CsvSource({"exec, C", "exec, ''", "exec, C.UTF-8", "run -n 1, C"})
  void variablesAndArgumentsKeepTheirBytes(String subcommand, String locale) {
    String script =
        """
        unset LANG LC_CTYPE LC_ALL
        [[ -z $1 ]] || export LC_ALL=$1
        SAMPLE=$'\\xc3\\xa9' BINARY=$'\\xff' exec "$0" %s -x OPTION=$'\\xc3\\xa9' "${@:2}" bytes $'\\xc3\\xa9'
        """
            .formatted(subcommand);
    List<String> lines =
        createShellCommand(script)
            .addArguments(locale)
            .addArguments(PROGRAM)
            .run()
            .getLinesOfCleanRun();

    String encodedLetter = "\u00c3\u00a9";
    List<String> variables = decodeStrings(lines.getFirst());
    assertThat(variables.stream().filter(entry -> entry.matches("(SAMPLE|BINARY|OPTION)=.*")))
        .containsExactlyInAnyOrder(
            "SAMPLE=" + encodedLetter, "BINARY=\u00ff", "OPTION=" + encodedLetter);
    assertThat(variables.stream().filter(entry -> entry.startsWith("LC_ALL=")).toList())
        .isEqualTo(locale.isEmpty() ? List.of() : List.of("LC_ALL=" + locale));
    assertThat(decodeStrings(lines.getLast())).endsWith("bytes", encodedLetter);
  }

  @ParameterizedTest
  @CsvSource({
    "beforeJob, 2, auto, 2",
    "rendezvous, 1, auto, 2",
    "duringJob, 2, auto, 2",
    "duringJob, 2, udp, 1"
  })
  void jobsFinishAfterTheirSharedMemoryDirectoryIsDeleted(
      String phase, int pausedRankCount, String transport, int localRankCount) throws IOException {
    Path resumeFile = temporaryDirectory.resolve("resume");
    var command = Command.tutti("run", "-n", 2, "--transport", transport).addArguments(PROGRAM);
    try (var job = command.addArguments(phase, resumeFile).start()) {
      Path jobDirectory = Path.of(job.awaitLines(pausedRankCount).getFirst());
      if (phase.equals("rendezvous")) {
        Path socket = jobDirectory.resolve("rendezvous/socket");
        assertThat(Command.waitUntil(Duration.ofSeconds(60), () -> Files.exists(socket))).isTrue();
      }
      RankDirectory.delete(jobDirectory);
      Files.createFile(resumeFile);

      assertThat(job.awaitExit().getLinesOfCleanRun().stream().skip(pausedRankCount))
          .hasSize(4)
          .containsOnly("local ranks: " + localRankCount);
      assertThat(jobDirectory).doesNotExist();
    }
  }

  @Test
  void ranksExitWithKilledLauncherAfterJobDirectoryIsDeleted() {
    var command = Command.tutti("run", "-n", 2).addArguments(PROGRAM);
    try (var job =
        command.addArguments("duringJob", temporaryDirectory.resolve("absent")).start()) {
      RankDirectory.delete(Path.of(job.awaitLines(2).getFirst()));
      List<ProcessHandle> ranks = job.process().children().toList();
      job.process().destroyForcibly();
      try {
        Command.waitUntil(
            Duration.ofSeconds(20), () -> ranks.stream().noneMatch(EnvironmentTest::isRunning));
        assertThat(ranks).hasSize(2).noneMatch(EnvironmentTest::isRunning);
      } finally {
        ranks.forEach(ProcessHandle::destroyForcibly);
      }
    }
  }

  @Test
  void execRunsWithLongTemporaryDirectory() throws IOException {
    Path directory = Files.createDirectory(temporaryDirectory.resolve("d".repeat(120)));
    try (var first = createExecCommand(0, directory).start();
        var second = createExecCommand(1, directory).start()) {
      assertThat(first.awaitExit().getLinesOfCleanRun()).containsExactly("rank 0 of 2, 2 here");
      assertThat(second.awaitExit().getLinesOfCleanRun()).containsExactly("rank 1 of 2, 2 here");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "96, run -n 32",
    "96, exec",
    "24, exec",
    "48, run -n 12 examples/Mean.java",
    // These limits suffice for the sockets, but not for the UDP logs as well.
    "220, exec --transport udp",
    "340, exec --transport network"
  })
  void descriptorLimitIsReported(int limit, String subcommand) {
    var command =
        createShellCommand("ulimit -n " + limit + "; exec \"$0\" " + subcommand + " \"$@\"")
            .addArguments(LaunchPrograms.getArguments("sum"))
            .withVariable("XDG_CACHE_HOME", temporaryDirectory)
            .withVariable("RANK", 0)
            .withVariable("WORLD_SIZE", 64)
            .withVariable("LOCAL_WORLD_SIZE", 64);
    assertThat(command.run().getErrorOfFailedRun())
        .contains("file descriptors", "ulimit -n")
        .hasLineCount(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--help",
        "--version",
        "completion",
        "algorithms",
        "tune barrier --simulate -n 2",
        "verify bcast=binomial -n 2",
        "simulate bcast=binomial -n 2",
        "show bcast=binomial -n 2",
        "bench -n 1 -c barrier -b 8 -m plans --memory arrays --seconds 0.001",
        "run -n 1 \"$@\""
      })
  void failedWriteToStandardOutputIsAnError(String arguments) {
    var command = createShellCommand("exec \"$0\" " + arguments + " >/dev/full");
    var result = command.addArguments(LaunchPrograms.getArguments("sum")).run();
    assertThat(result.err()).startsWith("tutti: Cannot write to standard output: ").hasLineCount(1);
    assertThat(result.exitCode()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"algorithms", "run -n 1 \"$@\""})
  void closedPipeExitsSilentlyWithSigpipeCode(String arguments) {
    String script = "exec 3> >(true); wait $!; exec \"$0\" " + arguments + " >&3";
    var result = createShellCommand(script).addArguments(LaunchPrograms.getArguments("sum")).run();
    assertThat(result.err()).isEmpty();
    assertThat(result.exitCode()).isEqualTo(141);
  }

  /** In {@code script}, {@code $0} is the {@code tutti} command. */
  private static Command createShellCommand(String script) {
    return Command.of("bash", "-c", script, Command.TUTTI);
  }

  private static Command createExecCommand(int rank, Path javaTemporaryDirectory) {
    return Command.tutti("exec", "-J", "-Djava.io.tmpdir=" + javaTemporaryDirectory)
        .addArguments(LaunchPrograms.getArguments("sum"))
        .withVariable("RANK", rank)
        .withVariable("WORLD_SIZE", 2)
        .withVariable("LOCAL_WORLD_SIZE", 2);
  }

  /** Returns one character for each byte of each NUL-terminated string. */
  private static List<String> decodeStrings(String hex) {
    byte[] bytes = HexFormat.ofDelimiter(" ").parseHex(hex);
    return new String(bytes, ISO_8859_1).replace('\0', '\n').lines().toList();
  }

  /** A zombie has no command. */
  private static boolean isRunning(ProcessHandle process) {
    return process.info().command().isPresent();
  }
}
