package dev.tutti.internal.call;

import dev.tutti.engine.call.CallSignature;
import dev.tutti.engine.call.Failure;
import dev.tutti.engine.state.MatchContext;
import dev.tutti.engine.state.Operation;
import dev.tutti.internal.future.OperationFuture;
import dev.tutti.memory.MemoryRegion;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A sequence of operations, or phases, under one future, for a call whose sizes or peers are known
 * only at run time. The first phase takes the call's sequence number. The others run one after
 * another in a child context, so all ranks must run the same number of phases.
 *
 * <p>The continuation between two phases is internal code. It runs outside the engine's lock, on
 * the thread that completed the previous phase. If it throws, the communicator breaks.
 */
public final class CompositeOperation<T> {
  private final CallIssuer issuer;
  private final CallSignature signature;
  private final OperationFuture<T> future;
  private final Runnable cleanup;
  private @Nullable CallIssuer continuationIssuer;
  private boolean started;

  /** {@code signature} is combined with the signature of every phase. */
  public CompositeOperation(CallIssuer issuer, CallSignature signature) {
    this(issuer, signature, () -> {});
  }

  /** {@code cleanup} runs when the call ends in any way. It must be idempotent. */
  public CompositeOperation(CallIssuer issuer, CallSignature signature, Runnable cleanup) {
    this.cleanup = cleanup;
    this.issuer = issuer;
    this.signature = signature;
    future = new OperationFuture<>(issuer.scheduler(), null);
    future.markComposite();
  }

  public CompletableFuture<T> getFuture() {
    return future;
  }

  /**
   * Whether the first phase has started, after which this object is responsible for the cleanup.
   */
  public boolean hasStarted() {
    return started;
  }

  public Operation getFirstOperation() {
    return future.getOperation();
  }

  public void run(BoundCall boundCall, Runnable then) {
    run(boundCall, null, then);
  }

  /** Runs a phase with open slots; see {@link Operation#setOpenSlotAllocator}. */
  public void run(
      BoundCall boundCall, @Nullable LongFunction<MemoryRegion> allocator, Runnable then) {
    if (started && continuationIssuer == null) {
      continuationIssuer =
          issuer.withContext(
              issuer.engine().createResultContext(getFirstOperation(), MatchContext.CONTINUATION),
              false);
    }
    var phase =
        new BoundCall(
            boundCall.compiledCall().asPhaseOf(signature),
            boundCall.descriptor(),
            boundCall.slots());
    Operation operation =
        (continuationIssuer == null ? issuer : continuationIssuer)
            .createOperation(phase, new PhaseListener(then));
    operation.setOpenSlotAllocator(allocator);
    try {
      if (started) {
        issuer.engine().start(operation, 0);
      } else {
        started = true;
        future.start(operation);
      }
    } catch (IllegalStateException notStarted) {
      cleanup.run();
      throw notStarted;
    }
  }

  /** Creates the issuer of the call's result, an object of {@code kind}, such as "halo". */
  public CallIssuer createResultIssuer(String kind) {
    return issuer.withContext(issuer.engine().createResultContext(getFirstOperation(), kind), true);
  }

  /** Runs the cleanup and completes the future. {@code value} is null for {@code Void}. */
  public void complete(@Nullable T value) {
    cleanup.run();
    future.succeed(value);
  }

  private void onPhaseFinished(Operation finished, Runnable then) {
    Failure failure = finished.failure();
    if (failure != null) {
      cleanup.run();
      future.fail(failure);
      return;
    }
    try {
      then.run();
    } catch (RuntimeException | Error e) {
      cleanup.run();
      future.failGroup(e);
    }
  }

  private final class PhaseListener implements Operation.CompletionListener {
    private final Runnable then;

    PhaseListener(Runnable then) {
      this.then = then;
    }

    @Override
    public void onFinished(Operation finished) {
      onPhaseFinished(finished, then);
    }

    @Override
    public boolean mayStartCalls() {
      return true;
    }
  }
}
