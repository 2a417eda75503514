package dev.tutti.internal.call;

import dev.tutti.Batch;
import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.dsl.Collective;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Records the calls of one batch. As long as they repeat those of an earlier batch, it only counts
 * them, so that a batch in a loop is bound and checked once.
 */
@SuppressWarnings("NullAway") // The only value of Void is null.
final class BatchRecorder extends AbstractCollectives<Void> implements Batch {
  /** A mismatch is explained with a hash of each call, which must fit in one control message. */
  private static final int MAX_CALL_COUNT = 100_000;

  private final ArgumentBinder binder;
  private final RecordedCall[] expectedCalls;
  private int callCount;

  /** Null while the calls are a prefix of {@link #expectedCalls}. */
  private @Nullable List<RecordedCall> calls;

  private @Nullable RuntimeException rejection;

  /** Null once the lambda has returned. */
  private @Nullable Thread owner = Thread.currentThread();

  BatchRecorder(ArgumentBinder binder, RecordedCall[] expectedCalls) {
    super(binder);
    this.binder = binder;
    this.expectedCalls = expectedCalls;
  }

  /**
   * Runs {@code body}, and returns its calls: {@code expectedCalls} itself if they are the same.
   */
  RecordedCall[] recordCalls(Consumer<Batch> body) {
    try {
      body.accept(this);
    } finally {
      owner = null;
    }
    // A body that catches a rejection must not run a batch that lacks the call.
    if (rejection != null) {
      throw rejection;
    }
    if (calls != null) {
      return calls.toArray(RecordedCall[]::new);
    }
    return callCount == expectedCalls.length
        ? expectedCalls
        : Arrays.copyOf(expectedCalls, callCount);
  }

  @Override
  Void issueReduction(Collective collective, Span in, Span out, Op op) {
    return bindAndIssue(collective, in, null, out, null, op, 0);
  }

  @Override
  Void bindAndIssue(
      Collective collective,
      @Nullable Span in,
      @Nullable Layout from,
      @Nullable Span out,
      @Nullable Layout to,
      @Nullable Op op,
      int root) {
    requireOwner();
    if (calls == null
        && callCount < expectedCalls.length
        && expectedCalls[callCount].hasArguments(collective, in, from, out, to, op, root)) {
      callCount++;
    } else {
      addCall(
          new RecordedCall(
              collective,
              in,
              from,
              out,
              to,
              op,
              root,
              bindCall(collective, in, from, out, to, op, root)));
    }
    return null;
  }

  /** Takes an alltoallw, whose arrays of spans may change, so that it is bound every time. */
  @Override
  protected Void issue(BoundCall boundCall) {
    requireOwner();
    addCall(new RecordedCall(Collective.ALLTOALLW, null, null, null, null, null, 0, boundCall));
    return null;
  }

  @Override
  protected void onRejected(Throwable cause) {
    requireOwner();
    throw rejectCall(cause);
  }

  private BoundCall bindCall(
      Collective collective,
      @Nullable Span in,
      @Nullable Layout from,
      @Nullable Span out,
      @Nullable Layout to,
      @Nullable Op op,
      int root) {
    try {
      return switch (collective) {
        case ALLREDUCE, SCAN, EXSCAN ->
            binder.bindEqualSpans(collective, in, out, ArgumentChecks.requireNonNull(op, "op"), 0);
        default -> binder.bind(collective, in, from, out, to, op, root);
      };
    } catch (RuntimeException | Error e) {
      throw rejectCall(e);
    }
  }

  private void addCall(RecordedCall call) {
    if (callCount == MAX_CALL_COUNT) {
      throw rejectCall(
          ArgumentChecks.invalidArgument("a batch has at most %,d calls", MAX_CALL_COUNT));
    }
    if (calls == null) {
      calls = new ArrayList<>(Arrays.asList(expectedCalls).subList(0, callCount));
    }
    calls.add(call);
    callCount++;
  }

  private RuntimeException rejectCall(Throwable cause) {
    String prefix = "call " + (callCount + 1) + " of the batch: ";
    RuntimeException error =
        cause instanceof IllegalArgumentException
            ? new IllegalArgumentException(prefix + cause.getMessage(), cause)
            : new IllegalStateException(prefix + cause, cause);
    if (rejection == null) {
      rejection = error;
    }
    return error;
  }

  private void requireOwner() {
    if (owner != Thread.currentThread()) {
      throw new IllegalStateException(
          "a Batch is valid only inside the lambda of startBatch or planBatch, and on its thread");
    }
  }
}
