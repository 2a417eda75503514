package dev.tutti.internal.future;

import dev.tutti.engine.call.CallOrigin;
import dev.tutti.hash.Hashes;
import java.lang.StackWalker.StackFrame;
import java.util.Iterator;
import java.util.stream.Stream;

/**
 * Finds out whether a call is made in a callback of a JDK future, so that a race between such calls
 * is a mismatch and not swapped data.
 *
 * <p>Such a callback may run inline, where only the stack shows it, and a walk takes as long as ten
 * small calls. So it walks only while a future exists that the program may have given to the JDK.
 * After a number of walks that all found the same caller, it only samples. Races between threads
 * just change which calls are checked.
 */
final class CallerSampler {
  private static final int WALK_BUDGET = 256;
  private static final int SAMPLE_INTERVAL = 1024;
  private static final String JDK_FUTURE_CLASS = "java.util.concurrent.CompletableFuture";

  /** The futures that nobody has waited for or derived a stage from. */
  int unobservedCount;

  private int remainingWalks = WALK_BUDGET;
  private int lastCaller = CallOrigin.encodePlainCaller();

  /** Returns the caller field of a {@link CallOrigin}, or 0 if this call is not checked. */
  int sampleCaller(boolean inForeignCallback, boolean onJobThread) {
    boolean enteredCallback =
        (inForeignCallback || (!onJobThread && mayBeAsyncCallback()))
            && lastCaller == CallOrigin.encodePlainCaller();
    if (!enteredCallback && ((unobservedCount <= 0 && !inForeignCallback) || skipsWalk())) {
      return 0;
    }
    int caller = StackWalker.getInstance().walk(CallerSampler::encodeCaller);
    if (caller != lastCaller) {
      lastCaller = caller;
      remainingWalks = WALK_BUDGET;
    }
    return caller;
  }

  /** An executor's thread has a budget of its own, which the body cannot have used up. */
  private boolean mayBeAsyncCallback() {
    return unobservedCount > 0 && ThreadState.get().callerWalkCount++ < WALK_BUDGET;
  }

  private boolean skipsWalk() {
    if (--remainingWalks > -SAMPLE_INTERVAL) {
      return remainingWalks < 0;
    }
    remainingWalks = 0;
    return false;
  }

  private static int encodeCaller(Stream<StackFrame> frames) {
    StackFrame callee = null;
    for (Iterator<StackFrame> callers = frames.iterator(); callers.hasNext(); ) {
      StackFrame frame = callers.next();
      String className = frame.getClassName();
      if (className.equals(Stage.class.getName())) {
        break; // The rest of the stack is another scope's.
      }
      if (callee != null && className.startsWith(JDK_FUTURE_CLASS)) {
        return CallOrigin.encodeForeignCaller(
            Hashes.mix(0, callee.getClassName() + callee.getMethodName()));
      }
      callee = frame;
    }
    return CallOrigin.encodePlainCaller();
  }
}
