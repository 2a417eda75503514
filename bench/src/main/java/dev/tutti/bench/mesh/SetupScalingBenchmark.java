package dev.tutti.bench.mesh;

import com.sun.management.ThreadMXBean;
import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.bench.report.MarkdownTable;
import dev.tutti.data.Op;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;

/** Prints the time and allocation per item of halo and route set-up, at several sizes. */
public final class SetupScalingBenchmark {
  private static final int[] ITEM_COUNTS = {1_000_000, 3_000_000, 10_000_000};
  private static final int RUN_COUNT = 5;
  private static final int ITEMS_PER_GHOST = 20;

  private SetupScalingBenchmark() {}

  public static void main(String[] args) {
    Job.run(world -> {
      var table =
          new MarkdownTable(
              List.of("Set-up", "Items per rank", "Time per item", "Allocation per item"));
      for (int itemCount : ITEM_COUNTS) {
        long[] ids = new long[itemCount];
        var ghosts = new BitSet();
        int ownedCount = itemCount - itemCount / ITEMS_PER_GHOST;
        ghosts.set(ownedCount, itemCount);
        var random = new SplittableRandom(world.rank());
        Arrays.setAll(
            ids,
            i ->
                i < ownedCount
                    ? (long) world.rank() * ownedCount + i
                    : random.nextLong((long) world.size() * ownedCount));
        table.addRow(measureSetUp(world, "halo", itemCount, () -> world.halo(ids, ghosts).join()));
        int[] targets = RouteWorkload.createTargets(world, itemCount);
        table.addRow(measureSetUp(world, "route", itemCount, () -> world.route(targets).join()));
      }
      if (world.rank() == 0) {
        IO.print(table);
      }
    });
  }

  /** Returns a row: the median of the slowest rank's times, and all bytes allocated. */
  private static List<String> measureSetUp(
      Communicator world, String name, int itemCount, Runnable setUp) {
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    setUp.run();
    long allocatedBefore = threads.getTotalThreadAllocatedBytes();
    long[] times = new long[RUN_COUNT];
    for (int run = 0; run < RUN_COUNT; run++) {
      world.barrier().join();
      long startNs = System.nanoTime();
      setUp.run();
      times[run] = world.allReduce(System.nanoTime() - startNs, Op.MAX).join();
    }
    long bytes =
        world.allReduce(threads.getTotalThreadAllocatedBytes() - allocatedBefore, Op.MAX).join()
            / RUN_COUNT;
    Arrays.sort(times);
    return List.of(
        name,
        String.format(Locale.ROOT, "%,d", itemCount),
        MarkdownTable.formatNumber((double) times[RUN_COUNT / 2] / itemCount) + " ns",
        MarkdownTable.formatNumber((double) bytes / itemCount) + " B");
  }
}
