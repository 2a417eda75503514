package dev.tutti.cli.measure;

import dev.tutti.cli.launcher.Launcher;
import dev.tutti.cli.measure.workload.BenchmarkCase;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;

/** A multi-process job that measures cases on request, and stays warm between requests. */
public final class BenchmarkJob implements AutoCloseable {
  private final Process process;
  private final Writer requests;
  private final BufferedReader replies;

  /** Starts {@code command}, which must implement the protocol of {@link TimingServer}. */
  public BenchmarkJob(List<String> command) {
    try {
      process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    requests = process.outputWriter();
    replies = process.inputReader();
  }

  public static BenchmarkJob startTutti(int rankCount, String transport) {
    return new BenchmarkJob(createCommand(rankCount, List.of("--transport", transport)));
  }

  /** Returns the {@code tutti run} command line, with {@code options}, that starts such a job. */
  public static List<String> createCommand(int rankCount, List<String> options) {
    Launcher.requireRankCount(rankCount);
    var command = new ArrayList<>(Launcher.getTuttiCommand());
    command.addAll(List.of("run", "-n", Integer.toString(rankCount)));
    command.addAll(options);
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), BenchmarkRank.class.getName()));
    return command;
  }

  /** The job warms up, and then measures for about {@code seconds}. */
  public double measureMicros(BenchmarkCase benchmarkCase, double seconds) {
    return measureMicros(benchmarkCase.toString(), seconds);
  }

  /** Sends a request that need not be a {@link BenchmarkCase}. */
  public double measureMicros(String request, double seconds) {
    try {
      requests.append(seconds + " " + request + "\n").flush();
      for (String line; (line = replies.readLine()) != null; ) {
        if (line.matches("\\d+\\.\\d+(E-?\\d+)?")) {
          return Double.parseDouble(line);
        }
        System.err.println(line);
      }
      throw new IOException("the job exited while measuring " + request.strip());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the launcher process, whose descendants are the ranks. */
  public ProcessHandle getLauncher() {
    return process.toHandle();
  }

  /** Waits for the job to end. */
  @Override
  public void close() {
    try {
      requests.close();
    } catch (IOException _) {
      // The job has already exited and printed the cause.
    }
    process.onExit().join();
  }
}
