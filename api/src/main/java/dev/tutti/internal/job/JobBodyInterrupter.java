package dev.tutti.internal.job;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.tutti.engine.call.Failure;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Interrupts the body's thread one grace period after the job fails. A body that waits in Tutti
 * fails at once; this is for one that sleeps or computes. The body's thread creates and closes it.
 */
final class JobBodyInterrupter implements AutoCloseable {
  static final Duration EXIT_TIMEOUT = Duration.ofSeconds(2);

  private final Thread bodyThread = Thread.currentThread();
  private final Duration gracePeriod;
  private boolean bodyReturned;
  private boolean interrupted;

  JobBodyInterrupter(
      CompletableFuture<Failure> jobEnded, Duration gracePeriod, Consumer<Failure> onUnresponsive) {
    this.gracePeriod = gracePeriod;
    var _ =
        jobEnded.thenAccept(failure ->
            Thread.ofPlatform()
                .daemon()
                .name("tutti-body-interrupter")
                .start(() -> {
                  if (isBodyUnresponsive()) {
                    onUnresponsive.accept(failure);
                  }
                }));
  }

  private synchronized boolean isBodyUnresponsive() {
    if (awaitReturn(gracePeriod)) {
      return false;
    }
    interrupted = true;
    bodyThread.interrupt();
    return !awaitReturn(EXIT_TIMEOUT);
  }

  private synchronized boolean awaitReturn(Duration timeout) {
    long deadlineNs = System.nanoTime() + timeout.toNanos();
    try {
      while (!bodyReturned && deadlineNs - System.nanoTime() > 0) {
        NANOSECONDS.timedWait(this, deadlineNs - System.nanoTime());
      }
    } catch (InterruptedException _) {
      // An interrupt of this thread counts as a timeout.
    }
    return bodyReturned;
  }

  @Override
  public synchronized void close() {
    bodyReturned = true;
    notifyAll();
    if (interrupted) {
      var _ = Thread.interrupted(); // Clears the interrupt, which was only for the body.
    }
  }
}
