package dev.tutti.tests.reference;

import dev.tutti.Collectives;
import dev.tutti.data.Datatype;
import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.tests.reference.CollectiveVariant.BlockStructure;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * One rank's call in a {@link CollectiveCase}: {@link #issue} it, wait for completion, then call
 * {@link #assertResult}. Call {@link #refill} before running a plan again.
 */
public final class RankCall {
  private final CollectiveCase call;
  private final CollectiveVariant variant;
  private final int rank;
  private final boolean sends;
  private final boolean receives;
  private final GuardedBuffer in;
  private final GuardedBuffer out;
  private int round;

  RankCall(CollectiveCase call, int rank, SpanFactory spanFactory) {
    this.call = call;
    this.variant = call.variant();
    this.rank = rank;
    sends = !variant.isFromRoot() || rank == call.root();
    receives = !variant.isToRoot() || rank == call.root();
    IntUnaryOperator sent = to -> call.count(rank, to);
    IntUnaryOperator received = from -> call.count(from, rank);
    if (variant != CollectiveVariant.BCAST && !(call.inPlace() && sends && receives)) {
      in = createBuffer(spanFactory, variant.in, sent, 0);
      out = createBuffer(spanFactory, variant.out, received, 1);
    } else if (variant.in == BlockStructure.ONE) {
      out = createBuffer(spanFactory, variant.out, received, 1);
      in = variant.out == BlockStructure.ONE ? out : out.getBlock(rank);
    } else {
      in = createBuffer(spanFactory, variant.in, sent, 0);
      out = variant.out == BlockStructure.ONE ? in.getBlock(rank) : in;
    }
    fill();
  }

  /** Starts the call on a communicator, or creates its plan on {@code plans()}. */
  public <R> R issue(Collectives<R> collectives) {
    boolean passesNull = (call.getRandomBits(rank, -2) & 1) == 0;
    Span source = !sends && passesNull && variant != CollectiveVariant.BCAST ? null : in.getSpan();
    Span target = !receives && passesNull ? null : out.getSpan();
    Layout from = source == null ? null : in.getLayout();
    Layout to = target == null ? null : out.getLayout();
    Op op = call.reduction().op();
    int root = call.root();
    return switch (variant) {
      case BARRIER -> collectives.barrier();
      case BCAST -> collectives.broadcast(source, root);
      case REDUCE -> collectives.reduce(source, target, op, root);
      case ALLREDUCE ->
          in == out && passesNull
              ? collectives.allReduce(source, op)
              : collectives.allReduce(source, target, op);
      case SCAN -> collectives.scan(source, target, op);
      case EXSCAN -> collectives.exclusiveScan(source, target, op);
      case GATHER -> collectives.gather(source, target, root);
      case GATHERV -> collectives.gather(source, target, to, root);
      case SCATTER -> collectives.scatter(source, target, root);
      case SCATTERV -> collectives.scatter(source, from, target, root);
      case ALLGATHER -> collectives.allGather(source, target);
      case ALLGATHERV -> collectives.allGather(source, target, to);
      case ALLTOALL -> collectives.allToAll(source, target);
      case ALLTOALLV -> collectives.allToAll(source, from, target, to);
      case ALLTOALLW -> collectives.allToAll(splitByPeer(in), splitByPeer(out));
      case REDUCE_SCATTER -> collectives.reduceScatter(source, target, op);
      case REDUCE_SCATTERV -> collectives.reduceScatter(source, from, target, op);
    };
  }

  /**
   * Asserts that the output is correct, and that the input, gaps and guard elements are unchanged.
   */
  public void assertResult() {
    for (int block = 0; receives && block < out.counts().length; block++) {
      int first = variant.isReduction() ? 0 : variant.isFromRoot() ? call.root() : block;
      int last =
          switch (variant) {
            case SCAN -> rank;
            case EXSCAN -> rank - 1;
            default -> variant.isReduction() ? call.rankCount() - 1 : first;
          };
      if (first <= last) {
        call.writeReduction(
            out.expectedBytes(), out.getByteOffset(block), first, last, rank, round);
      }
    }
    assertUnchanged();
  }

  /** Asserts that no byte has changed. */
  public void assertUnchanged() {
    assertBufferMatches("output", out);
    if (in.expectedBytes() != out.expectedBytes()) {
      assertBufferMatches("input", in);
    }
  }

  /** Overwrites all of this rank's memory with the next round's values. */
  public void refill() {
    round++;
    fill();
  }

  private void fill() {
    Arrays.fill(in.expectedBytes(), (byte) (0xA0 + rank));
    Arrays.fill(out.expectedBytes(), (byte) (0x50 + rank));
    for (int block = 0; sends && block < in.counts().length; block++) {
      call.writeReduction(in.expectedBytes(), in.getByteOffset(block), rank, rank, block, round);
    }
    in.writeExpectedBytes();
    out.writeExpectedBytes();
  }

  private void assertBufferMatches(String name, GuardedBuffer buffer) {
    String difference = buffer.describeDifference();
    if (difference != null) {
      throw new AssertionError(
          "%s, round %d, rank %d's %s: %s".formatted(call, round, rank, name, difference));
    }
  }

  /** In three cases out of four, uneven blocks are shuffled and separated by gaps. */
  private GuardedBuffer createBuffer(
      SpanFactory spanFactory, BlockStructure blocks, IntUnaryOperator count, int salt) {
    int[] counts =
        IntStream.range(0, blocks == BlockStructure.ONE ? 1 : call.rankCount())
            .map(count)
            .toArray();
    var order = new ArrayList<>(IntStream.range(0, counts.length).boxed().toList());
    var random = new Random(call.getRandomBits(rank, -3 - salt));
    boolean scattered = blocks == BlockStructure.UNEVEN && random.nextInt(4) > 0;
    if (scattered) {
      Collections.shuffle(order, random);
    }
    var offsets = new int[counts.length];
    int extent = 0;
    for (int block : order) {
      offsets[block] = extent;
      extent += counts[block] + (scattered ? random.nextInt(3) : 0);
    }
    return GuardedBuffer.of(spanFactory, call.reduction().type(), extent, counts, offsets);
  }

  /** Every second pair of ranks exchanges its blocks as UINT8. */
  private Span[] splitByPeer(GuardedBuffer buffer) {
    var spans = new Span[call.rankCount()];
    Arrays.setAll(spans, peer -> buffer.getBlock(peer).getSpan());
    for (int peer = rank % 2; peer < spans.length; peer += 2) {
      spans[peer] = spans[peer].as(Datatype.UINT8);
    }
    return spans;
  }
}
