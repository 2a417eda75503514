package dev.tutti.cli.launcher;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;

/** The limit of {@code --timeout}, which covers all restarts of a job together. */
record JobTimeout(Duration duration, long startNs) {
  long getRemainingNs() {
    return NANOSECONDS.convert(duration) - (System.nanoTime() - startNs);
  }

  @Override
  public String toString() {
    return duration.toMillis() / 1000.0 + " s";
  }
}
