package dev.tutti.engine;

import dev.tutti.engine.ProgressLoop.PollOutcome;
import dev.tutti.engine.completion.CallbackExecutor;
import java.util.concurrent.locks.LockSupport;

/**
 * Makes progress while operations are pending and no caller does. It never runs a program's
 * callbacks: those go to the {@link CallbackExecutor}.
 *
 * <p>Starting an operation seldom wakes it, so it polls by itself. Each wake-up takes about 15 µs
 * from a core that the program may need, so it polls often only while polls have been useful.
 */
final class ProgressThread implements Runnable {
  /** How long it keeps polling after useful work, in case a callback or a caller starts more. */
  private static final long SPIN_AFTER_WORK_NS = 100_000;

  private static final long WAKE_DELAY_NS = 30_000;
  private static final ParkPolicy PARK_POLICY = new ParkPolicy(6, 200_000, 10_000_000);

  private final ProgressLoop progressLoop;
  private final WaitStrategy waitStrategy;
  private final CallbackExecutor callbackExecutor;
  private final Thread thread;
  private volatile boolean running = true;
  private volatile boolean woken;

  ProgressThread(
      int rank,
      ProgressLoop progressLoop,
      WaitStrategy waitStrategy,
      CallbackExecutor callbackExecutor) {
    this.progressLoop = progressLoop;
    this.waitStrategy = waitStrategy;
    this.callbackExecutor = callbackExecutor;
    thread = Thread.ofPlatform().daemon().name("tutti-progress-" + rank).unstarted(this);
  }

  void start() {
    thread.start();
  }

  /**
   * The engine catches the errors of a poll and fails the job with them. An error that arrives here
   * was thrown while it did that, which allocates too. A program may catch an {@link
   * OutOfMemoryError} and continue, so this thread must continue as well.
   */
  @Override
  public void run() {
    for (boolean recovering = false; running; recovering = true) {
      try {
        if (recovering) {
          LockSupport.parkNanos(PARK_POLICY.maxParkNs());
        }
        makeProgress();
      } catch (Throwable retried) {
        // Reporting it would allocate. If its cause persists, a later poll fails the job with it.
      }
    }
  }

  private void makeProgress() {
    long lastWorkNs = System.nanoTime();
    while (running) {
      if (woken) {
        // It may have preempted the caller, which must first show whether it is going to wait.
        woken = false;
        LockSupport.parkNanos(WAKE_DELAY_NS);
        lastWorkNs = System.nanoTime();
      }
      PollOutcome outcome = progressLoop.pollInBackground(waitStrategy.isCallerWaiting());
      boolean hasQueuedCallbacks = callbackExecutor.addThreadIfBlocked();
      long nowNs = System.nanoTime();
      if (outcome == PollOutcome.ADVANCED) {
        lastWorkNs = nowNs;
      } else if (outcome == PollOutcome.IDLE && nowNs - lastWorkNs < SPIN_AFTER_WORK_NS) {
        Thread.yield();
      } else if (outcome != PollOutcome.DRAINED) {
        PARK_POLICY.park(hasQueuedCallbacks ? 0 : nowNs - lastWorkNs);
      }
    }
  }

  void wake() {
    woken = true;
    LockSupport.unpark(thread);
  }

  /** Waits for the thread to end, even if the caller is interrupted. */
  void stop() {
    running = false;
    LockSupport.unpark(thread);
    boolean interrupted = false;
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
