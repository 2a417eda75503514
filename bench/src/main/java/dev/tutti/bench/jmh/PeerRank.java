package dev.tutti.bench.jmh;

import dev.tutti.Job;
import dev.tutti.Rendezvous;
import dev.tutti.cli.measure.workload.Workload;
import java.util.List;
import java.util.stream.Stream;

/**
 * The main class of every rank but JMH's fork, with the arguments {@code RANK SIZE FAMILY REQUEST}.
 * It repeats a workload until it reaches the iteration count that the fork sends at the end. That
 * count travels through standard input, so that no control message is among the timed calls.
 */
final class PeerRank {
  /** Distinguishes a reply from what the JVM prints. */
  static final String REPLY_PREFIX = "reply ";

  private static volatile long iterationCount = Long.MAX_VALUE;

  private PeerRank() {}

  static void main(String[] args) {
    int rankCount = Integer.parseInt(args[1]);
    Job.run(
        Rendezvous.of(
            Integer.parseInt(args[0]), rankCount, record -> exchangeRecords(record, rankCount)),
        world -> {
          Workload workload = WorkloadFamily.valueOf(args[2]).createWorkload(world, args[3]);
          Thread.ofPlatform().daemon().start(PeerRank::receiveIterationCount);
          for (long iteration = 0; iteration < iterationCount; iteration++) {
            workload.runIteration(iteration);
          }
        });
  }

  private static List<String> exchangeRecords(String record, int rankCount) {
    IO.println(REPLY_PREFIX + record);
    return Stream.generate(IO::readln).limit(rankCount).toList();
  }

  /** If the fork dies instead, the pending call fails. */
  private static void receiveIterationCount() {
    String line = IO.readln();
    if (line != null) {
      iterationCount = Long.parseLong(line);
      IO.println(REPLY_PREFIX + line);
    }
  }
}
