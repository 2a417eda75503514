package dev.tutti.internal.future;

import dev.tutti.engine.Engine;
import dev.tutti.engine.call.CallOrigin;
import dev.tutti.engine.call.Failure;
import dev.tutti.engine.state.Group;
import dev.tutti.engine.state.MatchContext;
import dev.tutti.engine.state.Waitable;
import java.util.ArrayDeque;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.WeakHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Decides on which thread and in which scope each of one rank's callbacks runs. Thread-safe. */
public final class CallbackScheduler {
  /** Deeper recursion continues on a callback thread, from an empty stack. */
  private static final int MAX_INLINE_DEPTH = 32;

  /** Guards the graph of stages. It may be taken under the engine's lock, but not the reverse. */
  final Object lock = new Object();

  final Engine engine;
  final ActiveStages activeStages = new ActiveStages(lock);
  final CallerSampler callerSampler = new CallerSampler();
  final UnreadErrors unreadErrors = new UnreadErrors();

  private final Thread jobThread = Thread.currentThread();
  private final ThreadState jobThreadState = ThreadState.get();
  private final CallbackScope jobThreadScope = new CallbackScope(this, 0);
  private final CallbackScope otherThreadScope = new CallbackScope(this, 0);

  /**
   * Other threads race, but each uses a communicator of its own, so that counts their callbacks.
   */
  private final Map<Group, CallbackScope> otherThreadScopes = new WeakHashMap<>();

  private final IdentityHashMap<Executor, SubmissionQueue> submissionQueues =
      new IdentityHashMap<>();

  /** Spares programs without callbacks the thread-local. A thread that needs it true has set it. */
  private boolean hasRunCallbacks;

  /** The current thread becomes the job's own thread, which runs the body. */
  public CallbackScheduler(Engine engine) {
    this.engine = engine;
    jobThreadState.jobScheduler = this;
    engine.setCallbackActivity(activeStages);
  }

  /** The scheduler of the callback or job that the current thread runs, if there is one. */
  static @Nullable CallbackScheduler findCurrent() {
    ThreadState state = ThreadState.get();
    return state.scope != null ? state.scope.scheduler : state.jobScheduler;
  }

  /** Call it at the job's end. Returns what a callback threw and no program read, or null. */
  public @Nullable Failure close() {
    if (jobThreadState.jobScheduler == this) {
      jobThreadState.jobScheduler = null;
    }
    return unreadErrors.toFailure(engine.world().rank());
  }

  public boolean isInCallback() {
    return hasRunCallbacks && !getCurrentScope().isBody();
  }

  /** The context in which a collective call of the current thread on {@code base} matches. */
  public MatchContext selectContext(MatchContext base) {
    return hasRunCallbacks ? selectContext(base, getCurrentScope()) : base;
  }

  private MatchContext selectContext(MatchContext base, CallbackScope scope) {
    if (scope.isBody()) {
      return base;
    }
    if (scope.rootSite != 0) {
      base.setLatestCallbackSite(scope.rootSite);
    }
    synchronized (lock) {
      return scope.getContext(base);
    }
  }

  /** The {@link CallOrigin} of a collective call of the current thread on {@code context}. */
  int describeOrigin(MatchContext context) {
    // Only on the job's own thread is a callback's site known to precede the call on every rank.
    boolean onJobThread = isJobThread();
    int site = onJobThread ? context.getLatestCallbackSite() : 0;
    return site
        | callerSampler.sampleCaller(
            hasRunCallbacks && ThreadState.get().inForeignCallback, onJobThread);
  }

  CallbackScope getCurrentScope() {
    CallbackScope scope = hasRunCallbacks ? ThreadState.get().scope : null;
    if (scope != null && scope.scheduler == this) {
      return scope;
    }
    return isJobThread() ? jobThreadScope : otherThreadScope;
  }

  boolean isJobThread() {
    return Thread.currentThread() == jobThread;
  }

  boolean hasRunCallbacks() {
    return hasRunCallbacks;
  }

  /** The current thread's state, for it to enter a scope. */
  ThreadState beginCallback() {
    hasRunCallbacks = true;
    return ThreadState.get();
  }

  /** Creates the scope of a callback that {@code enclosing} attaches. Needs the lock. */
  CallbackScope createScope(CallbackScope enclosing, CallbackSite site, ParentCall parent) {
    if (!enclosing.isBody()) {
      return enclosing.createChild(site, parent, enclosing.rootSite);
    }
    int encodedSite = CallOrigin.encodeCallbackSite(site.hash());
    engine.addCallbackSite(encodedSite);
    Group group = parent.group();

    CallbackScope root =
        enclosing == jobThreadScope || group == null
            ? enclosing
            : otherThreadScopes.computeIfAbsent(
                group, _ -> new CallbackScope(this, group.getSplitId()));
    return root.createChild(site, parent, isJobThread() ? encodedSite : 0);
  }

  /** Queues a ready stage for its executor. Needs the lock. */
  void submit(Stage<?> stage, Executor executor, Queue<ReadyTask> ready) {
    SubmissionQueue queue = submissionQueues.get(executor);
    if (queue == null) {
      queue = new SubmissionQueue(this, executor, stage);
      submissionQueues.put(executor, queue);
      ready.add(queue);
    } else {
      queue.add(stage);
    }
  }

  void removeSubmissionQueue(Executor executor) {
    submissionQueues.remove(executor);
  }

  /** Runs the stage that the current thread has just attached, if it is among {@code ready}. */
  void runAttached(Stage<?> stage, Queue<ReadyTask> ready) {
    runAll(
        ready,
        task ->
            (task == stage || (task instanceof SubmissionQueue queue && queue.startsWith(stage)))
                && ThreadState.get().callbackDepth < MAX_INLINE_DEPTH);
  }

  void run(ReadyTask task, Predicate<ReadyTask> mayRunHere) {
    Queue<ReadyTask> ready = createTaskQueue();
    task.run(ready);
    runAll(ready, mayRunHere);
  }

  /**
   * Runs the tasks and all that they make ready. A task that may block never has another queued
   * behind it on this thread: on another rank, the two may have become ready in the other order.
   */
  void runAll(Queue<ReadyTask> ready, Predicate<ReadyTask> mayRunHere) {
    while (!ready.isEmpty()) {
      ReadyTask blocking = null;
      for (ReadyTask task; (task = ready.poll()) != null; ) {
        if (!task.mayBlock()) {
          task.run(ready);
        } else if (blocking == null && mayRunHere.test(task)) {
          blocking = task;
        } else {
          dispatch(task);
        }
      }
      if (blocking != null) {
        blocking.run(ready);
      }
    }
  }

  private void dispatch(ReadyTask task) {
    Waiter waiter = task.getWaiter();
    if (waiter == null || !waiter.tryAdopt(task)) {
      runOnCallbackThread(task);
    }
  }

  void runOnCallbackThread(ReadyTask task) {
    engine.callbackExecutor().execute(() -> run(task, _ -> true));
  }

  /** Makes progress until {@code waitable} is complete, as {@link Engine#await} does. */
  void await(Waitable waitable, long timeoutNs, boolean interruptible) {
    if (Thread.currentThread() instanceof ForkJoinWorkerThread) {
      new PoolWait(engine, waitable, interruptible).await(timeoutNs);
    } else {
      engine.await(waitable, timeoutNs, interruptible);
    }
  }

  static Queue<ReadyTask> createTaskQueue() {
    return new ArrayDeque<>(2);
  }
}
