package dev.tutti.internal.job;

import dev.tutti.launch.process.Signals;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives a launched job its grace period after SIGTERM. The job keeps working while the program's
 * own shutdown hooks run, since they may coordinate a checkpoint. It then fails, which ends every
 * wait in Tutti, and the JVM stays alive until the job's thread has ended.
 */
final class TerminationHook {
  private static final long POLL_INTERVAL_NS = 5_000_000;

  private static final AtomicReference<@Nullable Thread> FAILED_JOB_HOOK = new AtomicReference<>();

  private final Thread jobThread;
  private final Duration gracePeriod;
  private final Runnable failJob;
  private final Thread thread =
      Thread.ofPlatform().daemon().name("tutti-termination-hook").unstarted(this::delayExit);
  private final ShutdownHooks hooks = new ShutdownHooks();

  /** The thread that runs the job creates it. {@code failJob} may block. */
  TerminationHook(Duration gracePeriod, Runnable failJob) {
    this(Thread.currentThread(), gracePeriod, failJob);
  }

  TerminationHook(Thread jobThread, Duration gracePeriod, Runnable failJob) {
    this.jobThread = jobThread;
    this.gracePeriod = gracePeriod;
    this.failJob = failJob;
    Runtime.getRuntime().addShutdownHook(thread);
  }

  private void delayExit() {
    if (!Signals.isHandlingSigterm()) {
      return;
    }
    long deadlineNs = System.nanoTime() + gracePeriod.toNanos();
    for (Thread hook : hooks.listOtherHooks()) {
      if (!hook.getName().equals(thread.getName())) {
        waitUntil(() -> hook.getState() == Thread.State.TERMINATED, deadlineNs);
      }
    }
    Thread.ofPlatform().daemon().name("tutti-termination").start(failJob);
    waitUntil(() -> !jobThread.isAlive() || ExitHook.isExiting(jobThread), deadlineNs);
  }

  private static void waitUntil(BooleanSupplier condition, long deadlineNs) {
    while (!condition.getAsBoolean() && deadlineNs - System.nanoTime() > 0) {
      LockSupport.parkNanos(POLL_INTERVAL_NS);
    }
  }

  /** The last failed job keeps its hook, since its thread may save its state in a catch block. */
  void onJobClosed(boolean failed) {
    Thread obsoleteHook = FAILED_JOB_HOOK.getAndSet(failed ? thread : null);
    if (obsoleteHook != null) {
      ExitHook.removeHook(obsoleteHook);
    }
    if (!failed) {
      ExitHook.removeHook(thread);
    }
  }
}
