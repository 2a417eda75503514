package dev.tutti.cli;

import dev.tutti.cli.measure.BenchmarkJob;
import dev.tutti.cli.measure.LogGPCalibration;
import dev.tutti.dsl.Algorithm;
import dev.tutti.schedule.Opcode;
import dev.tutti.simulate.LogGP;
import dev.tutti.simulate.Simulator;
import dev.tutti.simulate.Timeline;
import dev.tutti.verify.Scenario;
import dev.tutti.verify.StepId;
import dev.tutti.verify.access.VerifierAccess;
import dev.tutti.verify.model.ScheduleGraph;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "simulate",
    description = "Predicts a call's time under the LogGP model.",
    sortOptions = false,
    footerHeading = "%nExamples:%n",
    footer = {
      "  tutti simulate allreduce=recexch -n 65536 --loggp L=1500,G=0.08",
      "  tutti simulate bcast -n 64 --bytes 1M",
      "  tutti simulate allreduce -n 2 --bytes 64K --measure --compare"
    })
final class SimulateCommand implements Callable<Integer> {
  @Parameters(paramLabel = "SPEC|COLLECTIVE|FILE.java", description = "The algorithms to simulate.")
  String argument = "";

  @Mixin CallOptions callOptions = new CallOptions();
  @Mixin LogGPOptions logGPOptions = new LogGPOptions();

  @Option(names = "--measure", description = "Measures the LogGP parameters on this host first.")
  boolean measure;

  @Option(
      names = "--compare",
      description = "Also measures the call on this host, and prints the prediction error.")
  boolean compare;

  @Option(names = "--path", description = "Lists the steps of the critical path.")
  boolean printCriticalPath;

  @Spec
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  CommandSpec commandSpec;

  @Override
  public Integer call() throws IOException {
    List<Algorithm> algorithms = AlgorithmResolver.resolve(argument);
    List<Scenario> scenarios = algorithms.stream().map(callOptions::createScenario).toList();
    String transport = callOptions.udp ? "network" : "ipc";
    if (compare) {
      scenarios.forEach(LogGPCalibration::requireMeasurable);
    }
    LogGP parameters =
        logGPOptions.applyTo(
            measure ? LogGPCalibration.measureParameters(transport) : LogGP.SHARED_MEMORY);
    PrintWriter out = commandSpec.commandLine().getOut();
    int rejectedCount = 0;
    try (BenchmarkJob job =
        compare ? BenchmarkJob.startTutti(callOptions.createPlacement().size(), transport) : null) {
      for (Scenario scenario : scenarios) {
        try {
          simulateScenario(scenario, parameters, job, out);
        } catch (IllegalArgumentException e) {
          if (scenarios.size() == 1) {
            throw e;
          }
          out.println(e.getMessage());
          rejectedCount++;
        }
      }
    }
    if (rejectedCount == scenarios.size()) {
      throw new IllegalArgumentException(
          "no algorithm of " + argument + " can be simulated for this call");
    }
    out.println("with --loggp " + parameters);
    return 0;
  }

  private void simulateScenario(
      Scenario scenario, LogGP parameters, @Nullable BenchmarkJob job, PrintWriter out) {
    ScenarioLimits.requireWithinLimits(scenario);
    ScheduleGraph graph = VerifierAccess.getGraph(scenario.ensemble());
    Timeline timeline = Simulator.simulate(VerifierAccess.createEnsemble(graph), parameters);
    int[] sends =
        IntStream.range(0, graph.vertices())
            .filter(vertex -> graph.kind(vertex) == Opcode.SEND)
            .toArray();
    double micros = timeline.totalNs() / 1e3;
    out.printf(
        "%,12.3f us  %s: %,d messages, %,d B sent%n",
        micros, scenario, sends.length, IntStream.of(sends).mapToLong(graph::bytes).sum());
    if (job != null) {
      double measuredMicros = LogGPCalibration.measureMicros(job, scenario);
      out.printf(
          "%,12.3f us  measured; the prediction is off by %+.0f%%%n",
          measuredMicros, 100 * (micros / measuredMicros - 1));
    }
    for (StepId id : printCriticalPath ? timeline.criticalPath() : List.<StepId>of()) {
      double endMicros = timeline.endNs(id.rank(), id.step()) / 1e3;
      out.printf(
          "%,12.3f us    %s%n", endMicros, graph.describe(graph.vertex(id.rank(), id.step())));
    }
  }
}
