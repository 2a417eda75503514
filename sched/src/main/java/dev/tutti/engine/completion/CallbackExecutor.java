package dev.tutti.engine.completion;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The threads that run callbacks, which may block. One is enough for any number of short callbacks;
 * another starts whenever no task has been dequeued for a millisecond.
 */
public final class CallbackExecutor implements Executor {
  private static final long BLOCKED_THRESHOLD_NS = 1_000_000;
  private static final long KEEP_ALIVE_SECONDS = 5;
  private static final long CLOSE_TIMEOUT_MS = 100;

  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final AtomicInteger activeThreadCount = new AtomicInteger();
  private final ThreadPoolExecutor threads;
  private volatile long lastDequeueNs;

  /** Unless it is {@code threaded}, each task runs on the thread that submits it. */
  public CallbackExecutor(int rank, boolean threaded) {
    threads =
        new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            KEEP_ALIVE_SECONDS,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            Thread.ofPlatform().daemon().name("tutti-callback-" + rank + "-", 0).factory(),
            (task, _) -> task.run());
    if (!threaded) {
      threads.shutdown();
    }
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
    if (activeThreadCount.get() == 0 || threads.isShutdown()) {
      startThread();
    }
  }

  /** Returns whether any task is queued. */
  public boolean addThreadIfBlocked() {
    if (tasks.isEmpty()) {
      return false;
    }
    if (System.nanoTime() - lastDequeueNs > BLOCKED_THRESHOLD_NS) {
      startThread();
    }
    return true;
  }

  /** Whether no task is queued. Always false without threads. */
  public boolean mayKeepPolling() {
    return tasks.isEmpty() && !threads.isShutdown();
  }

  public boolean isIdle() {
    return tasks.isEmpty() && activeThreadCount.get() == 0;
  }

  /** Tasks that are queued or submitted later still run, if need be on the submitting thread. */
  public void close() {
    if (!tasks.isEmpty()) {
      startThread();
    }
    threads.shutdown();
    try {
      threads.awaitTermination(CLOSE_TIMEOUT_MS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void startThread() {
    lastDequeueNs = System.nanoTime();
    activeThreadCount.incrementAndGet();
    threads.execute(this::runTasks);
  }

  private void runTasks() {
    do {
      try {
        for (Runnable task; (task = tasks.poll()) != null; ) {
          lastDequeueNs = System.nanoTime();
          task.run();
        }
      } finally {
        activeThreadCount.decrementAndGet();
      }
      // Re-check the queue: execute() starts no thread while activeThreadCount > 0.
    } while (!tasks.isEmpty() && activeThreadCount.incrementAndGet() > 0);
  }
}
