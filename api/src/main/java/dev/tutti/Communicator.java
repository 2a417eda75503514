package dev.tutti;

import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.dsl.Algorithm;
import dev.tutti.engine.state.PointToPointEnvelope;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A group of ranks whose collective calls match in the order in which they are made. Thread-safe,
 * but calls from several threads are unordered: give each thread its own {@link #duplicate}.
 *
 * <p>No call blocks for another rank. An operation makes progress on any thread that waits on one
 * of Tutti's futures, and on the progress thread otherwise. Its spans belong to Tutti until its
 * future completes; see {@link Collectives}. A future fails with a {@link TuttiException}, and an
 * error that the program never reads fails the job when it closes.
 *
 * <p>A callback runs on the thread that attaches it, on a thread that waits for its stage, or on
 * one of Tutti's callback threads, and it may block. A collective call in a callback matches the
 * call that the same callback makes on the other ranks, whenever it runs. Combine futures with
 * {@link Futures}.
 *
 * <p>Completing a future or a derived one externally, as {@code cancel} and {@code orTimeout} do,
 * first stops its operations and returns their spans to the program. That breaks the communicator,
 * unless the operations are unmatched receives. It has no effect where it would discard a message
 * that has been received.
 *
 * <p>A timeout, a mismatch or a rejected call <em>breaks</em> a communicator on all its ranks: its
 * pending and later calls fail, as do those of its plans. Other communicators are unaffected.
 */
public interface Communicator extends Collectives<CompletableFuture<Void>>, AutoCloseable {
  /** The wildcard for the source rank or the tag of a receive or a probe. */
  int ANY = PointToPointEnvelope.ANY;

  int rank();

  int size();

  /** Creates persistent operations. Creating one counts as a collective call, but never blocks. */
  Collectives<Plan> plans();

  /**
   * Runs the calls that {@code calls} records as one operation, in which their short messages to
   * one peer are joined and their long ones overlap. All ranks must record the same calls in the
   * same order. {@code calls} runs once, before this method returns. If it throws, or one of its
   * calls is invalid, no call starts and the communicator breaks.
   *
   * {@snippet :
   * world.startBatch(batch -> {
   *   batch.allReduce(Span.of(residuals), Op.SUM);
   *   batch.broadcast(Span.of(flags), 0);
   * }).join();
   * }
   */
  CompletableFuture<Void> startBatch(Consumer<Batch> calls);

  /** As {@link #startBatch}, but creates a plan. {@code calls} runs only now, not for each run. */
  Plan planBatch(Consumer<Batch> calls);

  CompletableFuture<Double> allReduce(double value, Op op);

  CompletableFuture<Long> allReduce(long value, Op op);

  /** Sums {@code value} over the lower ranks. The result on rank 0 is 0. */
  CompletableFuture<Long> exclusiveSum(long value);

  /**
   * Sums all ranks' FLOAT64 {@code terms} with a single rounding, so the result does not depend on
   * their distribution over ranks. The terms are read before this method returns.
   */
  CompletableFuture<Double> exactSum(Span terms);

  /**
   * Gives every rank, including the root, a copy of the root's object. All calls on objects encode
   * {@code value} before they return, and receivers need not know its size.
   *
   * @param value ignored except at the root
   */
  <T> CompletableFuture<T> broadcast(@Nullable T value, Codec<T> codec, int root);

  /** Gives the root every rank's object, in rank order, and the others an empty list. */
  <T> CompletableFuture<List<T>> gather(T value, Codec<T> codec, int root);

  <T> CompletableFuture<List<T>> allGather(T value, Codec<T> codec);

  /**
   * Gives rank n a copy of the root's {@code values.get(n)}.
   *
   * @param values one for each rank; ignored except at the root
   */
  <T> CompletableFuture<T> scatter(@Nullable List<T> values, Codec<T> codec, int root);

  /**
   * Sends {@code values.get(n)} to rank n. The result has the object from each rank, in rank order.
   */
  <T> CompletableFuture<List<T>> allToAll(List<T> values, Codec<T> codec);

  /**
   * Sends a message, independently of the order of collective calls. Two messages that match the
   * same receive arrive in the order in which they were sent. The future may not complete until the
   * receive is posted; until then, {@code data} must not be written.
   *
   * @param tag 0 or more
   */
  CompletableFuture<Void> send(Span data, int to, int tag);

  <T> CompletableFuture<Void> send(T value, Codec<T> codec, int to, int tag);

  /**
   * Receives the earliest matching message into the start of {@code data}, which must not be
   * accessed until the future completes. A message that has another type or is too long breaks the
   * communicator, and leaves {@code data} unchanged.
   */
  CompletableFuture<Status> receive(Span data, int from, int tag);

  /** Receives an object of any size. To learn its source rank, call {@link #probe} first. */
  <T> CompletableFuture<T> receive(Codec<T> codec, int from, int tag);

  /** Completes when a matching message has arrived, without receiving it. */
  CompletableFuture<Status> probe(int from, int tag);

  /**
   * Creates a halo whose owners are found by global id. No rank ever stores all ids.
   *
   * @param ids the id of each item, in field order; an item with a negative id is ignored
   * @param ghosts marks the items that are copies. Ghosts may repeat, and may copy this rank's own
   *     items. A ghost without an owner, or an id with two owners, fails the call on every rank
   */
  CompletableFuture<Halo> halo(long[] ids, BitSet ghosts);

  /**
   * Creates a halo from explicit lists, whose lengths are checked against the neighbours' lists.
   */
  CompletableFuture<Halo> halo(int itemCount, List<Halo.Neighbour> neighbours);

  /** Creates a halo from explicit lists, which are checked item by item using the global ids. */
  CompletableFuture<Halo> halo(long[] ids, List<Halo.Neighbour> neighbours);

  /** Creates the halo of fields that have the layout of {@code grid.block(rank(), size())}. */
  CompletableFuture<Halo> halo(Grid grid);

  /**
   * Creates a route that sends element i to rank {@code targets[i]}, which may be this rank.
   * Receivers need not know their senders.
   */
  CompletableFuture<Route> route(int[] targets);

  /**
   * Creates a route with any number of targets for each element. An element arrives once for each
   * entry, including repeated ones.
   */
  CompletableFuture<Route> route(int[][] targets);

  /**
   * Sends {@code in[n]} to {@code peers[n]}, and fills {@code out[n]} from it. Every rank must call
   * this method, and list exactly the ranks that list it.
   */
  CompletableFuture<Void> sparseAllToAll(int[] peers, Span[] in, Span[] out);

  /**
   * A sparse all-to-all whose receivers do not know the sizes. The result has a new span from each
   * peer.
   */
  CompletableFuture<List<Span>> sparseAllToAll(int[] peers, Span[] in, Datatype type);

  /** Enables statistics for all views of this communicator, and returns them. Idempotent. */
  Statistics measure();

  /**
   * Allocates zeroed memory that the other ranks of this host can read directly, which is the fast
   * path for large messages. The call is local. The memory is valid until {@code arena} closes,
   * even after the job has ended.
   */
  Span allocate(Datatype type, long count, Arena arena);

  /**
   * Returns a view that shares this call order, and forces the algorithm of one collective. A call
   * that the algorithm does not support is rejected.
   *
   * @param spec such as {@code allreduce=recexch:radix=4}
   */
  Communicator using(String spec);

  Communicator using(Algorithm algorithm);

  /**
   * Returns a view that shares this call order, whose operations fail {@code timeout} after they
   * start.
   */
  Communicator withTimeout(Duration timeout);

  /**
   * Reports the algorithm that each call would use, and why. These calls are local, and start
   * nothing.
   */
  Collectives<String> explain();

  /**
   * Creates a communicator of the ranks that pass the same {@code color}, ordered by {@code key}
   * and then by their rank here. It inherits this view's algorithms and timeout.
   */
  CompletableFuture<Communicator> split(int color, int key);

  /** Creates a communicator of the ranks on this rank's host. */
  CompletableFuture<Communicator> splitByHost();

  /** Creates a communicator of the same ranks, with an independent call order. */
  CompletableFuture<Communicator> duplicate();

  /** Rejects further calls on this view; pending calls continue. Closing is local and optional. */
  @Override
  void close();
}
