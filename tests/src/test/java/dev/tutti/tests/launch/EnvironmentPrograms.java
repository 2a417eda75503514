package dev.tutti.tests.launch;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.launch.process.RankAssignment;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;

/** The programs that {@link EnvironmentTest} runs, selected by the first argument. */
public final class EnvironmentPrograms {
  private EnvironmentPrograms() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    if (args[0].equals("bytes")) {
      for (String name : List.of("environ", "cmdline")) {
        byte[] content = Files.readAllBytes(Path.of("/proc/self", name));
        IO.println(HexFormat.ofDelimiter(" ").formatHex(content));
      }
      return;
    }
    String phase = args[0];
    Path resumeFile = Path.of(args[1]);
    RankAssignment assignment = RankAssignment.findCurrent().orElseThrow();
    if (phase.equals("beforeJob") || (phase.equals("rendezvous") && assignment.rank() == 1)) {
      pauseUntilExists(resumeFile, assignment);
    }
    Job.run(world -> {
      if (phase.equals("duringJob")) {
        world.barrier().join();
        pauseUntilExists(resumeFile, assignment);
      }
      printLocalRankCount(world);
    });
    Job.run(EnvironmentPrograms::printLocalRankCount);
  }

  private static void pauseUntilExists(Path file, RankAssignment assignment)
      throws InterruptedException {
    IO.println(assignment.directory());
    while (Files.notExists(file)) {
      Thread.sleep(10);
    }
    Thread.sleep(1_000); // Several polls of the launcher monitor.
  }

  private static void printLocalRankCount(Communicator world) {
    world.allReduce(world.allocate(Datatype.INT64, 100_000, Arena.global()), Op.SUM).join();
    IO.println("local ranks: " + world.splitByHost().join().size());
  }
}
