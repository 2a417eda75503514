package dev.tutti.internal.call;

import dev.tutti.Plan;
import dev.tutti.TuttiException;
import dev.tutti.engine.state.Operation;
import dev.tutti.show.Picture;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.IntFunction;

/** A bound call with a context of its own, and one operation that {@link #run} reuses. */
public final class DefaultPlan implements Plan {
  private final CallIssuer issuer;
  private final CallCompiler compiler;
  private final BoundCall boundCall;
  private final IntFunction<String> slotNames;
  private final Operation reusableOperation;
  private Operation latestOperation;
  private boolean started;
  private boolean closed;

  private DefaultPlan(
      CallIssuer issuer,
      CallCompiler compiler,
      BoundCall boundCall,
      IntFunction<String> slotNames) {
    this.slotNames = slotNames;
    this.issuer = issuer;
    this.compiler = compiler;
    this.boundCall = boundCall;
    reusableOperation = issuer.createOperation(boundCall, null);
    latestOperation = reusableOperation;
  }

  /** Creates a plan, which takes one sequence number of {@code parent}. */
  public static Plan create(CallIssuer parent, CallCompiler compiler, BoundCall boundCall) {
    return create(parent, compiler, boundCall, boundCall::getSlotName);
  }

  /** {@code slotNames} are for its picture. */
  public static Plan create(
      CallIssuer parent,
      CallCompiler compiler,
      BoundCall boundCall,
      IntFunction<String> slotNames) {
    return new DefaultPlan(
        parent.createChild(boundCall.compiledCall().signature(), "plan"),
        compiler,
        boundCall,
        slotNames);
  }

  @Override
  public CompletableFuture<Void> start() {
    requireIdle();
    var future = issuer.<Void>start(boundCall, null);
    latestOperation = future.getOperation();
    return future;
  }

  @Override
  public void run() {
    if (issuer.scheduler().isInCallback()) {
      runCancellably();
      return;
    }
    requireIdle();
    if (latestOperation != reusableOperation) {
      latestOperation = reusableOperation;
    }
    issuer.run(reusableOperation);
  }

  @Override
  public CompletableFuture<Picture> picture() {
    return PictureCollector.collectPicture(
        issuer.requireOpen(closed), compiler, boundCall, slotNames);
  }

  @Override
  public void close() {
    closed = true;
  }

  @Override
  public String toString() {
    return "plan of " + boundCall.compiledCall().signature();
  }

  /**
   * Runs through a future, so that cancelling a future that depends on the callback stops this run.
   */
  private void runCancellably() {
    try {
      start().join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof TuttiException cause ? cause : e;
    }
  }

  private void requireIdle() {
    if (closed || (started && !latestOperation.isComplete())) {
      String state = closed ? " is closed" : " is still running; join it before starting it again";
      throw issuer.reject(new IllegalStateException("The " + this + state));
    }
    if (reusableOperation.hasClosedMemory()) {
      throw issuer.reject(new IllegalStateException("The arena of the " + this + " is closed"));
    }
    started = true;
  }
}
