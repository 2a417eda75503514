package dev.tutti.tests.show;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Job;
import dev.tutti.cli.Tutti;
import dev.tutti.tests.Command;
import dev.tutti.tests.Command.CommandResult;
import dev.tutti.tests.Jobs;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class ShowCommandTest {
  private static final String HANGING_PROGRAM =
      """
      import dev.tutti.*;

      void main() {
        Job.run(world -> {
          world.barrier().join();
          var second = world.rank() == 1 ? null : world.barrier();
          IO.println(ProcessHandle.current().pid());
          Thread.sleep(600_000);
        });
      }
      """;

  @TempDir Path directory;

  @Test
  void traceOfProcessesNamesStraggler() throws IOException {
    Path trace = directory.resolve("trace.json");
    Command.tutti("run", "-n", 3, "--trace", trace, "examples/Straggler.java")
        .run()
        .getLinesOfCleanRun();

    assertThat(ChromeTrace.read(trace).getSlices("operation")).hasSize(15);
    assertThat(runShow(trace).out()).contains("3 ranks, 5 operations", "waited most for rank");
    assertThat(runShow(trace, "--operation", 5).out())
        .contains("#5 allreduce", "communicator world, call 5", "waited most for rank 2");
    assertThat(runShow(trace, "-o", trace).getErrorOfFailedRun())
        .contains("would overwrite the trace");
    assertThat(runShow(trace, "--operation", 6).getErrorOfFailedRun()).contains("has 5 operations");
    assertThat(directory.toFile().list()).containsExactly("trace.json");
  }

  @Tag("slow")
  @Test
  void everyJobOfEveryRestartKeepsItsTrace() {
    Path trace = directory.resolve("run.json");
    var result =
        Jobs.createRunCommand(2, TwoJobsProgram.class, "--max-restarts", 1, "--trace", trace)
            .withDirectory(directory)
            .run()
            .assertSuccess();

    assertThat(result.err()).contains("run.job-3.json to", "run.job-4.json");
    assertThat(runShow(trace).err()).contains("run.job-2.json to", "run.job-4.json");
    assertThat(Stream.of("run", "run.job-2", "run.job-3", "run.job-4"))
        .map(name -> ChromeTrace.read(directory.resolve(name + ".json")).getSlices("operation"))
        .map(List::size)
        .containsExactly(2, 4, 2, 4);
  }

  /** Rank 0 fails once, after both jobs. */
  static final class TwoJobsProgram {
    static void main() throws IOException {
      Job.run(world -> world.barrier().join());
      boolean fails;
      try (var job = Job.open()) {
        fails = job.world().rank() == 0 && new File("failed").createNewFile();
        job.world().barrier().join();
        job.world().barrier().join();
      }
      System.exit(fails ? 3 : 0);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"TERM", "KILL"})
  void killedJobProducesTrace(String signal) throws IOException {
    Path trace = directory.resolve("trace.json");
    Path program = Files.writeString(directory.resolve("Hangs.java"), HANGING_PROGRAM);
    String expectedFinding = "never finished on rank 0; rank 1 never started it";
    try (var job = Command.tutti("run", "-n", 2, "--trace", trace, program).start()) {
      List<String> pids = job.awaitLines(2);
      assertThat(runShow(trace).out()).as("while it runs").contains(expectedFinding);
      Files.delete(trace);

      Command.sendSignal(signal, job.process().pid());
      job.awaitExit();
      assertThat(
              Command.waitUntil(
                  Duration.ofSeconds(10),
                  () ->
                      pids.stream()
                          .allMatch(pid -> ProcessHandle.of(Long.parseLong(pid)).isEmpty())))
          .isTrue();
    }

    assertThat(Files.exists(trace)).isEqualTo(signal.equals("TERM"));
    assertThat(runShow(trace).out()).contains("on rank 0; rank 1 never started it");
    ChromeTrace.read(trace);
  }

  @Test
  @Tag("integration")
  void hangOfTheManualShowsItsCycleAndTheMessageWithTheWrongTag() {
    Path trace = directory.resolve("hang.json");
    try (var _ =
        Command.tutti("run", "-n", 4, "--trace", trace, "examples/debugging/Hang.java").start()) {
      Command.waitUntil(
          Duration.ofSeconds(60),
          () ->
              runShow(trace)
                          .out()
                          .lines()
                          .filter(line -> line.matches("UNMATCHED.*Hang.java:\\d+"))
                          .count()
                      == 4
                  && runShow(trace).out().contains("ranks 1-3 wait for rank 0 in"));

      assertThat(runShow(trace, "-o", directory.resolve("hang.html")).out())
          .containsPattern("rank 0 waits for rank 3 in .* tag 0\\) at Hang.java:18 \\(in a cycle")
          .containsPattern("UNMATCHED: 8 B from rank 3 to rank 0, .* tag 4\\) at Hang.java:17");
    }
  }

  @Test
  @Tag("integration")
  void mismatchOfTheManualNamesTheLineOfEachCall() {
    Path trace = directory.resolve("mismatch.json");
    var run = Command.tutti("run", "-n", 4, "--trace", trace, "examples/debugging/Mismatch.java");
    assertThat(run.run().getErrorOfFailedRun()).contains("Mismatched collectives");

    assertThat(runShow(trace).out())
        .contains(
            "the ranks made different calls",
            "rank 0: bcast(1 × INT32, root 0) at Mismatch.java:10",
            "allreduce(1 × FLOAT64, MAX) at Mismatch.java:12");
  }

  @Test
  void faultsArePrintedWhenAFileIsWrittenAndSavedPictureOpens() throws IOException {
    String source = Files.readString(Command.REPOSITORY_ROOT.resolve("examples/OwnAlgorithm.java"));
    Path program = directory.resolve("OwnAlgorithm.java");
    Files.writeString(program, source.replaceFirst(".*me.previous\\(\\).send.*\n", ""));
    Path picture = directory.resolve("picture.json");
    String expected = "has no send\n  at OwnAlgorithm.java:28\n  60 times, on ranks 0-11";

    assertThat(runShow(program, "-n", 12, "-o", picture).out()).contains(expected);
    assertThat(runShow(picture).out()).contains(expected, "rank 0 !", "rank 11!");
  }

  /** The iteration order of the JDK's immutable maps differs between JVMs, but not within one. */
  @Test
  void anotherJvmWritesTheSameBytes() {
    Path local = directory.resolve("local.html");
    Path remote = directory.resolve("remote.html");

    runShow("allreduce=ring", "-n", 16, "-o", local);
    Command.tutti("show", "allreduce=ring", "-n", 16, "-o", remote).run().getLinesOfCleanRun();

    assertThat(local).hasSameBinaryContentAs(remote);
  }

  @Test
  void programWritesPictureOfPlan() {
    Path page = directory.resolve("plan.html");
    var run =
        Command.tutti("run", "-n", 2, "--using", "allreduce=ring", "examples/Draw.java", page);

    assertThat(String.join("\n", run.run().getLinesOfCleanRun()))
        .contains("allreduce=ring", "4 messages, 64 KiB sent", "rank 1 ");
    assertThat(page).content().contains("<title>allreduce(4096 × FLOAT64, SUM)");
  }

  @Test
  void collectiveNameExpandsToSupportingAlgorithms() {
    assertThat(runShow("allreduce", "-n", 3, "--op", "ordered").out())
        .contains("allreduce=recursive_doubling")
        .doesNotContain("allreduce=ring");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          bcast=binomial                          | with -n
          bcast=nothing -n 4                      | has no algorithm 'nothing'
          allreduce=ring -n 4 --op ordered        | commutative
          bcast=binomial -n 4 -o a.pdf            | .html, .svg, .dot, .goal or .json
          bcast=binomial -n 4 -o no/such/a.html   | there is no directory
          alltoall=pairwise -n 1000 -o a.html     | too large to draw
          bcast=binomial -n 4 --operation 1       | only to a trace
          pom.xml                                 | cannot be read as a trace
          """)
  void invalidArgumentsProduceOneLineError(String arguments, String cause) {
    assertThat(runShow((Object[]) arguments.split(" ")).getErrorOfFailedRun())
        .contains(cause)
        .hasLineCount(1);
  }

  private static CommandResult runShow(Object... arguments) {
    String[] commandLine =
        Stream.concat(Stream.of("show"), Stream.of(arguments).map(Object::toString))
            .toArray(String[]::new);
    var out = new StringWriter();
    var err = new StringWriter();
    int exitCode =
        Tutti.createCommandLine(commandLine)
            .setOut(new PrintWriter(out, true))
            .setErr(new PrintWriter(err, true))
            .execute(commandLine);
    return new CommandResult(exitCode, out.toString(), err.toString());
  }
}
