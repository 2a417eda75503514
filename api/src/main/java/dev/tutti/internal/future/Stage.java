package dev.tutti.internal.future;

import static java.util.Objects.requireNonNull;

import dev.tutti.engine.state.Group;
import dev.tutti.engine.state.Operation;
import dev.tutti.internal.future.ActiveStages.StageActivity;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A future that is derived from others. It waits for its inputs, is <em>triggered</em>, runs its
 * callback if it has one, and completes; one that composes waits once more, for the future that the
 * callback returns. Its fields change under the scheduler's lock.
 */
final class Stage<T> extends TuttiFuture<T> implements Dependent, ReadyTask {
  private static final TuttiFuture<?>[] NO_INPUTS = {};

  StageKind kind;

  /** Empty once it is triggered, so that a long chain does not keep its beginning alive. */
  TuttiFuture<?>[] inputs = NO_INPUTS;

  /** The scope in which its callback runs; null if it has none. */
  @Nullable CallbackScope scope;

  boolean triggered;

  /** Whether it was completed from outside. */
  boolean cancelled;

  volatile @Nullable Waiter waiter;
  StageActivity activity = StageActivity.NONE;
  @Nullable Stage<?> previousActive;
  @Nullable Stage<?> nextActive;

  private final ParentCall parentCall;
  private final @Nullable Executor executor;
  private @Nullable Callback callback;
  private int pendingCount;
  private int pendingForeignCount;
  private boolean carriesMessage;
  private @Nullable Object firstValue;
  private @Nullable Object secondValue;
  private @Nullable StageError inputError;

  private Stage(
      CallbackScheduler scheduler,
      StageKind kind,
      ParentCall parentCall,
      @Nullable Callback callback,
      @Nullable Executor executor) {
    super(scheduler);
    this.kind = kind;
    this.parentCall = parentCall;
    this.callback = callback;
    this.executor = executor;
    markUnobserved();
  }

  /** Derives a stage from {@code inputs[0]}, and runs it at once if it is ready. */
  static <T> Stage<T> attach(
      StageKind kind,
      @Nullable Callback callback,
      @Nullable Executor executor,
      TuttiFuture<?>... inputs) {
    CallbackScheduler scheduler = inputs[0].scheduler;
    CallbackSite site =
        callback == null
            ? null
            : CallbackSite.find(callback, kind, scheduler.getCurrentScope().site);
    Queue<ReadyTask> ready = CallbackScheduler.createTaskQueue();
    Stage<T> stage;
    synchronized (scheduler.lock) {
      stage = new Stage<>(scheduler, kind, inputs[0].getParentCall(), callback, executor);
      if (site != null) {
        stage.scope = scheduler.createScope(stage.creationScope, site, stage.parentCall);
      }
      stage.creationScope.track(stage);
      stage.awaitInputs(inputs, ready);
    }
    scheduler.runAttached(stage, ready);
    return stage;
  }

  /**
   * A stage of kind {@code ALL} or {@code RELAY}. Ranks may pass different inputs, so none of them
   * is its parent call.
   */
  static <T> Stage<T> combine(
      CallbackScheduler scheduler, StageKind kind, TuttiFuture<?>[] inputs) {
    Queue<ReadyTask> ready = CallbackScheduler.createTaskQueue();
    Stage<T> stage;
    synchronized (scheduler.lock) {
      Group group = null;
      for (int i = 0; i < inputs.length && group == null; i++) {
        group = inputs[i].getParentCall().group();
      }
      stage = new Stage<>(scheduler, kind, new ParentCall(group, ParentCall.NO_ID), null, null);
      stage.creationScope.track(stage);
      stage.awaitInputs(inputs, ready);
      if (inputs.length == 0 && kind == StageKind.ALL) {
        stage.trigger(ready);
      }
    }
    scheduler.runAttached(stage, ready);
    return stage;
  }

  private void awaitInputs(TuttiFuture<?>[] futures, Queue<ReadyTask> ready) {
    inputs = futures;
    triggered = false;
    pendingCount = futures.length;
    pendingForeignCount = 0;
    for (TuttiFuture<?> input : futures) {
      input.markObserved();
      pendingForeignCount += input instanceof ForeignFuture<?> ? 1 : 0;
    }
    updateWaitActivity();
    for (int i = 0; i < futures.length && !triggered; i++) {
      futures[i].addDependent(this, ready);
    }
  }

  private void updateWaitActivity() {
    boolean onlyForeign = pendingCount > 0 && pendingCount == pendingForeignCount;
    scheduler.activeStages.update(
        this, onlyForeign ? StageActivity.FOREIGN_WAIT : StageActivity.NONE);
  }

  @Override
  public boolean isObsolete() {
    return triggered || claimed || inputs.length == 0;
  }

  @Override
  public void onInputComplete(TuttiFuture<?> input, Queue<ReadyTask> ready) {
    if (isObsolete()) {
      if (cancelled) {
        input.markErrorRead(); // The program observes the cancellation instead.
      }
      return;
    }
    pendingCount--;
    pendingForeignCount -= input instanceof ForeignFuture<?> ? 1 : 0;
    if (!kind.needsAllInputs()) {
      firstValue = input.getValue();
      inputError = input.getError();
      if (inputError != null
          && kind == StageKind.RELAY
          && scope != null
          && !scope.revoked
          && input instanceof ForeignFuture<?>) {
        // The future that a callback returns is that callback's work, and so is its error.
        inputError = scheduler.unreadErrors.add(inputError.thrown(), scope.site);
      }
      carriesMessage |= input.carriesMessage();
      trigger(ready);
    } else if (pendingCount == 0) {
      readAllInputs();
      trigger(ready);
    } else {
      updateWaitActivity();
    }
  }

  /** The first error stands for all of them, so reading it reads the others too. */
  private void readAllInputs() {
    List<StageError> errors = new ArrayList<>(0);
    for (TuttiFuture<?> input : inputs) {
      carriesMessage |= input.carriesMessage();
      StageError error = input.getError();
      if (error != null) {
        errors.add(error);
      }
    }
    if (!errors.isEmpty()) {
      inputError =
          new StageError(errors.getFirst().thrown(), () -> errors.forEach(StageError::markRead));
    } else if (kind == StageKind.BOTH) {
      firstValue = inputs[0].getValue();
      secondValue = inputs[1].getValue();
    }
  }

  private void trigger(Queue<ReadyTask> ready) {
    triggered = true;
    inputs = NO_INPUTS;
    scheduler.activeStages.update(this, StageActivity.RUNNING);
    if (!kind.runsCallback(inputError != null)) {
      callback = null;
    }
    if (callback != null && executor != null) {
      scheduler.submit(this, executor, ready);
    } else {
      ready.add(this);
    }
  }

  @Override
  public boolean mayBlock() {
    return callback != null || hasOwnForeignDependents();
  }

  @Override
  public @Nullable Waiter getWaiter() {
    return callback == null ? null : waiter;
  }

  @Override
  public void run(Queue<ReadyTask> ready) {
    Callback function = callback;
    if (function == null) {
      finish(firstValue, inputError, ready);
    } else if (!beginCallback()) {
      finish(null, null, ready);
    } else {
      runCallback(function, ready);
    }
  }

  /**
   * Returns false if the stage has been completed from outside, so that its callback is skipped.
   */
  private boolean beginCallback() {
    CallbackScope own = requireNonNull(scope);
    synchronized (scheduler.lock) {
      // A whenComplete action observes the cancellation, and then acts on its own.
      own.revoked &= inputError == null || kind != StageKind.OBSERVE;
      own.futures = new PrunedList<>(TuttiFuture::isComplete);
      return !claimed;
    }
  }

  private void runCallback(Callback function, Queue<ReadyTask> ready) {
    Throwable inputThrown = inputError == null ? null : inputError.thrown();
    if (inputError != null) {
      inputError.markRead();
    }
    ThreadState state = scheduler.beginCallback();
    CallbackScope outerScope = state.scope;
    boolean wasInForeignCallback = state.inForeignCallback;
    state.scope = scope;
    state.inForeignCallback = false;
    state.callbackDepth++;
    Object returned = null;
    Throwable thrown = null;
    try {
      returned =
          switch (kind) {
            case RECOVER, RECOVER_COMPOSE -> function.body().invoke(inputThrown, null);
            case HANDLE, OBSERVE -> function.body().invoke(firstValue, inputThrown);
            default -> function.body().invoke(firstValue, secondValue);
          };
      if (kind.composes()) {
        var inner =
            (CompletionStage<?>)
                requireNonNull(returned, "the callback returned null, not a stage");
        returned = ForeignFuture.adapt(scheduler, inner);
      }
    } catch (Throwable e) {
      thrown = e;
    } finally {
      state.callbackDepth--;
      state.scope = outerScope;
      state.inForeignCallback = wasInForeignCallback;
    }
    if (thrown == null && returned instanceof TuttiFuture<?> inner && kind.composes()) {
      awaitInner(inner, ready);
    } else if (kind == StageKind.OBSERVE && (thrown == null || inputThrown != null)) {
      if (thrown != null && inputThrown != null && thrown != inputThrown) {
        inputThrown.addSuppressed(thrown);
      }
      finish(firstValue, inputError, ready);
    } else if (thrown != null) {
      failWith(thrown, ready);
    } else {
      finish(returned, null, ready);
    }
  }

  private void awaitInner(TuttiFuture<?> inner, Queue<ReadyTask> ready) {
    synchronized (scheduler.lock) {
      kind = StageKind.RELAY;
      // What a foreign future depends on cannot be seen, so it may be anything that was started.
      clearCallback(!(inner instanceof ForeignFuture<?>));
      awaitInputs(new TuttiFuture<?>[] {inner}, ready);
      if (claimed) {
        scheduler.activeStages.update(this, StageActivity.NONE);
      }
      Waiter blocked = waiter;
      if (blocked != null) {
        blocked.markUpstream(inner);
      }
    }
  }

  /** Fails with what the callback threw, or its executor did. */
  void failWith(Throwable thrown, Queue<ReadyTask> ready) {
    CallbackScope own = requireNonNull(scope);
    boolean revoked;
    synchronized (scheduler.lock) {
      revoked = own.revoked;
    }
    // A revoked callback throws because its calls fail, which the program has asked for.
    finish(
        null,
        revoked ? StageError.createRead(thrown) : scheduler.unreadErrors.add(thrown, own.site),
        ready);
  }

  @SuppressWarnings("unchecked") // The method that attached the stage has checked the type.
  private void finish(@Nullable Object value, @Nullable StageError error, Queue<ReadyTask> ready) {
    synchronized (scheduler.lock) {
      clearCallback(true);
      if (claimed) {
        scheduler.activeStages.update(this, StageActivity.NONE);
        return;
      }
      claimed = true;
      triggered = false;
    }
    publish((T) value, error == null ? null : error.propagate(), ready);
  }

  private void clearCallback(boolean forgetStartedFutures) {
    callback = null;
    firstValue = null;
    secondValue = null;
    inputError = null;
    if (scope != null && scope.futures != null && forgetStartedFutures) {
      for (TuttiFuture<?> started : scope.futures) {
        carriesMessage |= started.carriesMessage();
      }
      scope.futures = null;
    }
  }

  /** A stage that was completed from outside stays active while its callback runs. */
  @Override
  void onPublished() {
    inputs = NO_INPUTS;
    waiter = null;
    if (!triggered) {
      scheduler.activeStages.update(this, StageActivity.NONE);
    }
  }

  String describeCallback() {
    return scope == null ? "a combined future" : "the callback at " + scope.site.location();
  }

  @Override
  ParentCall getParentCall() {
    return parentCall;
  }

  @Override
  boolean carriesMessage() {
    return carriesMessage;
  }

  @Override
  void await(long timeoutNs, boolean interruptible) {
    if (timeoutNs != Operation.NO_TIMEOUT) {
      scheduler.await(this, timeoutNs, interruptible); // A callback could outlast the timeout.
    } else if (!isComplete()) {
      new Waiter(this).await(interruptible);
    }
  }
}
