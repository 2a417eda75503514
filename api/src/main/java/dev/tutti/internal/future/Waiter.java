package dev.tutti.internal.future;

import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.Waitable;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A thread that waits for a stage. When it finishes an operation itself, it runs the callbacks that
 * the stage depends on, which saves waking a callback thread. It runs no other callback, since that
 * might block until the waiting thread has gone on.
 */
final class Waiter implements Waitable {
  private final Thread thread = Thread.currentThread();
  private final Stage<?> target;
  private @Nullable ReadyTask adopted;
  private boolean makingProgress;

  Waiter(Stage<?> target) {
    this.target = target;
  }

  /** Marks {@code root} and the stages that it waits for. Needs the scheduler's lock. */
  void markUpstream(TuttiFuture<?> root) {
    Queue<TuttiFuture<?>> unvisited = null;
    for (TuttiFuture<?> next = root;
        next != null;
        next = unvisited == null ? null : unvisited.poll()) {
      if (next instanceof Stage<?> stage && stage.waiter != this) {
        stage.waiter = this;
        // A stage that needs any one of its inputs may not need this one's callbacks.
        boolean needsEveryInput = stage.inputs.length == 1 || stage.kind.needsAllInputs();
        for (TuttiFuture<?> input : stage.inputs) {
          if (needsEveryInput && input instanceof Stage<?>) {
            unvisited = unvisited == null ? new ArrayDeque<>() : unvisited;
            unvisited.add(input);
          }
        }
      }
    }
  }

  /** Takes the task, to run it once the engine has notified every other listener. */
  boolean tryAdopt(ReadyTask task) {
    if (Thread.currentThread() != thread || !makingProgress || adopted != null) {
      return false;
    }
    adopted = task;
    return true;
  }

  @Override
  public boolean isComplete() {
    return adopted != null || target.isComplete();
  }

  void await(boolean interruptible) {
    CallbackScheduler scheduler = target.scheduler;
    synchronized (scheduler.lock) {
      markUpstream(target);
    }
    while (true) {
      makingProgress = true;
      try {
        scheduler.await(this, Operation.NO_TIMEOUT, interruptible);
      } finally {
        makingProgress = false;
      }
      ReadyTask task = adopted;
      if (task == null) {
        return;
      }
      adopted = null;
      scheduler.run(task, next -> next.getWaiter() == this);
    }
  }
}
