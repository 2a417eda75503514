package dev.tutti.internal.future;

import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A step of completing futures that waits for nothing but a thread. */
interface ReadyTask {
  /** Whether it runs a program's code, so that not every thread may run it. */
  boolean mayBlock();

  /** A thread that cannot go on before this task has run, and so may as well run it. */
  default @Nullable Waiter getWaiter() {
    return null;
  }

  /** Adds the tasks that become ready to {@code ready}, so that chains need no recursion. */
  void run(Queue<ReadyTask> ready);
}
