package dev.tutti.engine.census;

import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.List;

/**
 * Classifies platform threads for the {@link ThreadCensus}; one that it does not recognize is
 * active. A virtual thread shows in the platform thread that carries it, times its sleep or polls
 * its socket.
 */
final class ThreadClassifier {
  private static final String POLLER_CLASS = "sun.nio.ch.Poller";

  private static final List<String> USER_THREAD_PREFIXES =
      List.of("tutti-rank-", "tutti-callback-");

  private static final List<String> SERVICE_THREAD_PREFIXES =
      List.of(
          "tutti-",
          "Reference Handler",
          "Finalizer",
          "Signal Dispatcher",
          "Notification Thread",
          "Attach Listener",
          "Common-Cleaner",
          "Cleaner-",
          "DestroyJavaVM",
          "VirtualThread-unblocker",
          "JDWP ",
          "JFR Periodic Tasks",
          "JFR Recorder Thread",
          "JFR Recording Scheduler",
          "surefire-",
          "junit-jupiter-timeout-watcher");

  private static final List<String> TEST_HARNESS_PACKAGES =
      List.of("org.junit.", "org.apache.maven.surefire.");

  private ThreadClassifier() {}

  /** Whether it works for the JVM, Tutti or a test harness, and so makes no calls. */
  static boolean isServiceThread(ThreadInfo thread) {
    String name = thread.getThreadName();
    if (hasPrefix(name, SERVICE_THREAD_PREFIXES) && !hasPrefix(name, USER_THREAD_PREFIXES)) {
      return true;
    }
    // A harness enforces a test's timeout with a timed wait for the test's thread.
    return thread.getThreadState() == Thread.State.TIMED_WAITING
        && Arrays.stream(thread.getStackTrace())
            .filter(frame -> !"java.base".equals(frame.getModuleName()))
            .limit(1)
            .anyMatch(frame -> hasPrefix(frame.getClassName(), TEST_HARNESS_PACKAGES));
  }

  /** Whether it can run, or resume another thread, without being resumed by another thread. */
  static boolean isActive(ThreadInfo thread) {
    if (hasFrame(thread, "jdk.internal.vm.Continuation", "run")) {
      return true; // A carrier is reported as WAITING while its virtual thread runs.
    }
    return switch (thread.getThreadState()) {
      case WAITING, BLOCKED, TERMINATED -> false;
      case TIMED_WAITING -> !isIdlePoolWorker(thread);
      case NEW, RUNNABLE -> !isIdlePoller(thread);
    };
  }

  /** Its timeout is the pool's keep-alive time, unless its queue holds delayed tasks. */
  private static boolean isIdlePoolWorker(ThreadInfo thread) {
    return hasFrame(thread, "java.util.concurrent.ForkJoinPool", "awaitWork")
        || (hasFrame(thread, "java.util.concurrent.ThreadPoolExecutor", "getTask")
            && Arrays.stream(thread.getStackTrace())
                .noneMatch(frame -> frame.getClassName().contains("Delay")));
  }

  /** The JDK's pollers run for ever once any virtual thread has blocked on a socket. */
  private static boolean isIdlePoller(ThreadInfo thread) {
    if (!hasFrame(thread, POLLER_CLASS, "pollerLoop")) {
      return false;
    }
    try {
      Class<?> pollerClass = Class.forName(POLLER_CLASS);
      for (String getter : List.of("readPollers", "writePollers")) {
        for (Object poller : (List<?>) pollerClass.getMethod(getter).invoke(null)) {
          if ((int) pollerClass.getMethod("registered").invoke(poller) > 0) {
            return false;
          }
        }
      }
      return true;
    } catch (ReflectiveOperationException _) {
      return false; // The package is not exported, so a socket may be registered.
    }
  }

  private static boolean hasFrame(ThreadInfo thread, String className, String methodName) {
    return Arrays.stream(thread.getStackTrace())
        .anyMatch(f -> f.getClassName().equals(className) && f.getMethodName().equals(methodName));
  }

  private static boolean hasPrefix(String name, List<String> prefixes) {
    return prefixes.stream().anyMatch(name::startsWith);
  }
}
