package dev.tutti.internal.call;

import dev.tutti.TuttiException;
import dev.tutti.engine.Engine;
import dev.tutti.engine.call.CallSignature;
import dev.tutti.engine.call.Failure;
import dev.tutti.engine.state.CollectiveOperation;
import dev.tutti.engine.state.Group;
import dev.tutti.engine.state.MatchContext;
import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.PointToPointEnvelope;
import dev.tutti.internal.future.CallbackScheduler;
import dev.tutti.internal.future.Combinators;
import dev.tutti.internal.future.Failures;
import dev.tutti.internal.future.OperationFuture;
import dev.tutti.memory.MemoryRegion;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Starts calls in one context of an engine, with one timeout.
 *
 * @param matchesByCallback whether each callback's calls have their own child context. A plan has
 *     one run at a time, so its runs need none
 */
public record CallIssuer(
    Engine engine,
    CallbackScheduler scheduler,
    MatchContext context,
    long timeoutNs,
    boolean matchesByCallback) {
  /** Creates an engine's first issuer. Must be called on the thread that runs the job's body. */
  public CallIssuer(Engine engine, MatchContext context) {
    this(engine, new CallbackScheduler(engine), context, Operation.NO_TIMEOUT, true);
  }

  public Group group() {
    return context.group();
  }

  public CallIssuer withTimeout(long newTimeoutNs) {
    return new CallIssuer(engine, scheduler, context, newTimeoutNs, matchesByCallback);
  }

  /**
   * Takes a sequence number, and creates a child context for an object of {@code kind}, such as
   * "plan".
   */
  public CallIssuer createChild(CallSignature signature, String kind) {
    return withContext(engine.createChildContext(selectContext(), signature, kind), false);
  }

  public CallIssuer withContext(MatchContext other, boolean byCallback) {
    return new CallIssuer(engine, scheduler, other, timeoutNs, byCallback);
  }

  /** Starts a collective call. Its future's value comes from {@code result}, or is null. */
  public <T> OperationFuture<T> start(BoundCall boundCall, @Nullable Supplier<T> result) {
    var future = new OperationFuture<>(scheduler, result);
    future.start(createOperation(boundCall, future));
    return future;
  }

  /** Starts a point-to-point call. If {@code result} throws, the communicator breaks. */
  public <T> OperationFuture<T> start(
      PointToPointEnvelope envelope,
      CallSignature signature,
      MemoryRegion payload,
      @Nullable Supplier<T> result) {
    var future = new OperationFuture<>(scheduler, result);
    future.start(envelope.createOperation(group(), signature, payload, timeoutNs, future));
    return future;
  }

  /** Without a listener, the operation is for {@link #run}. */
  public Operation createOperation(
      BoundCall boundCall, Operation.@Nullable CompletionListener listener) {
    return new CollectiveOperation(
        selectContext(), boundCall.compiledCall(), boundCall.slots(), timeoutNs, listener);
  }

  private MatchContext selectContext() {
    return matchesByCallback ? scheduler.selectContext(context) : context;
  }

  /** Starts an operation that has no listener, and waits for it. Allocates nothing. */
  public void run(Operation operation) {
    engine.run(operation);
    Failure failure = operation.failure();
    if (failure != null) {
      throw Failures.toException(failure.markRead());
    }
  }

  /** Runs argument checks, and {@link #reject rejects} the call if they throw. */
  public <T> T checkOrReject(Supplier<T> arguments) {
    try {
      return arguments.get();
    } catch (RuntimeException | Error e) {
      reject(e);
      throw e;
    }
  }

  /**
   * Runs {@code call}, which checks its arguments and starts an operation. A codec's failure is not
   * an invalid argument, so it fails the future instead of being thrown.
   */
  public <T> CompletableFuture<T> startOrReject(Supplier<CompletableFuture<T>> call) {
    try {
      return call.get();
    } catch (TuttiException e) {
      return Combinators.createFailedFuture(scheduler, e, engine.rejectCall(selectContext(), e));
    } catch (RuntimeException | Error e) {
      reject(e);
      throw e;
    }
  }

  /** Rejects the call if the user's handle is {@code closed}. */
  public CallIssuer requireOpen(boolean closed) {
    if (closed) {
      throw reject(new IllegalStateException("Cannot use " + context.name() + ": it is closed"));
    }
    return this;
  }

  /**
   * Breaks the communicator because this rank cannot make a call, and returns {@code cause}. This
   * includes an {@link Error}: a program that catches one must not continue one sequence number
   * behind the other ranks.
   */
  public <T extends Throwable> T reject(T cause) {
    engine.rejectCall(selectContext(), cause).markRead();
    return cause;
  }
}
