package dev.tutti.internal.future;

import dev.tutti.hash.Hashes;
import java.lang.StackWalker.StackFrame;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

/**
 * The source location at which a callback is attached.
 *
 * @param hash the same in every JVM that runs the same class files, which a lambda's name is not
 * @param location such as "Heat.java:42"
 */
record CallbackSite(long hash, String location) {
  /** The site of code that is in no callback. */
  static final CallbackSite BODY = new CallbackSite(0, "the body");

  private static final String OWN_PACKAGE_PREFIX = CallbackSite.class.getPackageName() + ".";

  /** A stack walk takes longer than a small allreduce, so a lambda is looked up once. */
  private static final ClassValue<ConcurrentMap<Long, CallbackSite>> SITES =
      new ClassValue<>() {
        @Override
        protected ConcurrentMap<Long, CallbackSite> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  /** Finds where the current thread, in the code of {@code enclosing}, attaches the callback. */
  static CallbackSite find(Callback callback, StageKind kind, CallbackSite enclosing) {
    if (!callback.type().isHidden()) {
      return walkStack(callback.type()); // Unlike a lambda, a class has no one location.
    }
    ConcurrentMap<Long, CallbackSite> sites = SITES.get(callback.type());
    Long key = enclosing.hash + kind.ordinal();
    CallbackSite site = sites.get(key);
    return site != null ? site : sites.computeIfAbsent(key, _ -> walkStack(callback.type()));
  }

  private static CallbackSite walkStack(Class<?> callbackType) {
    StackFrame frame =
        StackWalker.getInstance()
            .walk(frames -> frames.filter(CallbackSite::isCallerFrame).findFirst().orElseThrow());
    String owner = callbackType.getNestHost().getName() + frame.getClassName();
    long hash =
        Hashes.mix(frame.getByteCodeIndex(), owner + frame.getMethodName() + frame.getLineNumber());
    return new CallbackSite(hash, frame.getFileName() + ":" + frame.getLineNumber());
  }

  private static boolean isCallerFrame(StackFrame frame) {
    return !frame.getClassName().startsWith(OWN_PACKAGE_PREFIX)
        && !frame.getClassName().startsWith("java.util.concurrent.");
  }
}
