package dev.tutti.cli;

import dev.tutti.cli.launcher.Launcher;
import dev.tutti.launch.Setting;
import dev.tutti.trace.TraceSeries;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "run",
    description = "Starts N ranks on this host, by default each in its own JVM.",
    customSynopsis = "tutti run -n N [OPTION...] PROGRAM [ARG...]",
    footerHeading = "%nExamples:%n",
    footer = {
      "  tutti run -n 4 examples/Heat.java",
      "  tutti run -n 8 --ranks-per-jvm 8 examples/Heat.java",
      "  tutti run -n 8 -l --using allreduce=recexch:radix=4 app.jar input.csv",
      "  tutti run -n 2 -J -Xlog:gc:gc-%%r.log -cp 'lib/*' org.example.Main"
    })
final class RunCommand implements Callable<Integer> {
  @Option(
      names = {"-n", "-np"},
      required = true,
      paramLabel = "N",
      description = "The number of ranks.")
  int rankCount;

  @Option(
      names = {"-l", "--label"},
      description = "Prefixes each line of output with its rank.")
  boolean labelled;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "Terminates the job after this time, with exit code 124.")
  @Nullable Double timeoutSeconds;

  @Option(
      names = "--max-restarts",
      paramLabel = "N",
      description =
          "Replaces a lost rank of an elastic job, or starts any other failed job again, N times in all. Default: 0.")
  int maxRestartCount;

  @Mixin RankOptions rankOptions = new RankOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    var jvm = rankOptions.createRankJvm();
    var launcher = new Launcher(rankCount, jvm);
    launcher.setLabelled(labelled);
    launcher.setMaxRestartCount(maxRestartCount);
    if (timeoutSeconds != null) {
      launcher.setTimeout(Duration.ofMillis((long) Math.ceil(timeoutSeconds * 1000)));
    }
    Path trace = jvm.loadSettings().path(Setting.TRACE).orElse(null);
    if (trace != null) {
      var traces = new TraceSeries(trace);
      traces.checkWritable();
      traces.removeAllLogs();
      launcher.setOnJobEnd(() -> assembleTraces(traces));
    }
    return launcher.run(rankOptions.program, rankOptions.arguments);
  }

  /** A failure is reported, but does not change the job's exit code. */
  private static void assembleTraces(TraceSeries traces) {
    try {
      List<Path> written = traces.assembleAll();
      if (written.isEmpty()) {
        System.err.println("tutti: no job started, so there is no trace " + traces.firstTrace());
      }
      printLaterTraces(
          written.stream().filter(trace -> !trace.equals(traces.firstTrace())).toList(),
          new PrintWriter(System.err, true, System.err.charset()));
    } catch (IOException e) {
      System.err.println("tutti: " + e.getMessage());
    }
  }

  static void printLaterTraces(List<Path> traces, PrintWriter out) {
    if (traces.size() == 1) {
      out.println("tutti: the trace of a later job is " + traces.getFirst());
    } else if (traces.size() > 1) {
      out.printf(
          "tutti: the traces of later jobs are %s to %s%n", traces.getFirst(), traces.getLast());
    }
  }
}
