package dev.tutti.bench;

import dev.tutti.bench.model.Trial;
import dev.tutti.cli.measure.BenchmarkJob;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Measures trials, reusing a job for those that need a warm one. A failed trial gives NaN. */
final class TrialRunner {
  private static final int START_COUNT = 5;

  private final WarmJobPool jobs;
  private final RunLimits limits;
  private final List<String> runOptions;
  private final double seconds;

  TrialRunner(WarmJobPool jobs, RunLimits limits, List<String> runOptions, double seconds) {
    this.jobs = jobs;
    this.limits = limits;
    this.runOptions = runOptions;
    this.seconds = seconds;
  }

  double measureTrial(Trial trial) {
    if (trial.quantity() == Trial.Quantity.START_TO_EXIT_SECONDS) {
      return measureStartToExitSeconds(SubjectCommands.createStartupCommand(trial, runOptions));
    }
    JobCommand command = SubjectCommands.createBenchmarkCommand(trial, runOptions);
    String call = trial.benchmarkCase().toString();
    if (trial.isWarm()) {
      return jobs.measureMicros(new JobRequest(command, call), seconds);
    }
    // The other name makes the pool start another job than the warm one.
    var coldCommand = new JobCommand("a new job of " + command.name(), command.arguments());
    double value =
        jobs.measure(
            new JobRequest(coldCommand, call),
            seconds,
            job -> {
              double microseconds = job.measureMicros(call, seconds);
              return trial.quantity() == Trial.Quantity.MICROSECONDS
                  ? microseconds
                  : measureTotalMib(job) / trial.rankCount();
            });
    jobs.closeJob(coldCommand);
    return value;
  }

  /** Returns the median, which excludes a first start that builds or compiles. */
  private double measureStartToExitSeconds(JobCommand command) {
    var boundedCommand =
        new ArrayList<>(List.of("timeout", limits.getTimeout(0).toSeconds() + "s"));
    boundedCommand.addAll(command.arguments());
    try {
      return DoubleStream.generate(
              () -> {
                long startNs = System.nanoTime();
                Checkout.runCommand(boundedCommand);
                return (System.nanoTime() - startNs) / 1e9;
              })
          .limit(START_COUNT)
          .sorted()
          .toArray()[START_COUNT / 2];
    } catch (UncheckedIOException e) {
      jobs.recordFailure(new JobRequest(command, "start to exit"), String.valueOf(e.getMessage()));
      return Double.NaN;
    }
  }

  /** The ranks' processes are the leaves of the process tree. */
  private static double measureTotalMib(BenchmarkJob job) {
    return job.getLauncher()
        .descendants()
        .filter(process -> process.children().findAny().isEmpty())
        .mapToDouble(TrialRunner::readPssMib)
        .sum();
  }

  private static double readPssMib(ProcessHandle process) {
    try (Stream<String> lines = Files.lines(Path.of("/proc/" + process.pid(), "smaps_rollup"))) {
      String pss = lines.filter(line -> line.startsWith("Pss:")).findFirst().orElseThrow();
      return Long.parseLong(pss.replaceAll("\\D", "")) / 1024.0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
