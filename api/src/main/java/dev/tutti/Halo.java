package dev.tutti;

import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.show.Picture;
import java.util.BitSet;
import java.util.concurrent.CompletableFuture;

/**
 * Updates the <em>ghosts</em> of a mesh, which are copies of items that some rank owns. A halo has
 * its own call order: all ranks must make the same calls on it. Its futures and callbacks behave as
 * those of a {@link Communicator}.
 *
 * <p>A <em>field</em> has exactly one element for each item; for several values per item, use a
 * type's {@code times(n)}. The fields of a call are sent in one message to each neighbour. Each
 * call may pass different arrays: it is compiled once for each list of types.
 */
public interface Halo extends AutoCloseable {
  /**
   * The items that this rank exchanges with {@code rank}, which may be this rank, as indices into
   * the fields. The arrays are copied when the halo is created.
   *
   * @param shared the items that the neighbour has ghosts of, in the order of its {@code ghosts}
   * @param ghosts the items that the neighbour owns
   */
  @SuppressWarnings("ArrayRecordComponent") // Millions of indices must not be boxed.
  public record Neighbour(int rank, int[] shared, int[] ghosts) {}

  /**
   * Copies each owned item to its ghosts. Until the future completes, the program may read owned
   * items but not write them, and may not access ghosts.
   */
  CompletableFuture<Void> synchronize(Span... fields);

  /**
   * Combines each ghost into its owner: {@code owner ∘ ghost ∘ ghost ∘ …} from the left, with the
   * ghosts in rank order. Ghosts are unchanged. Until the future completes, the program may only
   * read ghosts, and may not access owned items.
   */
  CompletableFuture<Void> accumulate(Op op, Span... fields);

  /**
   * Creates a plan for {@link #synchronize}. This counts as a collective call, but never blocks.
   */
  Plan planSynchronize(Span... fields);

  /** Creates a plan for {@link #accumulate}. This counts as a collective call, but never blocks. */
  Plan planAccumulate(Op op, Span... fields);

  /**
   * Creates a halo over the same fields with only the ghosts that are set in {@code items}. Each
   * rank chooses its own subset, and the owners are notified.
   */
  CompletableFuture<Halo> subset(BitSet items);

  /**
   * The ranks that this rank exchanges items with, possibly including itself, in ascending order.
   */
  int[] neighbours();

  /**
   * Draws the schedules that all ranks run to synchronize {@code fields}, without running them.
   * Every rank must call it, and receives the picture. For an accumulation, use {@link
   * Plan#picture}.
   */
  CompletableFuture<Picture> picture(Span... fields);

  /** Enables statistics for this halo, and returns them. Idempotent. */
  Statistics measure();

  /**
   * Rejects further calls; pending calls, plans and subsets continue. Closing is local and
   * optional.
   */
  @Override
  void close();
}
