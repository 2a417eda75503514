package dev.tutti.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The memory, mappings and file descriptors of this process, after a garbage collection. */
public record MemoryFootprint(long heapKib, long residentKib, long mappings, long descriptors) {
  /**
   * Options of {@code tutti run} under which resident memory grows only if native memory does: the
   * heap is resident from the start, and C2, whose arenas grow, is disabled.
   */
  @SuppressWarnings("MutablePublicArray") // Passed as variable arguments.
  public static final Object[] OPTIONS = {
    "-J", "-Xms128m", "-J", "-Xmx128m", "-J", "-XX:+AlwaysPreTouch", "-J", "-XX:TieredStopAtLevel=1"
  };

  public static MemoryFootprint measure() throws IOException, InterruptedException {
    // Cleaners run between the two collections.
    System.gc();
    Thread.sleep(200);
    System.gc();
    // Uses the usage after the collection, since the current usage also counts each thread's TLAB.
    long heap =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .mapToLong(pool -> pool.getCollectionUsage().getUsed())
            .sum();
    try (Stream<String> status = Files.lines(Path.of("/proc/self/status"));
        Stream<String> maps = Files.lines(Path.of("/proc/self/maps"));
        Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      String resident = status.filter(line -> line.startsWith("VmRSS:")).findFirst().orElseThrow();
      return new MemoryFootprint(
          heap >> 10,
          Long.parseLong(resident.replaceAll("\\D", "")),
          maps.count(),
          descriptors.count());
    }
  }

  public void assertNoGrowthSince(MemoryFootprint before) {
    String description = before + " became " + this;
    assertThat(heapKib - before.heapKib).as(description).isLessThan(1 << 10);
    assertThat(residentKib - before.residentKib).as(description).isLessThan(16 << 10);
    assertThat(mappings - before.mappings).as(description).isLessThan(20);
    assertThat(descriptors - before.descriptors).as(description).isLessThan(3);
  }
}
