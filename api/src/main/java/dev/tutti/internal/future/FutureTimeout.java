package dev.tutti.internal.future;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The timer of {@code orTimeout} or {@code completeOnTimeout}. It retries while it loses. */
final class FutureTimeout<T> implements Dependent {
  private static final long MIN_RETRY_DELAY_NS = TimeUnit.MILLISECONDS.toNanos(1);

  private static final long MAX_RETRY_DELAY_NS = TimeUnit.MILLISECONDS.toNanos(100);

  private final TuttiFuture<T> target;
  private final @Nullable T value;
  private final boolean fails;
  private volatile CompletableFuture<Boolean> timer = new CompletableFuture<>();

  private FutureTimeout(TuttiFuture<T> target, @Nullable T value, boolean fails) {
    this.target = target;
    this.value = value;
    this.fails = fails;
  }

  /** After {@code timeoutNs}, fails {@code target} or else completes it with {@code value}. */
  static <T> void schedule(
      TuttiFuture<T> target, @Nullable T value, boolean fails, long timeoutNs) {
    if (target.isComplete()) {
      return;
    }
    var timeout = new FutureTimeout<>(target, value, fails);
    Queue<ReadyTask> ready = CallbackScheduler.createTaskQueue();
    synchronized (target.scheduler.lock) {
      target.addDependent(timeout, ready);
    }
    target.scheduler.runAll(ready, _ -> false);
    timeout.startTimer(timeoutNs, 0);
  }

  private void startTimer(long delayNs, long overdueNs) {
    CompletableFuture<Boolean> current = timer;
    var _ = current.thenRun(() -> expire(overdueNs));
    var _ = current.completeOnTimeout(true, delayNs, TimeUnit.NANOSECONDS);
  }

  private void expire(long overdueNs) {
    Throwable thrown = fails ? new TimeoutException() : null;
    String reason =
        fails ? "its future was failed with " + thrown : "its future was completed from outside";

    if (!Cancellation.tryComplete(target, value, thrown, reason, false) && !target.isComplete()) {
      long delayNs = Math.clamp(overdueNs, MIN_RETRY_DELAY_NS, MAX_RETRY_DELAY_NS);
      timer = new CompletableFuture<>();
      startTimer(delayNs, overdueNs + delayNs);
    }
  }

  @Override
  public void onInputComplete(TuttiFuture<?> input, Queue<ReadyTask> ready) {
    timer.cancel(false);
  }

  @Override
  public boolean isObsolete() {
    return false;
  }
}
