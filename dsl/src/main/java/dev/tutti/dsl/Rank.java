package dev.tutti.dsl;

import dev.tutti.compile.DagVertex;
import dev.tutti.compile.Extent;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The rank whose schedule is being recorded, and the entry point of the algorithm language. It is
 * valid only while {@link Algorithm.Body#write} runs.
 *
 * <p>Write the steps as a sequential program in which sends never block. Steps that access
 * different memory then run concurrently. The compiler removes unnecessary copies, so {@code
 * copy(input(), output())} followed by steps on the output costs nothing extra. The input keeps the
 * values that it had when the call started, even in an in-place call.
 */
public final class Rank {
  private final DagRecorder recorder;
  private final int rank;
  private final int size;
  private final @Nullable Rank parent;
  private final @Nullable IntUnaryOperator toParentRank;

  Rank(DagRecorder recorder) {
    this(recorder, recorder.rank, recorder.placement.size(), null, null);
  }

  private Rank(
      DagRecorder recorder,
      int rank,
      int size,
      @Nullable Rank parent,
      @Nullable IntUnaryOperator toParentRank) {
    if (rank < 0 || rank >= size) {
      throw new IllegalArgumentException(
          "rank is %d, but the group size is %d".formatted(rank, size));
    }
    this.recorder = recorder;
    this.rank = rank;
    this.size = size;
    this.parent = parent;
    this.toParentRank = toParentRank;
  }

  public int rank() {
    return rank;
  }

  public int size() {
    return size;
  }

  /** Returns the placement of the whole communicator, even within a subgroup. */
  public Placement placement() {
    return recorder.placement;
  }

  /**
   * Returns the call. Messages must not depend on rank-local properties such as {@link
   * Call#inPlace}.
   */
  public Call call() {
    return recorder.call;
  }

  /** Returns the algorithm's current value of a parameter that it declared. */
  public int parameter(Parameter declared) {
    return recorder.algorithm.parameter(declared.name()).value();
  }

  /** Returns the communication pattern of a halo or route. */
  public Pattern pattern() {
    if (recorder.pattern == null) {
      throw new IllegalArgumentException(
          "%s has no pattern: only halos and routes do".formatted(call().collective()));
    }
    return recorder.pattern;
  }

  public boolean isRoot() {
    return recorder.rank == call().root();
  }

  /** The call's root, numbered as in the whole communicator. */
  public Peer root() {
    return parent == null ? peer(call().root()) : parent.root();
  }

  public Peer peer(int peer) {
    if (peer < 0 || peer >= size) {
      throw new IllegalArgumentException(
          "rank %d names rank %d, but there are only %d".formatted(rank, peer, size));
    }
    return new Peer(this, recorder, peer, toCommunicatorRank(peer));
  }

  /** Returns the peer at {@code distance} around the ring; a negative distance counts backwards. */
  public Peer ahead(int distance) {
    return peer(Math.floorMod((long) rank + distance, size));
  }

  public Peer next() {
    return ahead(1);
  }

  public Peer previous() {
    return ahead(-1);
  }

  /**
   * Returns all other ranks, starting with the next one to avoid contention at rank 0. Takes time
   * linear in {@link #size}.
   */
  public List<Peer> others() {
    List<Peer> others = new ArrayList<>(size - 1);
    for (int distance = 1; distance < size; distance++) {
      others.add(ahead(distance));
    }
    return others;
  }

  /**
   * Returns this rank as a member of a subgroup, so that a pattern can run within it.
   *
   * @param members maps each rank of the subgroup to a rank of this group
   */
  public Rank among(int groupSize, int groupRank, IntUnaryOperator members) {
    if (members.applyAsInt(groupRank) != rank) {
      throw new IllegalArgumentException(
          "rank %d is not member %d of the group".formatted(rank, groupRank));
    }
    return new Rank(recorder, groupRank, groupSize, this, members);
  }

  private int toCommunicatorRank(int peer) {
    return parent == null || toParentRank == null
        ? peer
        : parent.peer(toParentRank.applyAsInt(peer)).communicatorRank();
  }

  /** This rank's whole input, which is read-only. In a bcast it is the output. */
  public Region input() {
    return recorder.regions.getInput().all();
  }

  /** This rank's whole output; scratch of the same size on a rank that receives no result. */
  public Region output() {
    return recorder.regions.getOutput().all();
  }

  /**
   * Returns the input block for each rank, in a scatter, all-to-all or reduce-scatter. On the
   * non-root ranks of a regular scatter they are scratch, for forwarding blocks.
   */
  public Blocks inputBlocks() {
    return recorder.regions.getInputBlocks();
  }

  /**
   * Returns the output block from each rank, in a gather or all-to-all. On the non-root ranks of a
   * regular gather they are scratch.
   */
  public Blocks outputBlocks() {
    return recorder.regions.getOutputBlocks();
  }

  /**
   * Splits {@code region} evenly into one block per rank; some are empty if it has too few
   * elements.
   */
  public Blocks split(Region region) {
    return new Blocks(region, size, rank);
  }

  /**
   * Returns uninitialized elements of the call's type. Only those that the compiled steps access
   * are allocated.
   */
  public Region scratch(long count) {
    return recorder.regions.allocateScratch(count);
  }

  public Region scratchLike(Region model) {
    return scratch(model.count());
  }

  public Blocks scratchLike(Blocks model) {
    return model.over(scratchLike(model.all()));
  }

  /**
   * Returns the first {@code bytes} of a slot of a halo or route, as a region of one-byte elements.
   */
  public Region slot(int slot, long bytes) {
    if (call().collective().dense() || slot < 0 || bytes < 0) {
      throw new IllegalArgumentException(
          "%s has no slot %d of %d bytes".formatted(call().collective(), slot, bytes));
    }
    return new Region(new Extent(slot, 0, bytes), 1, false);
  }

  /** Sends {@code data} to each of {@code peers}. */
  public Task multicast(Region data, List<Peer> peers) {
    return recorder.multicast(peers, data);
  }

  public Task copy(Region from, Region to) {
    return recorder.copy(from, to);
  }

  /** {@code into = left ∘ right}, where {@code into} is an operand or overlaps neither. */
  public Task reduce(Region left, Region right, Region into) {
    return reduce(left, right, into, 0);
  }

  /** Reduces with the reducer at index {@code reducer}; a halo has one per field. */
  public Task reduce(Region left, Region right, Region into, int reducer) {
    return recorder.reduce(left, right, into, reducer);
  }

  /**
   * {@code buffer[i] = field[items[i]]}. Unless {@link Task#disjoint}, it reads the whole field.
   */
  public Task pack(Region field, Items items, Region buffer) {
    return recorder.addIndexedStep(
        DagVertex.VertexType.PACK, field, items.getIndexedItems(), buffer, 0);
  }

  /**
   * {@code field[items[i]] = buffer[i]}. Unless {@link Task#disjoint}, it writes the whole field.
   */
  public Task unpack(Region buffer, Region field, Items items) {
    return recorder.addIndexedStep(
        DagVertex.VertexType.UNPACK, field, items.getIndexedItems(), buffer, 0);
  }

  /** {@code field[items[i]] = field[items[i]] ∘ buffer[i]}, ordered like {@link #unpack}. */
  public Task unpackAndReduce(Region buffer, Region field, Items items, int reducer) {
    return recorder.addIndexedStep(
        DagVertex.VertexType.UNPACK_REDUCE, field, items.getIndexedItems(), buffer, reducer);
  }

  /** Returns a task that is complete when all of {@code tasks} are. */
  public Task selectiveSink(List<Task> tasks) {
    return recorder.createTask(recorder.dag.selectiveSink()).after(tasks);
  }

  /** Returns a task that is complete when all earlier steps are. */
  public Task sink() {
    return recorder.createTask(recorder.dag.sink());
  }

  /** Makes all later steps depend on all earlier ones. */
  public Task fence() {
    return recorder.createTask(recorder.dag.fence());
  }
}
