package dev.tutti.tests.launch;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.tests.Command;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The programs that the launcher's tests run, chosen by the first argument. */
public final class LaunchPrograms {
  static final Path CLASSES = Command.REPOSITORY_ROOT.resolve("tests/target/test-classes");
  static final int LONG_LINE_LENGTH = 1 << 20;
  static final int SHORT_LINE_COUNT = 200;

  private LaunchPrograms() {}

  /** Returns the final arguments of a {@code tutti run} or {@code tutti exec} command. */
  static Object[] getArguments(String scenario) {
    return new Object[] {"-cp", CLASSES, LaunchPrograms.class.getName(), scenario};
  }

  public static void main(String[] args) {
    if (args[0].equals("twice")) {
      Job.run(LaunchPrograms::checkCollectives);
    }
    Job.run(world -> {
      switch (args[0]) {
        case "sum", "twice" -> checkCollectives(world);
        case "long" -> checkLongAllReduce(world);
        case "exhaustedSharedMemory" -> sendWithExhaustedSharedMemory(world);
        case "hang" -> blockForever(world);
        case "print" -> printLines(world);
        case "describe" -> printEnvironment(world);
        case "spin", "stop" -> reduceForever(world, args[0].equals("stop") && world.rank() == 0);
        case "exit", "throw", "return" -> failRankOne(world, args[0]);
        default -> throw new AssertionError(args[0]);
      }
    });
  }

  /** Checks small and large collectives, and prints how many ranks share this one's memory. */
  private static void checkCollectives(Communicator world) {
    int size = world.size();
    for (int count : new int[] {1, 1_000, 300_000}) {
      int[] sums = IntStream.range(0, count).map(i -> i + world.rank()).toArray();
      world.allReduce(Span.of(sums), Op.SUM).join();
      int block = count / 10 + 1;
      int[] sent = IntStream.range(0, size * block).map(i -> i * size + world.rank()).toArray();
      int[] received = new int[sent.length];
      world.allToAll(Span.of(sent), Span.of(received)).join();
      int first = world.rank() * block;
      if (IntStream.range(0, count).anyMatch(i -> sums[i] != i * size + size * (size - 1) / 2)
          || IntStream.range(0, received.length)
              .anyMatch(i -> received[i] != (first + i % block) * size + i / block)) {
        throw new AssertionError("incorrect result for " + count);
      }
    }
    printRankAndLocalCount(world);
  }

  /** Its messages are several times as long as a log's term, or a receiver's window. */
  private static void checkLongAllReduce(Communicator world) {
    int size = world.size();
    int[] sums = IntStream.range(0, 3_000_001).map(i -> i + world.rank()).toArray();
    world.allReduce(Span.of(sums), Op.SUM).join();
    if (IntStream.range(0, sums.length)
        .anyMatch(i -> sums[i] != i * size + size * (size - 1) / 2)) {
      throw new AssertionError("incorrect sum");
    }
    printRankAndLocalCount(world);
  }

  /** Rank 0 gets its short ring, exhausts /dev/shm, and then sends hundreds of long messages. */
  private static void sendWithExhaustedSharedMemory(Communicator world) {
    for (int message = 0; message < 500; message++) {
      int bytes = (256 << 10) + message * 1_000;
      int[] sent = IntStream.range(0, bytes / Integer.BYTES).toArray();
      if (world.rank() == 0) {
        world.send(Span.of(sent), 1, 0).join();
        for (int span = 0; message == 0 && span < 256; span++) {
          world.allocate(Datatype.INT8, 64 << 10, Arena.global());
        }
      } else if (world.rank() == 1) {
        int[] received = new int[sent.length];
        world.receive(Span.of(received), 0, 0).join();
        if (!Arrays.equals(received, sent)) {
          throw new AssertionError("incorrect message of " + bytes + " bytes");
        }
      }
    }
    printRankAndLocalCount(world);
  }

  private static void printRankAndLocalCount(Communicator world) {
    int localRankCount = world.splitByHost().join().size();
    IO.println("rank " + world.rank() + " of " + world.size() + ", " + localRankCount + " here");
  }

  private static void printLines(Communicator world) {
    for (int line = 0; line < SHORT_LINE_COUNT; line++) {
      System.out.print("line ");
      System.out.flush();
      world.barrier().join();
      System.out.println(line);
    }
    System.out.println(Integer.toString(world.rank()).repeat(LONG_LINE_LENGTH));
    System.out.print("unterminated");
    System.err.print("error");
  }

  private static void printEnvironment(Communicator world) throws ClassNotFoundException {
    Class.forName("jdk.incubator.vector.DoubleVector");
    IO.println(
        String.join(
            " ",
            System.getProperty("who"),
            System.getenv("WHAT"),
            IO.readln(),
            Long.toString(world.allReduce(Runtime.getRuntime().maxMemory(), Op.SUM).join())));
  }

  /** Prints its process id and the job's directory once it has shared memory, and never ends. */
  private static void reduceForever(Communicator world, boolean stopsItself) throws IOException {
    Span shared = world.allocate(Datatype.INT64, 100_000, Arena.global());
    world.allReduce(shared, Op.SUM).join();
    String assignment = System.getProperty("dev.tutti.assignment", "");
    long ownPid = ProcessHandle.current().pid();
    IO.println(ownPid + " " + assignment.replaceFirst("([^,]*,){3}", ""));
    if (stopsItself) {
      new ProcessBuilder("bash", "-c", "kill -STOP " + ownPid).start();
    }
    while (true) {
      world.allReduce(shared, Op.SUM).join();
    }
  }

  /** Rank 0 waits in a barrier that the other ranks never call. */
  private static void blockForever(Communicator world) throws InterruptedException {
    if (world.rank() == 0) {
      var barrier = world.barrier();
      IO.println("started");
      barrier.join();
    } else {
      IO.println("started");
      Thread.sleep(Long.MAX_VALUE);
    }
  }

  /** Rank 1 fails, while rank 2 computes forever and the others wait for both. */
  private static void failRankOne(Communicator world, String failureMode) throws IOException {
    world.barrier().join();
    if (world.rank() == 1) {
      switch (failureMode) {
        case "exit" -> System.exit(100);
        case "throw" -> throw new IOException("injected failure");
        default -> {}
      }
    } else if (world.rank() == 2) {
      while (true) {
        Thread.onSpinWait();
      }
    } else {
      world.barrier().join();
    }
  }
}
