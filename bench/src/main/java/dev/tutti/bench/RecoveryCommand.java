package dev.tutti.bench;

import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Each sample is the first recovery of a new job, so it includes the loading of classes. */
@Command(
    name = "recovery",
    description =
        "Measures the time from kill -9 until every survivor has finished the next attempt's first collective.")
final class RecoveryCommand implements Callable<Integer> {
  private static final int HOST_COUNT = 3;

  private record AttemptLine(int rank, long pid, long timeNs) {}

  @Option(names = "-n", description = "The number of ranks. Default: ${DEFAULT-VALUE}.")
  int rankCount = 4;

  @Option(names = "--samples", description = "Jobs for each victim. Default: ${DEFAULT-VALUE}.")
  int sampleCount = 5;

  @Option(names = "--seconds", description = "The time before the kill. Default: ${DEFAULT-VALUE}.")
  double secondsBeforeKill = 2;

  @Option(
      names = "--hosts",
      description = "Divides the ranks among three hosts. Run it under tests/cluster/hosts.")
  boolean severalHosts;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (rankCount < 2 || sampleCount < 1 || (severalHosts && rankCount % HOST_COUNT != 0)) {
      System.err.println(
          "-n must be 2 or more, and a multiple of 3 with --hosts; --samples must be positive");
      return 2;
    }
    for (int victim : new int[] {0, rankCount - 1}) {
      var samplesMs = new ArrayList<Long>();
      while (samplesMs.size() < sampleCount) {
        samplesMs.add(measureRecoveryNs(victim) / 1_000_000);
      }
      samplesMs.sort(null);
      IO.println(
          "%d ranks, rank %d killed: median %d ms of %s"
              .formatted(rankCount, victim, samplesMs.get(sampleCount / 2), samplesMs));
    }
    return 0;
  }

  /** On Linux, {@code nanoTime} is the same clock in every process. */
  private long measureRecoveryNs(int victim) throws IOException, InterruptedException {
    Process job = createProcessBuilder().redirectErrorStream(true).start();
    try (BufferedReader output = job.inputReader()) {
      ProcessHandle victimProcess =
          readAttempt(output, 0, rankCount).stream()
              .filter(line -> line.rank == victim)
              .findFirst()
              .flatMap(line -> ProcessHandle.of(line.pid))
              .orElseThrow();
      Thread.sleep((long) (secondsBeforeKill * 1000));
      long killNs = System.nanoTime();
      victimProcess.destroyForcibly();
      List<AttemptLine> survivors = readAttempt(output, 1, rankCount - 1);
      job.waitFor();
      return survivors.stream().mapToLong(AttemptLine::timeNs).max().orElseThrow() - killNs;
    } finally {
      job.descendants().forEach(ProcessHandle::destroyForcibly);
      job.destroy();
    }
  }

  private ProcessBuilder createProcessBuilder() {
    String tutti = Checkout.resolvePath("tutti").toString();
    var command =
        new ArrayList<>(
            severalHosts
                ? List.of("launch", "variables", tutti, "exec")
                : List.of(tutti, "run", "-n", Integer.toString(rankCount)));
    command.addAll(
        List.of(
            "-cp",
            Checkout.resolvePath("build/bench/bench.jar").toString(),
            RecoveryBenchmarkRank.class.getName()));
    var builder = new ProcessBuilder(command);
    builder.environment().put("PER_HOST", Integer.toString(rankCount / HOST_COUNT));
    return builder;
  }

  private static List<AttemptLine> readAttempt(BufferedReader output, int index, int lineCount)
      throws IOException {
    var lines = new ArrayList<AttemptLine>();
    var otherOutput = new StringBuilder();
    while (lines.size() < lineCount) {
      String line = output.readLine();
      if (line == null) {
        throw new IOException("The job ended before attempt " + index + ":\n" + otherOutput);
      } else if (line.startsWith(index + " ")) {
        String[] fields = line.split(" ", -1);
        lines.add(
            new AttemptLine(
                Integer.parseInt(fields[1]), Long.parseLong(fields[2]), Long.parseLong(fields[3])));
      } else {
        otherOutput.append(line).append('\n');
      }
    }
    return lines;
  }
}
