package dev.tutti.internal.future;

import static java.util.Objects.requireNonNull;

import dev.tutti.TuttiException;
import dev.tutti.engine.Engine;
import dev.tutti.engine.call.Failure;
import dev.tutti.engine.state.CollectiveOperation;
import dev.tutti.engine.state.Group;
import dev.tutti.engine.state.MatchContext;
import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.PointToPointOperation;
import dev.tutti.hash.Hashes;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Queue;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The future of a call. Whichever thread finds the call finished completes it, but leaves its
 * callbacks, which may block, to the {@link CallbackScheduler}.
 */
public final class OperationFuture<T> extends TuttiFuture<T>
    implements Operation.CompletionListener {
  /** Whether a callback is starting it now, so that it cannot be cancelled yet. */
  volatile boolean starting;

  private final @Nullable Supplier<T> result;
  private @Nullable Runnable cleanup;
  private @Nullable Operation operation;
  private @Nullable ParentCall parentCall;
  private boolean composite;

  /** Its value is what {@code result} supplies once the call has finished, or null without one. */
  public OperationFuture(CallbackScheduler scheduler, @Nullable Supplier<T> result) {
    super(scheduler);
    this.result = result;
  }

  /** Runs {@code action} once the operation has ended in any way, and its result has been read. */
  public void setCleanup(Runnable action) {
    cleanup = action;
  }

  /** Marks it as the future of several operations, whose call is pending between them too. */
  public void markComposite() {
    composite = true;
  }

  /** Starts the call's operation; of a composite call, the first. */
  public void start(Operation first) {
    operation = first;
    int origin =
        first instanceof CollectiveOperation ? scheduler.describeOrigin(first.context()) : 0;
    markUnobserved();
    if (creationScope.isBody()) {
      scheduler.engine.start(first, origin);
    } else {
      startInCallback(first, origin);
    }
  }

  private void startInCallback(Operation first, int origin) {
    boolean revoked;
    synchronized (scheduler.lock) {
      revoked = creationScope.revoked;
      starting = true;
      creationScope.track(this);
    }
    try {
      if (revoked) {
        scheduler.engine.abandonBeforeStart(
            first, "a future that depends on its callback was cancelled, completed or timed out");
      } else {
        scheduler.engine.start(first, origin);
      }
    } catch (RuntimeException | Error e) {
      claimed = true; // Nothing was started, so there is nothing to cancel.
      throw e;
    } finally {
      starting = false;
    }
  }

  /** The call's operation; of a composite call, the first. */
  public Operation getOperation() {
    return requireNonNull(operation);
  }

  boolean isComposite() {
    return composite;
  }

  @Override
  public void onFinished(Operation finished) {
    Failure failure = finished.failure();
    T value = null;
    try {
      value = failure != null || result == null ? null : result.get();
    } catch (RuntimeException | Error e) {
      failGroup(e);
      return;
    } finally {
      if (cleanup != null) {
        cleanup.run();
      }
    }
    if (failure == null) {
      succeed(value);
    } else {
      fail(failure);
    }
  }

  public void succeed(@Nullable T value) {
    deliver(value, null);
  }

  public void fail(Failure failure) {
    deliver(null, new StageError(Failures.toException(failure), failure::markRead));
  }

  /** Fails the call here and on the other ranks, because of what its own code threw. */
  public void failGroup(Throwable thrown) {
    Engine engine = scheduler.engine;
    int jobRank = engine.world().rank();
    boolean explained =
        thrown instanceof IllegalArgumentException || thrown instanceof TuttiException;
    String message =
        "Rank %d failed on %s\n  %s"
            .formatted(jobRank, getOperation(), explained ? thrown.getMessage() : thrown);
    Failure failure = Failures.fromThrown(jobRank, message, thrown);
    Failure groupFailure = engine.breakGroup(getOperation().context().group(), failure);
    deliver(null, new StageError(Failures.toException(failure), groupFailure::markRead));
  }

  private void deliver(@Nullable T value, @Nullable StageError failure) {
    if (claimed) {
      return;
    }
    if (hasOwnForeignDependents()) {
      scheduler
          .engine
          .callbackExecutor()
          .execute(() -> {
            Queue<ReadyTask> ready = CallbackScheduler.createTaskQueue();
            publish(value, failure, ready);
            scheduler.runAll(ready, _ -> true);
            scheduler.engine.pollUntilTaskIsQueued();
          });
      return;
    }
    setResult(value, failure, false);
    if (dependents != null) {
      Queue<ReadyTask> ready = CallbackScheduler.createTaskQueue();
      synchronized (scheduler.lock) {
        notifyDependents(ready);
      }
      scheduler.runAll(ready, _ -> false);
    }
  }

  @Override
  public boolean mayStartCalls() {
    return composite || dependents != null || hasOwnForeignDependents();
  }

  @Override
  public boolean hasForeignDependents() {
    Set<TuttiFuture<?>> visited = Collections.newSetFromMap(new IdentityHashMap<>());
    Queue<TuttiFuture<?>> unvisited = new ArrayDeque<>();
    synchronized (scheduler.lock) {
      for (TuttiFuture<?> next = this; next != null; next = unvisited.poll()) {
        if (next.hasOwnForeignDependents()) {
          return true;
        }
        PrunedList<Dependent> downstream = next.dependents;
        if (downstream != null) {
          for (Dependent dependent : downstream) {
            if (dependent instanceof Stage<?> stage && !stage.isObsolete() && visited.add(stage)) {
              unvisited.add(stage);
            }
          }
        }
      }
    }
    return false;
  }

  @Override
  ParentCall getParentCall() {
    if (parentCall == null) {
      Operation call = getOperation();
      MatchContext context = call.context();
      Group group = context.group();
      parentCall =
          new ParentCall(
              group,
              call instanceof CollectiveOperation
                  ? Hashes.mix(context.id(), call.sequence()) | 1
                  : ParentCall.NO_ID);
    }
    return parentCall;
  }

  @Override
  boolean carriesMessage() {
    Operation call = getOperation();
    return call instanceof PointToPointOperation message
        && message.envelope().isReceive()
        && call.isComplete()
        && call.failure() == null;
  }

  @Override
  void await(long timeoutNs, boolean interruptible) {

    scheduler.await(this, timeoutNs, interruptible);
  }
}
