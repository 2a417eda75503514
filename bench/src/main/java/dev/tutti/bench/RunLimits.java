package dev.tutti.bench;

import java.time.Duration;
import picocli.CommandLine.Option;

/** The options that bound the duration of a comparison. */
final class RunLimits {
  /** A measurement takes this many times its nominal duration if the JIT compiler stays busy. */
  private static final int MAX_DURATION_FACTOR = 8;

  @Option(
      names = "--time-limit",
      paramLabel = "S",
      description = "Starts no further case after S seconds, and reports those measured.")
  private double timeLimitSeconds = Double.POSITIVE_INFINITY;

  @Option(
      names = "--timeout",
      paramLabel = "S",
      description = "Ends a job whose reply is S seconds overdue. Default: ${DEFAULT-VALUE}.")
  private double timeoutSeconds = 60;

  private final long startNs = System.nanoTime();
  private boolean expired;

  /** Returns the time in which a job must reply to a request to measure for {@code seconds}. */
  Duration getTimeout(double seconds) {
    return Duration.ofMillis((long) (1e3 * (timeoutSeconds + MAX_DURATION_FACTOR * seconds)));
  }

  boolean isExpired() {
    if (!expired && (System.nanoTime() - startNs) / 1e9 >= timeLimitSeconds) {
      expired = true;
      System.err.println("bench/run: --time-limit has passed; the remaining cases are skipped");
    }
    return expired;
  }
}
