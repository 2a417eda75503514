package dev.tutti.engine.completion;

import dev.tutti.engine.protocol.OperationRegistry;
import dev.tutti.engine.state.Operation;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Completes operations in two steps: {@link #collect} under the engine's lock, and {@link
 * #notifyListeners} after it is released, since a listener may start more operations.
 */
public final class CompletionNotifier {
  private final OperationRegistry operations;
  private final Executor callbackExecutor;
  private final AtomicInteger trackedCount = new AtomicInteger();
  private boolean tracking;

  public CompletionNotifier(OperationRegistry operations, Executor callbackExecutor) {
    this.operations = operations;
    this.callbackExecutor = callbackExecutor;
  }

  /** Returns the first of the operations that have finished since the last call, or null. */
  public @Nullable Operation collect() {
    Operation first = operations.takeFinished();
    if (first != null && tracking) {
      first.notificationTracked = true;
      trackedCount.incrementAndGet();
    }
    return first;
  }

  /** Notifies, on the current thread, the listeners of what {@link #collect} returned. */
  public void notifyListeners(@Nullable Operation first) {
    boolean tracked = first != null && first.notificationTracked;
    try {
      for (Operation next = first; next != null; ) {
        Operation finished = next;
        next = finished.unlinkFinished();
        finished.notifyListener();
      }
    } finally {
      if (tracked) {
        trackedCount.decrementAndGet();
      }
    }
  }

  /** For the progress thread, which must not block. Needs the engine's lock. */
  public void notifyOnCallbackThreads() {
    for (Operation next = operations.takeFinished(); next != null; ) {
      Operation finished = next;
      next = finished.unlinkFinished();
      callbackExecutor.execute(finished::notifyListener);
    }
  }

  /** Makes {@link #isNotifying} exact from now on. It costs two atomic operations a completion. */
  public void beginTracking() {
    tracking = true;
  }

  /** Whether a caller's thread is between {@link #collect} and the end of the last listener. */
  public boolean isNotifying() {
    return trackedCount.get() > 0;
  }
}
