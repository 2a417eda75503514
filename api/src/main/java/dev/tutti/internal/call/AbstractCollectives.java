package dev.tutti.internal.call;

import static dev.tutti.dsl.Collective.ALLGATHER;
import static dev.tutti.dsl.Collective.ALLGATHERV;
import static dev.tutti.dsl.Collective.ALLREDUCE;
import static dev.tutti.dsl.Collective.ALLTOALL;
import static dev.tutti.dsl.Collective.ALLTOALLV;
import static dev.tutti.dsl.Collective.BARRIER;
import static dev.tutti.dsl.Collective.BCAST;
import static dev.tutti.dsl.Collective.EXSCAN;
import static dev.tutti.dsl.Collective.GATHER;
import static dev.tutti.dsl.Collective.GATHERV;
import static dev.tutti.dsl.Collective.REDUCE;
import static dev.tutti.dsl.Collective.REDUCE_SCATTER;
import static dev.tutti.dsl.Collective.SCAN;
import static dev.tutti.dsl.Collective.SCATTER;
import static dev.tutti.dsl.Collective.SCATTERV;

import dev.tutti.Collectives;
import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.dsl.Collective;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Binds the arguments of each dense collective, and passes the bound call to {@link #issue}. */
public abstract class AbstractCollectives<R> implements Collectives<R> {
  private final ArgumentBinder binder;

  protected AbstractCollectives(ArgumentBinder binder) {
    this.binder = binder;
  }

  protected abstract R issue(BoundCall boundCall);

  /** Called when a call's arguments are rejected, before {@code cause} is thrown. */
  protected abstract void onRejected(Throwable cause);

  /** Returns collectives with the same binder and rejection handler, and another result. */
  protected final <S> Collectives<S> withResult(Function<BoundCall, S> issue) {
    return of(binder, issue, this::onRejected);
  }

  /**
   * Returns collectives that take no sequence number, so a rejection does not break the
   * communicator.
   */
  public static <S> Collectives<S> createLocal(
      ArgumentBinder binder, Function<BoundCall, S> issue) {
    return of(binder, issue, _ -> {});
  }

  private static <S> Collectives<S> of(
      ArgumentBinder binder, Function<BoundCall, S> issue, Consumer<Throwable> onRejected) {
    return new AbstractCollectives<>(binder) {
      @Override
      protected S issue(BoundCall boundCall) {
        return issue.apply(boundCall);
      }

      @Override
      protected void onRejected(Throwable cause) {
        onRejected.accept(cause);
      }
    };
  }

  @Override
  public final R barrier() {
    return bindAndIssue(BARRIER, null, null, null, null, null, 0);
  }

  @Override
  public final R broadcast(Span data, int root) {
    return bindAndIssue(BCAST, null, null, data, null, null, root);
  }

  @Override
  public final R reduce(Span in, @Nullable Span out, Op op, int root) {
    return bindAndIssue(REDUCE, in, null, out, null, op, root);
  }

  @Override
  public final R allReduce(Span in, Span out, Op op) {
    return issueReduction(ALLREDUCE, in, out, op);
  }

  @Override
  public final R allReduce(Span data, Op op) {
    return allReduce(data, data, op);
  }

  @Override
  public final R scan(Span in, Span out, Op op) {
    return issueReduction(SCAN, in, out, op);
  }

  @Override
  public final R exclusiveScan(Span in, Span out, Op op) {
    return issueReduction(EXSCAN, in, out, op);
  }

  @Override
  public final R gather(Span in, @Nullable Span out, int root) {
    return bindAndIssue(GATHER, in, null, out, null, null, root);
  }

  @Override
  public final R gather(Span in, @Nullable Span out, @Nullable Layout blocks, int root) {
    return bindAndIssue(GATHERV, in, null, out, blocks, null, root);
  }

  @Override
  public final R scatter(@Nullable Span in, Span out, int root) {
    return bindAndIssue(SCATTER, in, null, out, null, null, root);
  }

  @Override
  public final R scatter(@Nullable Span in, @Nullable Layout blocks, Span out, int root) {
    return bindAndIssue(SCATTERV, in, blocks, out, null, null, root);
  }

  @Override
  public final R allGather(Span in, Span out) {
    return bindAndIssue(ALLGATHER, in, null, out, null, null, 0);
  }

  @Override
  public final R allGather(Span in, Span out, Layout blocks) {
    return bindAndIssue(ALLGATHERV, in, null, out, blocks, null, 0);
  }

  @Override
  public final R allToAll(Span in, Span out) {
    return bindAndIssue(ALLTOALL, in, null, out, null, null, 0);
  }

  @Override
  public final R allToAll(Span in, Layout from, Span out, Layout to) {
    return bindAndIssue(ALLTOALLV, in, from, out, to, null, 0);
  }

  @Override
  public final R allToAll(Span[] in, Span[] out) {
    BoundCall boundCall;
    try {
      boundCall = binder.bindPerPeer(in, out);
    } catch (RuntimeException | Error e) {
      onRejected(e);
      throw e;
    }
    return issue(boundCall);
  }

  @Override
  public final R reduceScatter(Span in, Span out, Op op) {
    return bindAndIssue(REDUCE_SCATTER, in, null, out, null, op, 0);
  }

  @Override
  public final R reduceScatter(Span in, Layout blocks, Span out, Op op) {
    if (blocks == null) {
      var missing = ArgumentChecks.createNullError("blocks");
      onRejected(missing);
      throw missing;
    }
    return bindAndIssue(REDUCE_SCATTER, in, blocks, out, null, op, 0);
  }

  /**
   * Bypasses the general dispatch, so that the path of a small allreduce is short enough to inline.
   */
  R issueReduction(Collective collective, Span in, Span out, Op op) {
    BoundCall boundCall;
    try {
      boundCall =
          binder.bindEqualSpans(collective, in, out, ArgumentChecks.requireNonNull(op, "op"), 0);
    } catch (RuntimeException | Error e) {
      onRejected(e);
      throw e;
    }
    return issue(boundCall);
  }

  R bindAndIssue(
      Collective collective,
      @Nullable Span in,
      @Nullable Layout from,
      @Nullable Span out,
      @Nullable Layout to,
      @Nullable Op op,
      int root) {
    BoundCall boundCall;
    try {
      boundCall = binder.bind(collective, in, from, out, to, op, root);
    } catch (RuntimeException | Error e) {
      onRejected(e);
      throw e;
    }
    return issue(boundCall);
  }
}
