package dev.tutti;

import dev.tutti.data.Span;
import dev.tutti.show.Picture;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Sends each of a rank's elements to its target ranks, and replies back to their sources. A route
 * can be used any number of times, for elements of any type. It has its own call order: all ranks
 * must make the same calls on it.
 *
 * <p>Until a call's future completes, the program may read its input but not write it, and may not
 * access its output. Futures and callbacks behave as those of a {@link Communicator}.
 */
public interface Route extends AutoCloseable {
  /** The total number of targets of this rank's elements. */
  int sentCount();

  /** The number of elements that this rank receives. */
  int receivedCount();

  /** The source rank of each received element, in a new array. */
  int[] sources();

  /**
   * Sends each element to each of its targets.
   *
   * @param in one element for each element routed
   * @param out receives {@link #receivedCount} elements, ordered by source rank and then by source
   *     index
   */
  CompletableFuture<Void> toTargets(Span in, Span out);

  /** The variant for objects of any sizes, which are encoded before this method returns. */
  <T> CompletableFuture<List<T>> toTargets(List<? extends T> in, Codec<T> codec);

  /**
   * Sends a reply to the source of each received element.
   *
   * @param replies {@link #receivedCount} elements, in the order of the received elements
   * @param out receives {@link #sentCount} elements, one for each element and target, in the order
   *     in which the targets were given
   */
  CompletableFuture<Void> fromTargets(Span replies, Span out);

  /** The variant for objects of any sizes, which are encoded before this method returns. */
  <T> CompletableFuture<List<T>> fromTargets(List<? extends T> replies, Codec<T> codec);

  /**
   * Draws the schedules that all ranks run for {@link #toTargets(Span, Span)}, without running
   * them. Every rank must call it, and receives the picture.
   */
  CompletableFuture<Picture> picture(Span in, Span out);

  /** Enables statistics for this route, and returns them. Idempotent. */
  Statistics measure();

  /** Rejects further calls; pending calls continue. Closing is local and optional. */
  @Override
  void close();
}
