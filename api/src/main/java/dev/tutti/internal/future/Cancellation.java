package dev.tutti.internal.future;

import dev.tutti.engine.call.Failure;
import dev.tutti.engine.state.Operation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to complete a future from outside, as {@code cancel} and {@code orTimeout} do.
 *
 * <p>It first abandons every operation that the future waits for, and revokes the callbacks that
 * could start more, so that no span is used afterwards. If that would silently drop a message that
 * has been received, it does nothing instead, and the future completes as it would have.
 */
final class Cancellation {
  /** How long a cancellation that loses waits for the future, so that it is done on return. */
  private static final long COMPLETION_TIMEOUT_NS = TimeUnit.MILLISECONDS.toNanos(100);

  private static final long RETRY_INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(1);

  /** Where a received message is, from the safest to the least safe. */
  private enum MessageState {
    NONE,
    /** In the future of its receive, which the program holds, as under {@code allOf}. */
    IN_INPUT,

    /** On its way to the future's result. */
    IN_TRANSIT
  }

  private final TuttiFuture<?> target;

  private final Set<TuttiFuture<?>> visited = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Queue<TuttiFuture<?>> unvisited = new ArrayDeque<>();
  private final List<Operation> operations = new ArrayList<>();
  private final List<CallbackScope> scopes = new ArrayList<>();
  private final List<ForeignFuture<?>> foreignFutures = new ArrayList<>();
  private MessageState messageState = MessageState.NONE;
  private boolean breaksGroup;
  private boolean mustRetry;
  private boolean accepted;

  private Cancellation(TuttiFuture<?> target) {
    this.target = target;
  }

  /** Completes {@code target} at the program's request, and returns whether this call did. */
  static <T> boolean complete(
      TuttiFuture<T> target, @Nullable T value, @Nullable Throwable thrown, String reason) {
    for (long waitedNs = 0;
        !target.isComplete() && waitedNs < COMPLETION_TIMEOUT_NS;
        waitedNs += RETRY_INTERVAL_NS) {
      if (tryComplete(target, value, thrown, reason, true)) {
        return true;
      }
      target.await(RETRY_INTERVAL_NS, false);
    }
    return false;
  }

  /**
   * Makes one attempt, and returns whether it completed {@code target}.
   *
   * @param byProgram false for a timer, whose error the program has yet to read
   */
  static <T> boolean tryComplete(
      TuttiFuture<T> target,
      @Nullable T value,
      @Nullable Throwable thrown,
      String reason,
      boolean byProgram) {
    Cancellation attempt;
    List<Failure> groupFailures;
    do {
      attempt = new Cancellation(target);
      groupFailures = target.scheduler.engine.abandon(attempt::selectOperations, reason);
      if (attempt.mustRetry) {
        Thread.yield();
      }
    } while (attempt.mustRetry);
    if (!attempt.accepted) {
      return false;
    }
    for (ForeignFuture<?> foreign : attempt.foreignFutures) {
      if (foreign.source instanceof TuttiFuture<?> ofOtherJob) {
        ofOtherJob.cancel(false);
      }
    }
    List<Failure> failures = groupFailures;
    Runnable readListener = () -> failures.forEach(Failure::markRead);
    if (byProgram || thrown == null) {
      readListener.run();
    }
    Queue<ReadyTask> ready = CallbackScheduler.createTaskQueue();
    boolean completed =
        target.publish(value, thrown == null ? null : new StageError(thrown, readListener), ready);
    target.scheduler.runAll(ready, _ -> byProgram);
    return completed;
  }

  /**
   * Runs under the engine's lock, so that no operation changes between the decision and its end.
   */
  private List<Operation> selectOperations() {
    synchronized (target.scheduler.lock) {
      if (target.claimed || target.isComplete()) {
        return List.of();
      }
      for (TuttiFuture<?> next = target; next != null; next = unvisited.poll()) {
        switch (next) {
          case OperationFuture<?> call -> visitCall(call);
          case Stage<?> stage -> visitStage(stage);
          case ForeignFuture<?> foreign -> foreignFutures.add(foreign);
        }
      }
      accepted = !mustRetry && isHarmless();
      if (!accepted) {
        return List.of();
      }
      target.claimed = true;
      if (target instanceof Stage<?> stage) {
        stage.cancelled = true;
      }
      scopes.forEach(scope -> scope.revoked = true);
      return List.copyOf(operations);
    }
  }

  private boolean isHarmless() {
    if (target instanceof OperationFuture<?>) {
      return !operations.isEmpty(); // A call that has finished keeps its outcome.
    }
    return breaksGroup // That is no silent loss: every later call fails.
        || switch (messageState) {
          case NONE -> true;
          case IN_INPUT -> !operations.isEmpty() || !foreignFutures.isEmpty();

          case IN_TRANSIT -> false;
        };
  }

  private void visitCall(OperationFuture<?> call) {
    Operation operation = call.getOperation();
    if (call.starting) {
      mustRetry = true;
    } else if (!call.claimed && (call.isComposite() || !operation.isComplete())) {
      operations.add(operation);
      breaksGroup |= !operation.isUnmatchedReceive();
    } else {
      recordMessage(call, MessageState.IN_TRANSIT);
    }
  }

  private void visitStage(Stage<?> stage) {
    recordMessage(stage, MessageState.IN_TRANSIT);
    for (TuttiFuture<?> input : stage.inputs) {
      visitInput(
          input, stage.kind == StageKind.ALL ? MessageState.IN_INPUT : MessageState.IN_TRANSIT);
    }
    if (stage.scope != null) {
      scopes.add(stage.scope);
      if (stage.scope.futures != null) {
        stage.scope.futures.forEach(started -> visitInput(started, MessageState.IN_TRANSIT));
      }
    }
  }

  private void visitInput(TuttiFuture<?> input, MessageState stateIfComplete) {
    if (input.isComplete()) {
      recordMessage(input, stateIfComplete);
    } else if (visited.add(input)) {
      unvisited.add(input);
    }
  }

  private void recordMessage(TuttiFuture<?> future, MessageState state) {
    if (future.carriesMessage() && state.compareTo(messageState) > 0) {
      messageState = state;
    }
  }
}
