package dev.tutti.cli.launcher;

import com.sun.management.OperatingSystemMXBean;
import dev.tutti.shaded.agrona.SystemUtil;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;

/**
 * Default garbage collector flags of a rank. Each call allocates a future, and a young generation
 * that moves or grows places futures on untouched pages, whose faults can cost several times a
 * small call. The parallel collector's young generation does not move, and it has no concurrent
 * threads that compete with the ranks.
 */
final class GcOptions {
  static final Path HUGE_PAGE_MODE_FILE = Path.of("/sys/kernel/mm/transparent_hugepage/enabled");

  private static final long MAX_YOUNG_GENERATION_BYTES = 64 << 20;

  /** The JVM rejects a second collector flag. An options file may contain one too. */
  private static final Pattern COLLECTOR_FLAG =
      Pattern.compile("-XX:(\\+Use\\w+GC\\b|Flags=|VMOptionsFile=)|(^|\\s)@");

  /** MaxNewSize would override these, or conflict and cause a warning on standard output. */
  private static final Pattern YOUNG_GENERATION_FLAG =
      Pattern.compile("-Xmn|-XX:((Max)?NewSize|NewRatio)=");

  /** Tutti's flag would override this choice of pages. */
  private static final Pattern PAGE_FLAG = Pattern.compile("-XX:[+-]Use\\w*(Large|Huge)Pages\\b");

  private static final Pattern MAX_HEAP_FLAG =
      Pattern.compile("(?:-Xmx|MaxHeapSize=)(\\d+[kKmMgG]?)\\b");

  private static final Pattern MAX_RAM_PERCENTAGE_FLAG =
      Pattern.compile("MaxRAMPercentage=(\\d+(?:\\.\\d*)?)");
  private static final double DEFAULT_MAX_RAM_PERCENTAGE = 25;

  private GcOptions() {}

  /** Returns the memory of the host or container, from which the JVM sizes its heap. */
  static long getTotalMemoryBytes() {
    return ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
        .getTotalMemorySize();
  }

  /** Returns the defaults that neither {@code explicitFlags} nor the JVM's variables override. */
  static List<String> getDefaultFlags(
      List<String> explicitFlags, Map<String, String> environment, LongSupplier memoryBytes) {
    String options = joinOptions(explicitFlags, environment);
    if (COLLECTOR_FLAG.matcher(options).find()) {
      return List.of();
    }
    // The default young generation is a third of the heap, so a small heap needs no limit.
    boolean smallHeap = getMaxHeapBytes(options, memoryBytes) < 3 * MAX_YOUNG_GENERATION_BYTES;
    return smallHeap || YOUNG_GENERATION_FLAG.matcher(options).find()
        ? List.of("-XX:+UseParallelGC")
        : List.of("-XX:+UseParallelGC", "-XX:MaxNewSize=" + MAX_YOUNG_GENERATION_BYTES);
  }

  /**
   * Asks for transparent huge pages, if {@code modeFile} shows that Linux gives them on request.
   * They save a strided view a TLB miss for each element. In the other modes the flag has no
   * effect, or causes a warning on standard output.
   */
  static List<String> getPageFlags(
      List<String> explicitFlags, Map<String, String> environment, Path modeFile) {
    String options = joinOptions(explicitFlags, environment);
    // Another collector may warn too: ZGC's heap is shared memory, which has its own mode.
    if (PAGE_FLAG.matcher(options).find() || COLLECTOR_FLAG.matcher(options).find()) {
      return List.of();
    }
    try {
      return Files.readString(modeFile).contains("[madvise]")
          ? List.of("-XX:+UseTransparentHugePages")
          : List.of();
    } catch (IOException _) {
      return List.of(); // Not Linux, whose JVM alone knows the flag.
    }
  }

  /** In the JVM's order of precedence: the last occurrence of a flag wins. */
  private static String joinOptions(List<String> explicitFlags, Map<String, String> environment) {
    var allFlags = new ArrayList<String>();
    allFlags.add(environment.getOrDefault("JAVA_TOOL_OPTIONS", ""));
    allFlags.add(environment.getOrDefault("JDK_JAVA_OPTIONS", ""));
    allFlags.addAll(explicitFlags);
    allFlags.add(environment.getOrDefault("_JAVA_OPTIONS", ""));
    return String.join(" ", allFlags);
  }

  private static long getMaxHeapBytes(String options, LongSupplier memoryBytes) {
    double percent =
        findLastValue(MAX_RAM_PERCENTAGE_FLAG, options)
            .map(Double::parseDouble)
            .orElse(DEFAULT_MAX_RAM_PERCENTAGE);
    return findLastValue(MAX_HEAP_FLAG, options)
        .map(size -> SystemUtil.parseSize("-Xmx", size))
        .orElseGet(() -> (long) (memoryBytes.getAsLong() * percent / 100));
  }

  private static Optional<String> findLastValue(Pattern flag, String options) {
    return flag.matcher(options).results().map(match -> match.group(1)).reduce((_, later) -> later);
  }
}
