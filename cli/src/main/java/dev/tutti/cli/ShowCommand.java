package dev.tutti.cli;

import dev.tutti.dsl.Algorithm;
import dev.tutti.show.Picture;
import dev.tutti.show.access.PictureAccess;
import dev.tutti.show.predict.ScenarioRenderer;
import dev.tutti.show.render.AtomicFileWriter;
import dev.tutti.show.render.DrawingFile;
import dev.tutti.show.render.OutputFormat;
import dev.tutti.show.render.TextTimelineWriter;
import dev.tutti.trace.TraceAssembler;
import dev.tutti.trace.TraceSeries;
import dev.tutti.verify.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "show",
    description = "Draws algorithms' schedules, or the trace of a run.",
    sortOptions = false,
    footerHeading = "%nExamples:%n",
    footer = {
      "  tutti show bcast=binomial -n 8",
      "  tutti show allreduce=ring allreduce=recexch -n 16 --bytes 64K -o both.html",
      "  tutti show MyAlgorithm.java -n 5 -o schedule.svg",
      "  tutti show trace.json -o run.html"
    })
final class ShowCommand implements Callable<Integer> {
  @Parameters(
      arity = "1..*",
      paramLabel = "SPEC|COLLECTIVE|FILE.java|TRACE",
      description = "Algorithms to compare, or one trace or .json picture.")
  List<String> arguments = new ArrayList<>();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "An .html, .svg, .dot, .goal or .json file. Default: the terminal.")
  @Nullable Path output;

  @Mixin CallOptions callOptions = new CallOptions();
  @Mixin LogGPOptions logGPOptions = new LogGPOptions();

  @Option(
      names = "--operation",
      paramLabel = "NUMBER",
      description = "Draws only this operation of a trace.")
  @Nullable Integer operationNumber;

  @Spec
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  CommandSpec commandSpec;

  @Override
  public Integer call() throws IOException {
    OutputFormat format = output == null ? null : OutputFormat.of(output);
    if (output != null) {
      AtomicFileWriter.checkWritable(output);
    }
    // Algorithms need a rank count, and a trace has its own.
    Picture picture =
        callOptions.rankCount == null
            ? drawTrace()
            : ScenarioRenderer.render(createScenarios(), logGPOptions.getParameters(), format);
    if (output == null) {
      commandSpec.commandLine().getOut().append(picture.toString()).flush();
    } else {
      picture.write(output);
      String faults = TextTimelineWriter.renderFaults(PictureAccess.getDrawings(picture));
      commandSpec.commandLine().getOut().append(faults).flush();
    }
    return 0;
  }

  private List<Scenario> createScenarios() throws IOException {
    List<Scenario> scenarios = new ArrayList<>();
    for (String argument : arguments) {
      if (operationNumber != null || isTrace(argument)) {
        throw new IllegalArgumentException(
            "-n applies only to algorithms, and --operation only to a trace, which has its own ranks");
      }
      List<Algorithm> algorithms = AlgorithmResolver.resolve(argument);
      List<Scenario> candidates = algorithms.stream().map(callOptions::createScenario).toList();
      List<Scenario> supported =
          candidates.stream()
              .filter(scenario ->
                  scenario.algorithm().refusal(scenario.call(0), scenario.ranks()).isEmpty())
              .toList();
      // Omit the algorithms that do not support the call. If none does, the first one reports why.
      scenarios.addAll(supported.isEmpty() ? candidates : supported);
    }
    scenarios.forEach(ScenarioLimits::requireWithinLimits);
    return scenarios;
  }

  private Picture drawTrace() throws IOException {
    String argument = arguments.getFirst();
    if (!isTrace(argument)) {
      throw new IllegalArgumentException(
          "there is no trace '"
              + argument
              + "'; to draw an algorithm, give the number of ranks with -n");
    }
    if (arguments.size() > 1) {
      throw new IllegalArgumentException("a trace must be the only argument, but got " + arguments);
    }
    Path trace = Path.of(argument);
    if (output != null
        && Files.exists(output)
        && Files.exists(trace)
        && Files.isSameFile(trace, output)) {
      throw new IllegalArgumentException("the picture would overwrite the trace " + trace);
    }
    if (DrawingFile.isPicture(trace)) {
      if (operationNumber != null) {
        throw new IllegalArgumentException(
            "--operation applies only to a trace, and " + trace + " is a picture");
      }
      return PictureAccess.createPicture(DrawingFile.read(trace));
    }
    if (TraceAssembler.hasLogs(trace)) {
      TraceAssembler.snapshot(trace);
    }
    RunCommand.printLaterTraces(
        new TraceSeries(trace).findLaterTraces(), commandSpec.commandLine().getErr());
    return operationNumber == null
        ? TraceAssembler.render(trace)
        : TraceAssembler.render(trace, operationNumber);
  }

  private static boolean isTrace(String argument) {
    Path file = Path.of(argument);
    return !argument.endsWith(".java")
        && (Files.isRegularFile(file) || TraceAssembler.hasLogs(file));
  }
}
