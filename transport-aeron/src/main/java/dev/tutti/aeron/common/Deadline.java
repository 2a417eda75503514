package dev.tutti.aeron.common;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The time limit of start-up. */
public final class Deadline {
  private final long startNs = System.nanoTime();
  private final Duration timeout;

  public Deadline(Duration timeout) {
    this.timeout = timeout;
  }

  /** Throws {@link TransportException} if the thread is interrupted, to end the wait. */
  public boolean hasExpired() {
    if (Thread.currentThread().isInterrupted()) {
      throw createInterruptException();
    }
    return System.nanoTime() - startNs > TimeUnit.NANOSECONDS.convert(timeout);
  }

  public static TransportException createInterruptException() {
    return new TransportException("Interrupted while joining the job");
  }

  public TransportException createTimeoutException(String detail) {
    return new TransportException("Start-up timed out after " + this + ": " + detail);
  }

  @Override
  public String toString() {
    return timeout.toMillis() / 1000.0 + " s";
  }
}
