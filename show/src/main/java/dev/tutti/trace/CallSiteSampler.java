package dev.tutti.trace;

import java.lang.StackWalker.StackFrame;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the line of the program that makes a call. A stack walk takes as long as ten small calls,
 * so a token bucket limits the walks in a tight loop. Not thread-safe.
 */
final class CallSiteSampler {
  static final long WALK_INTERVAL_NS = 200_000;
  static final int MAX_BURST = 1024;

  /** Derived from a class name, because a shaded jar may relocate the packages. */
  private static final String ROOT_PREFIX =
      CallSiteSampler.class.getPackageName().replaceFirst("trace$", "");

  private static final String INTERNAL_PREFIX = ROOT_PREFIX + "internal.";
  private static final String ENGINE_PREFIX = ROOT_PREFIX + "engine.";
  private static final String TRACE_PREFIX = ROOT_PREFIX + "trace.";

  private final LongSupplier clockNs;

  /** The bucket has one token for each interval since this time. */
  private long emptyAtNs;

  CallSiteSampler(LongSupplier clockNs) {
    this.clockNs = clockNs;
    emptyAtNs = clockNs.getAsLong() - MAX_BURST * WALK_INTERVAL_NS;
  }

  /** Takes a token, if there is one. */
  boolean tryAcquire() {
    long now = clockNs.getAsLong();
    if (now - emptyAtNs < WALK_INTERVAL_NS) {
      return false;
    }
    emptyAtNs = now - Math.min(now - emptyAtNs, MAX_BURST * WALK_INTERVAL_NS) + WALK_INTERVAL_NS;
    return true;
  }

  /** Returns a location such as "Heat.java:42", or null if Tutti itself starts the operation. */
  static @Nullable String findSite() {
    return StackWalker.getInstance().walk(CallSiteSampler::findCaller);
  }

  private static @Nullable String findCaller(Stream<StackFrame> frames) {
    boolean hasLeftEngine = false;
    for (var callers = frames.iterator(); callers.hasNext(); ) {
      StackFrame frame = callers.next();
      String className = frame.getClassName();
      if (className.startsWith(ENGINE_PREFIX)) {
        if (hasLeftEngine) {
          // The engine continues a composite call. The frames below belong to some other call.
          return null;
        }
      } else if (className.startsWith(INTERNAL_PREFIX)) {
        hasLeftEngine = true;
      } else if (!isLibraryClass(className)) {
        return frame.getFileName() == null
            ? className + "." + frame.getMethodName()
            : frame.getFileName() + ":" + frame.getLineNumber();
      }
    }
    return null;
  }

  private static boolean isLibraryClass(String className) {
    return className.startsWith(TRACE_PREFIX)
        || className.startsWith("java.")
        || className.startsWith("jdk.")
        || (className.startsWith(ROOT_PREFIX) && className.indexOf('.', ROOT_PREFIX.length()) < 0);
  }
}
