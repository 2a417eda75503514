package dev.tutti.internal.future;

import org.jspecify.annotations.Nullable;

/** Which callback a thread is running. */
final class ThreadState {
  private static final ThreadLocal<ThreadState> CURRENT = ThreadLocal.withInitial(ThreadState::new);

  /** Null outside callbacks. */
  @Nullable CallbackScope scope;

  /** Whether the innermost callback is one of a foreign future. */
  boolean inForeignCallback;

  /** How often the {@link CallerSampler} has asked whether to walk this thread's stack. */
  long callerWalkCount;

  /** How many callbacks are on this thread's stack. */
  int callbackDepth;

  /** The scheduler of the open job that this thread created last. */
  volatile @Nullable CallbackScheduler jobScheduler;

  static ThreadState get() {
    return CURRENT.get();
  }
}
