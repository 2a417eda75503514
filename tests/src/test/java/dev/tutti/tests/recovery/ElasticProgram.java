package dev.tutti.tests.recovery;

import dev.tutti.Attempt;
import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.tests.faults.MemoryFootprint;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An elastic job that checks long reductions until the file {@code stop} exists in the directory
 * that is its first argument. It prints a line when its process starts, and one for each attempt.
 */
final class ElasticProgram {
  private static final int ELEMENT_COUNT = 100_000;
  private static final long PID = ProcessHandle.current().pid();

  private final long[] sums = new long[ELEMENT_COUNT];
  private Path directory = Path.of("");
  private @Nullable Span input;
  private long inputValue;
  private @Nullable MemoryFootprint firstFootprint;
  private int firstThreadCount;

  void main(String[] args) {
    directory = Path.of(args[0]);
    IO.println("started " + PID);
    Job.runElastic(this::runAttempt);
    IO.println("finished " + PID);
  }

  private void runAttempt(Communicator world, Attempt attempt) throws Exception {
    int[] previousRanks = IntStream.range(0, world.size()).map(attempt::getPreviousRank).toArray();
    IO.println(
        "attempt %d %d %d %s"
            .formatted(
                attempt.getIndex(),
                world.rank(),
                PID,
                Arrays.toString(previousRanks).replaceAll("[\\[\\] ]", "")));
    if (input == null) {
      input = world.allocate(Datatype.INT64, ELEMENT_COUNT, Arena.global());
    }
    // A message of an earlier attempt would change the sum.
    fillInput(input, (attempt.getIndex() + 1L) * (world.rank() + 1));
    long expectedSum = (attempt.getIndex() + 1L) * world.size() * (world.size() + 1) / 2;
    try (var arena = Arena.ofConfined()) {
      world.allocate(Datatype.INT64, ELEMENT_COUNT, arena);
      do {
        world.allReduce(input, Span.of(sums), Op.SUM).join();
        if (Arrays.stream(sums).anyMatch(sum -> sum != expectedSum)) {
          throw new AssertionError("incorrect sum in " + attempt);
        }
        checkFootprintIfRequested(world);
        Thread.sleep(1);
      } while (world.allReduce(Files.exists(directory.resolve("stop")) ? 1L : 0L, Op.MAX).join()
          == 0);
    }
  }

  private void fillInput(Span span, long value) {
    for (int index = 0; index < ELEMENT_COUNT; index++) {
      if (span.segment().getAtIndex(ValueLayout.JAVA_LONG, index) != inputValue) {
        throw new AssertionError("the allocated span has changed at index " + index);
      }
      span.segment().setAtIndex(ValueLayout.JAVA_LONG, index, value);
    }
    inputValue = value;
  }

  /** The first request records this process's resources, and the second compares them. */
  private void checkFootprintIfRequested(Communicator world)
      throws IOException, InterruptedException {
    if (!Files.deleteIfExists(directory.resolve("measure-" + PID))) {
      return;
    }
    MemoryFootprint footprint = MemoryFootprint.measure();
    int threadCount = Thread.getAllStackTraces().size();
    if (firstFootprint == null) {
      firstFootprint = footprint;
      firstThreadCount = threadCount;
    }
    footprint.assertNoGrowthSince(firstFootprint);
    if (threadCount > firstThreadCount + 2) {
      throw new AssertionError(firstThreadCount + " threads became " + threadCount);
    }
    IO.println("measured rank " + world.rank() + ": " + footprint + ", threads=" + threadCount);
  }
}
