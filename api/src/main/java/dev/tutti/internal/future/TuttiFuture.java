package dev.tutti.internal.future;

import static java.util.Objects.requireNonNull;

import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.Waitable;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A future that Tutti has returned, or one derived from it. Waiting for it makes progress,
 * completing it from outside is a {@link Cancellation}, and reading its error is recorded.
 *
 * <p>Only <em>foreign</em> dependents, such as the JDK's {@code allOf}, use the superclass's list.
 * Their callbacks cannot be intercepted, so they run in the scope that created this future, which
 * is where they would have run had it been complete when they were attached.
 */
abstract sealed class TuttiFuture<T> extends StageMethods<T> implements Waitable
    permits OperationFuture, Stage, ForeignFuture {
  final CallbackScheduler scheduler;
  final CallbackScope creationScope;

  /** Set, under the scheduler's lock, by the one thread that is to complete this future. */
  volatile boolean claimed;

  /** In the order in which they were attached; null if there is none left to notify. */
  volatile @Nullable PrunedList<Dependent> dependents;

  private @Nullable StageError error;
  private boolean unobserved;

  TuttiFuture(CallbackScheduler scheduler) {
    this.scheduler = scheduler;
    creationScope = scheduler.getCurrentScope();
  }

  /** Needs the scheduler's lock. */
  abstract ParentCall getParentCall();

  /** Whether its outcome results from a message that has been received. */
  abstract boolean carriesMessage();

  abstract void await(long timeoutNs, boolean interruptible);

  @Override
  public final boolean isComplete() {
    return super.isDone();
  }

  /** Null unless it has failed. Does not count as reading the error. */
  final @Nullable StageError getError() {
    return super.isCompletedExceptionally() ? error : null;
  }

  /** Null unless it has succeeded. */
  final @Nullable T getValue() {
    return super.state() == State.SUCCESS ? super.resultNow() : null;
  }

  final boolean hasOwnForeignDependents() {
    return super.getNumberOfDependents() > 0;
  }

  /** Sets the result, and runs the foreign dependents. Returns whether it had none before. */
  @SuppressWarnings("NullAway") // A future of Void holds null.
  final boolean setResult(
      @Nullable T value, @Nullable StageError failure, boolean hasForeignDependents) {
    if (failure == null && !hasForeignDependents && !scheduler.hasRunCallbacks()) {
      return super.complete(value);
    }
    ThreadState state = scheduler.beginCallback();
    CallbackScope outerScope = state.scope;
    boolean wasInForeignCallback = state.inForeignCallback;
    state.scope = creationScope;
    state.inForeignCallback = true;
    try {
      if (failure == null) {
        return super.complete(value);
      }
      error = failure;
      if (hasForeignDependents) {
        failure.markRead(); // What becomes of it in the JDK's futures cannot be seen.
      }
      return super.completeExceptionally(failure.thrown());
    } finally {
      state.scope = outerScope;
      state.inForeignCallback = wasInForeignCallback;
    }
  }

  /** Sets the result, and adds the dependents that become ready to {@code ready}. */
  final boolean publish(@Nullable T value, @Nullable StageError failure, Queue<ReadyTask> ready) {
    boolean wasIncomplete = setResult(value, failure, hasOwnForeignDependents());
    synchronized (scheduler.lock) {
      notifyDependents(ready);
      onPublished();
    }
    return wasIncomplete;
  }

  /** Called under the scheduler's lock, after the dependents have been notified. */
  void onPublished() {}

  /** Until it is waited for or becomes a stage's input, the JDK's futures may depend on it. */
  final void markUnobserved() {
    unobserved = true;
    scheduler.callerSampler.unobservedCount++;
  }

  final void markObserved() {
    if (unobserved) {
      unobserved = false;
      scheduler.callerSampler.unobservedCount--;
    }
  }

  /** Needs the scheduler's lock. */
  final void addDependent(Dependent dependent, Queue<ReadyTask> ready) {
    PrunedList<Dependent> list = dependents;
    if (list == null && isComplete()) {
      dependent.onInputComplete(this, ready);
      return;
    }
    list = list != null ? list : new PrunedList<>(Dependent::isObsolete);
    list.add(dependent);
    // Written before the result is read, since the completing thread does the reverse unlocked.
    dependents = list;
    if (isComplete()) {
      notifyDependents(ready);
    }
  }

  /** Needs the scheduler's lock. */
  final void notifyDependents(Queue<ReadyTask> ready) {
    PrunedList<Dependent> list = dependents;
    if (list != null) {
      dependents = null;
      for (Dependent dependent : list) {
        dependent.onInputComplete(this, ready);
      }
    }
  }

  @Override
  final <U> CompletableFuture<U> attach(
      StageKind kind, Callback callback, @Nullable Executor executor) {
    return Stage.attach(kind, callback, executor, this);
  }

  @Override
  final <U> CompletableFuture<U> attach(
      StageKind kind, CompletionStage<?> other, Callback callback, @Nullable Executor executor) {
    return Stage.attach(kind, callback, executor, this, ForeignFuture.adapt(scheduler, other));
  }

  @Override
  public final CompletableFuture<T> copy() {
    return Stage.attach(StageKind.RELAY, null, null, this);
  }

  @Override
  public final CompletionStage<T> minimalCompletionStage() {
    return copy();
  }

  @Override
  public final boolean isDone() {
    if (!super.isDone()) {
      scheduler.engine.poll();
    }
    return super.isDone();
  }

  @Override
  public final T join() {
    markObserved();
    await(Operation.NO_TIMEOUT, false);
    markErrorRead();
    return super.join();
  }

  @Override
  public final T get() throws InterruptedException, ExecutionException {
    markObserved();
    await(Operation.NO_TIMEOUT, true);
    markErrorRead();
    return super.get();
  }

  @Override
  public final T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    await(unit.toNanos(timeout), true);
    try {
      return super.get(0, unit);
    } catch (ExecutionException | CancellationException e) {
      markErrorRead();
      throw e;
    }
  }

  @Override
  public final T getNow(T valueIfAbsent) {
    return super.isDone() ? join() : valueIfAbsent;
  }

  @Override
  public final Throwable exceptionNow() {
    markErrorRead();
    return super.exceptionNow();
  }

  @Override
  public final boolean isCompletedExceptionally() {
    return markErrorRead();
  }

  @Override
  public final State state() {
    return markErrorRead() || super.isDone() ? super.state() : State.RUNNING;
  }

  /** Returns whether there is an error. */
  final boolean markErrorRead() {
    StageError failure = getError();
    if (failure != null) {
      failure.markRead();
    }
    return failure != null;
  }

  @Override
  public final boolean cancel(boolean mayInterruptIfRunning) {
    return Cancellation.complete(
            this, null, new CancellationException(), "its future was cancelled")
        || isCancelled();
  }

  @Override
  public final boolean complete(T value) {
    return Cancellation.complete(this, value, null, "its future was completed from outside");
  }

  @Override
  public final boolean completeExceptionally(Throwable thrown) {
    return Cancellation.complete(
        this,
        null,
        thrown,
        "its future was failed with " + requireNonNull(thrown).getClass().getName());
  }

  @Override
  public final CompletableFuture<T> orTimeout(long timeout, TimeUnit unit) {
    FutureTimeout.schedule(this, null, true, unit.toNanos(timeout));
    return this;
  }

  @Override
  public final CompletableFuture<T> completeOnTimeout(T value, long timeout, TimeUnit unit) {
    FutureTimeout.schedule(this, value, false, unit.toNanos(timeout));
    return this;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // This future carries the outcome.
  public final CompletableFuture<T> completeAsync(
      Supplier<? extends T> supplier, Executor executor) {
    supplyAsync(supplier, executor)
        .handle(
            (value, thrown) -> thrown == null ? complete(value) : completeExceptionally(thrown));
    return this;
  }

  @Override
  public final void obtrudeValue(T value) {
    complete(value);
    await(Operation.NO_TIMEOUT, false);
    markErrorRead();
    super.obtrudeValue(value);
  }

  @Override
  public final void obtrudeException(Throwable thrown) {
    completeExceptionally(thrown);
    await(Operation.NO_TIMEOUT, false);
    markErrorRead();
    error = StageError.createRead(thrown);
    super.obtrudeException(thrown);
  }
}
