package dev.tutti;

import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import org.jspecify.annotations.Nullable;

/**
 * The dense collectives. All ranks must make the same calls in the same order.
 *
 * <p><b>Ownership.</b> From the start of an operation until its future completes, the program may
 * read its inputs but not write them, and may not access its outputs. Layouts are immutable.
 *
 * <p><b>Arguments.</b> Counts must match exactly, except that a span with a layout may be larger.
 * An argument that only the root uses may be null on other ranks, and is not accessed there. A call
 * is <em>in place</em> if its input is its output or, for the gathers, scatters and reduce-scatter,
 * if the smaller span is this rank's block of the larger. Any other overlap is invalid. An invalid
 * argument throws {@link IllegalArgumentException}, and breaks the communicator on every rank.
 *
 * <p><b>Reductions</b> combine operands in rank order. Unless an algorithm is forced, the bits of a
 * result depend only on the inputs and the rank count.
 *
 * @param <R> the result of a call: a future from a {@link Communicator}, or a {@link Plan}
 */
public interface Collectives<R> {
  /** Completes on no rank before all ranks have started it. */
  R barrier();

  /** Copies the root's {@code data} to {@code data} on every other rank. */
  R broadcast(Span data, int root);

  /** Combines all ranks' inputs, element by element, in the root's output. */
  R reduce(Span in, @Nullable Span out, Op op, int root);

  /** Combines all ranks' inputs, element by element, in every rank's output. */
  R allReduce(Span in, Span out, Op op);

  /** As {@link #allReduce(Span, Span, Op)}, in place. */
  R allReduce(Span data, Op op);

  /** Combines the inputs of ranks 0 to r in rank r's output. */
  R scan(Span in, Span out, Op op);

  /** Combines the inputs of ranks 0 to r − 1 in rank r's output. Rank 0's output is unchanged. */
  R exclusiveScan(Span in, Span out, Op op);

  /** Concatenates all ranks' inputs, in rank order, in the root's output. */
  R gather(Span in, @Nullable Span out, int root);

  /** Copies each rank's input to its block of the root's output. */
  R gather(Span in, @Nullable Span out, @Nullable Layout blocks, int root);

  /** Divides the root's input into equal blocks, and copies block r to rank r's output. */
  R scatter(@Nullable Span in, Span out, int root);

  /** Copies each block of the root's input to its rank. */
  R scatter(@Nullable Span in, @Nullable Layout blocks, Span out, int root);

  /** Concatenates all ranks' inputs, in rank order, in every rank's output. */
  R allGather(Span in, Span out);

  /** Copies each rank's input to its block of every rank's output. */
  R allGather(Span in, Span out, Layout blocks);

  /** Copies block s of rank r's input to block r of rank s's output. The blocks are equal. */
  R allToAll(Span in, Span out);

  /** An all-to-all with blocks of any sizes. In place, {@code from} must equal {@code to}. */
  R allToAll(Span in, Layout from, Span out, Layout to);

  /** An all-to-all with one span, and therefore one type, for each peer. */
  R allToAll(Span[] in, Span[] out);

  /** Combines all ranks' inputs, and gives each rank one of the result's equal blocks. */
  R reduceScatter(Span in, Span out, Op op);

  /** Combines all ranks' inputs, and gives rank r block r of {@code blocks}. */
  R reduceScatter(Span in, Layout blocks, Span out, Op op);
}
