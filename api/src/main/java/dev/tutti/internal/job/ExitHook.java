package dev.tutti.internal.job;

import dev.tutti.engine.call.Failure;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Fails a process that exits while its job is open and has an error that the program never read.
 */
final class ExitHook implements AutoCloseable {
  /** The time allowed for detecting a mismatch; the other ranks may not be exiting. */
  static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(1);

  private static final Duration OTHER_HOOKS_TIMEOUT = Duration.ofSeconds(10);

  private final Thread thread;

  ExitHook(Supplier<@Nullable Failure> findUnreadFailure) {
    thread =
        Thread.ofPlatform()
            .daemon()
            .name("tutti-exit-hook")
            .unstarted(() -> run(findUnreadFailure));
    try {
      Runtime.getRuntime().addShutdownHook(thread);
    } catch (IllegalStateException _) {
      // An elastic job also starts attempts while the program's hooks run after SIGTERM.
    }
  }

  private static void run(Supplier<@Nullable Failure> findUnreadFailure) {
    Map<Thread, StackTraceElement[]> stacks = Thread.getAllStackTraces();
    // After a signal the body is still running, and the exit code is not 0 anyway.
    if (stacks.values().stream().anyMatch(stack -> hasFrame(stack, "java.lang.Terminator"))) {
      return;
    }
    Failure failure = findUnreadFailure.get();
    if (failure != null) {
      System.err.println("tutti: " + failure.message());
      awaitOtherHooks();
      Runtime.getRuntime().halt(1); // A hook has no other way to change the exit code.
    }
  }

  /** Hooks cannot be listed, so this waits for every thread that might be one. */
  private static void awaitOtherHooks() {
    long deadlineNs = System.nanoTime() + OTHER_HOOKS_TIMEOUT.toNanos();
    try {
      for (var entry : Thread.getAllStackTraces().entrySet()) {
        if (!entry.getKey().isDaemon() && !isExiting(entry.getKey())) {
          var _ = entry.getKey().join(Duration.ofNanos(deadlineNs - System.nanoTime()));
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Whether {@code thread} is in {@link System#exit}, which never returns. */
  static boolean isExiting(Thread thread) {
    return hasFrame(thread.getStackTrace(), "java.lang.Shutdown");
  }

  private static boolean hasFrame(StackTraceElement[] stack, String classNamePrefix) {
    return Arrays.stream(stack).anyMatch(frame -> frame.getClassName().startsWith(classNamePrefix));
  }

  @Override
  public void close() {
    removeHook(thread);
  }

  static void removeHook(Thread hook) {
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException _) {
      // The JVM is exiting, and the hook has started.
    }
  }
}
