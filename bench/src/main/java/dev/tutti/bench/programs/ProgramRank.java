package dev.tutti.bench.programs;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.util.Arrays;
import java.util.Locale;

/**
 * The main class of a program's job, as bench/peers/programs/program.h is for MPI. Its arguments
 * are {@code PROGRAM RUN_COUNT ITERATION_COUNT PARAMETER...}. Rank 0 prints a line for each run:
 * the ranks' mean seconds, their minimum seconds in communication, and the results.
 */
public final class ProgramRank {
  private ProgramRank() {}

  static void main(String[] args) {
    Job.run(world -> {
      String output = runProgram(world, args);
      if (world.rank() == 0) {
        IO.print(output);
      }
    });
  }

  static String runProgram(Communicator world, String... args) {
    int runCount = Integer.parseInt(args[1]);
    int iterationCount = Integer.parseInt(args[2]);
    int[] parameters = Arrays.stream(args).skip(3).mapToInt(Integer::parseInt).toArray();
    var timer = new CommunicationTimer();
    Program program =
        ProgramKind.valueOf(args[0].toUpperCase(Locale.ROOT))
            .createProgram(world, timer, parameters);
    world.barrier().join();
    double[][] rows = new double[runCount][];
    double[] communicationSeconds = new double[runCount];
    for (int run = 0; run < runCount; run++) {
      long communicationStartNs = timer.getElapsedNs();
      long startNs = System.nanoTime();
      double[] results = program.run(iterationCount);
      long elapsedNs = System.nanoTime() - startNs;
      rows[run] = new double[2 + results.length];
      rows[run][0] = (double) elapsedNs / 1e9 / world.size();
      communicationSeconds[run] = (double) (timer.getElapsedNs() - communicationStartNs) / 1e9;
      System.arraycopy(results, 0, rows[run], 2, results.length);
    }
    world.allReduce(Span.of(rows), Op.SUM).join();
    // The other ranks' times include waiting for the rank that computes longest.
    world.allReduce(Span.of(communicationSeconds), Op.MIN).join();
    var output = new StringBuilder();
    for (int run = 0; world.rank() == 0 && run < runCount; run++) {
      rows[run][1] = communicationSeconds[run];
      for (double value : rows[run]) {
        output.append(value).append(' ');
      }
      output.append('\n');
    }
    return output.toString();
  }
}
