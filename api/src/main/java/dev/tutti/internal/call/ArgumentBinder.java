package dev.tutti.internal.call;

import static dev.tutti.internal.call.ArgumentChecks.invalidArgument;
import static dev.tutti.internal.call.ArgumentChecks.isInPlace;
import static dev.tutti.internal.call.ArgumentChecks.requireCount;
import static dev.tutti.internal.call.ArgumentChecks.requireLayout;
import static dev.tutti.internal.call.ArgumentChecks.requireNonNull;
import static dev.tutti.internal.call.ArgumentChecks.requireSameType;
import static dev.tutti.internal.call.ArgumentChecks.requireUsable;

import dev.tutti.data.Datatype;
import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.data.access.DataAccess;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Collective;
import dev.tutti.engine.call.CompiledCall;
import dev.tutti.engine.call.PeerTypes;
import dev.tutti.memory.MemoryRegion;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Checks a dense call's arguments, and splits them into a {@link Call} descriptor, which is the
 * cache key, and the memory for the slots of its {@link dev.tutti.dsl.layout.SlotLayout}.
 */
public final class ArgumentBinder {
  private static final String SAME_MEMORY = "they are the same memory";
  private static final String LOCAL_BLOCK = "the smaller is this rank's block of the larger";

  private final CallCompiler compiler;
  private final int rank;
  private final int rankCount;
  private final int[] allRanks;

  public ArgumentBinder(CallCompiler compiler) {
    this.compiler = compiler;
    rank = compiler.getRank();
    rankCount = compiler.getPlacement().size();
    allRanks = new int[rankCount];
    for (int peer = 0; peer < rankCount; peer++) {
      allRanks[peer] = peer;
    }
  }

  BoundCall bind(
      Collective collective,
      @Nullable Span in,
      @Nullable Layout from,
      @Nullable Span out,
      @Nullable Layout to,
      @Nullable Op op,
      int root) {
    ArgumentChecks.requireRank(root, "root", rankCount);
    boolean atRoot = rank == root;
    return switch (collective) {
      case BARRIER -> createBoundCall(Call.barrier(), MemoryRegion.NONE, MemoryRegion.NONE);
      case BCAST -> bindSingleSpan(collective, requireUsable(out, "data", !atRoot), null, root);
      case REDUCE ->
          atRoot
              ? bindEqualSpans(collective, in, out, requireNonNull(op, "op"), root)
              : bindSingleSpan(
                  collective, requireUsable(in, "in", false), requireNonNull(op, "op"), root);
      case ALLTOALL -> bindEqualSpans(collective, in, out, null, root);
      case GATHER, GATHERV ->
          atRoot
              ? bindGather(collective, in, out, to, root)
              : bindSingleSpan(collective, requireUsable(in, "in", false), null, root);
      case ALLGATHER, ALLGATHERV -> bindGather(collective, in, out, to, root);
      case SCATTER, SCATTERV ->
          atRoot
              ? bindScatter(collective, in, from, out, null, root)
              : bindSingleSpan(collective, requireUsable(out, "out", true), null, root);
      case REDUCE_SCATTER -> bindScatter(collective, in, from, out, requireNonNull(op, "op"), root);
      case ALLTOALLV ->
          bindPerBlock(requireUsable(in, "in", false), from, requireUsable(out, "out", true), to);
      case ALLREDUCE, SCAN, EXSCAN, ALLTOALLW, HALO, ROUTE -> throw new AssertionError(collective);
    };
  }

  /** Binds a rank's only span to both slots; the schedule uses one of them. */
  private BoundCall bindSingleSpan(Collective collective, Span span, @Nullable Op op, int root) {
    var call = new Call(collective, span.type(), span.count(), op, root, false, null, null);
    return createBoundCall(call, DataAccess.getMemory(span), DataAccess.getMemory(span));
  }

  /** Binds an input and an output that have the same count. */
  BoundCall bindEqualSpans(
      Collective collective,
      @Nullable Span input,
      @Nullable Span output,
      @Nullable Op op,
      int root) {
    Span in = requireUsable(input, "in", false);
    Span out = requireUsable(output, "out", true);
    long count = in.count();
    boolean sameSpan = in == out;
    if (!sameSpan) {
      requireSameType(in, out);
      requireCount(out, "out", count, "as many as in", 0, 0);
    }
    if (collective == Collective.ALLTOALL) {
      count /= rankCount;
      if (count * rankCount != in.count()) {
        throw invalidArgument(
            "in is %s, but its count must be a multiple of the %d ranks", in, rankCount);
      }
    }
    boolean inPlace = sameSpan ? in.count() > 0 : isInPlace(in, out, 0, SAME_MEMORY);
    var call = new Call(collective, in.type(), count, op, root, inPlace, null, null);
    return createBoundCall(call, DataAccess.getMemory(in), DataAccess.getMemory(out));
  }

  private BoundCall bindGather(
      Collective collective,
      @Nullable Span input,
      @Nullable Span output,
      @Nullable Layout to,
      int root) {
    Span in = requireUsable(input, "in", false);
    Span out = requireUsable(output, "out", true);
    boolean hasLayout = collective == Collective.GATHERV || collective == Collective.ALLGATHERV;
    Layout blocks = hasLayout ? requireLayout(to, "blocks", out, rankCount, true) : null;
    requireSameType(in, out);
    boolean inPlace = isLocalBlock(in, "in", out, "out", blocks);
    var call = new Call(collective, in.type(), in.count(), null, root, inPlace, null, blocks);
    return createBoundCall(call, DataAccess.getMemory(in), DataAccess.getMemory(out));
  }

  private BoundCall bindScatter(
      Collective collective,
      @Nullable Span input,
      @Nullable Layout from,
      @Nullable Span output,
      @Nullable Op op,
      int root) {
    Span in = requireUsable(input, "in", false);
    Span out = requireUsable(output, "out", true);
    boolean hasLayout = collective == Collective.SCATTERV || from != null;
    Layout blocks = hasLayout ? requireLayout(from, "blocks", in, rankCount, false) : null;
    requireSameType(in, out);
    boolean inPlace = isLocalBlock(out, "out", in, "in", blocks);
    if (inPlace && op != null) {
      requireUsable(in, "in", true);
      if (blocks != null) {
        requireLayout(blocks, "blocks", in, rankCount, true);
      }
    }
    var call = new Call(collective, in.type(), out.count(), op, root, inPlace, blocks, null);
    return createBoundCall(call, DataAccess.getMemory(in), DataAccess.getMemory(out));
  }

  /**
   * Checks that {@code part} has the size of this rank's block of {@code whole}, and returns
   * whether it is that block.
   */
  private boolean isLocalBlock(
      Span part, String partName, Span whole, String wholeName, @Nullable Layout blocks) {
    if (blocks == null) {
      requireCount(
          whole,
          wholeName,
          part.count() * rankCount,
          "%d for each of %d ranks",
          part.count(),
          rankCount);
      return isInPlace(part, whole, part.count() * rank, LOCAL_BLOCK);
    }
    requireCount(part, partName, blocks.count(rank), "the count of block %d", rank, 0);
    return isInPlace(part, whole, blocks.offset(rank), LOCAL_BLOCK);
  }

  private BoundCall bindPerBlock(
      Span in, @Nullable Layout sent, Span out, @Nullable Layout received) {
    Layout from = requireLayout(sent, "from", in, rankCount, false);
    Layout to = requireLayout(received, "to", out, rankCount, true);
    requireSameType(in, out);
    if (from.count(rank) != to.count(rank)) {
      throw invalidArgument(
          "from gives this rank %d elements for itself, but to expects %d",
          from.count(rank), to.count(rank));
    }
    boolean inPlace = isInPlace(in, out, 0, SAME_MEMORY);
    if (inPlace && !from.equals(to)) {
      throw invalidArgument("in place, from and to must be equal, but are %s and %s", from, to);
    }
    long elementBytes = in.type().byteSize();
    MemoryRegion[] slots = new MemoryRegion[2 * rankCount];
    for (int peer = 0; peer < rankCount; peer++) {
      slots[peer] =
          DataAccess.getMemory(in)
              .sliceForOperation(from.offset(peer) * elementBytes, from.count(peer) * elementBytes);
      slots[rankCount + peer] =
          DataAccess.getMemory(out)
              .sliceForOperation(to.offset(peer) * elementBytes, to.count(peer) * elementBytes);
    }
    var call = new Call(Collective.ALLTOALLV, in.type(), 0, null, 0, inPlace, null, null);
    CompiledCall compiledCall = compiler.findSizeIndependentCall(call);
    return new BoundCall(
        compiledCall != null ? compiledCall : compiler.getCompiledCall(call.withLayouts(from, to)),
        call,
        slots);
  }

  BoundCall bindPerPeer(Span[] in, Span[] out) {
    if (requireNonNull(in, "in").length != rankCount
        || requireNonNull(out, "out").length != rankCount) {
      throw invalidArgument(
          "in has %d spans and out %d, but there are %d ranks", in.length, out.length, rankCount);
    }
    MemoryRegion[] slots = new MemoryRegion[2 * rankCount];
    long[] bytes = new long[2 * rankCount];
    var types = new PeerTypes(allRanks);
    boolean inPlace = true;
    for (int peer = 0; peer < rankCount; peer++) {
      MemoryRegion from = DataAccess.getMemory(requireUsable(in[peer], "a span of in", false));
      MemoryRegion to = DataAccess.getMemory(requireUsable(out[peer], "a span of out", true));
      types.setTypes(peer, in[peer], out[peer]);
      slots[peer] = from;
      slots[rankCount + peer] = to;
      bytes[peer] = from.bytes();
      bytes[rankCount + peer] = to.bytes();
      inPlace &= from.bytes() == to.bytes() && (to.bytes() == 0 || from.startsAt(to, 0));
    }
    if (bytes[rank] != bytes[rankCount + rank] || !PeerTypes.areCompatible(in[rank], out[rank])) {
      throw invalidArgument("in[%d] is %s, but out[%d] is %s", rank, in[rank], rank, out[rank]);
    }
    if (inPlace) {
      Arrays.fill(slots, 0, rankCount, MemoryRegion.NONE);
    }
    ArgumentChecks.requireDisjoint(slots, rankCount);
    var call = new Call(Collective.ALLTOALLW, Datatype.INT8, 0, null, 0, inPlace, null, null);
    CompiledCall compiledCall = compiler.findSizeIndependentCall(call);
    if (compiledCall == null) {
      Layout from = Layout.of(Arrays.copyOfRange(bytes, 0, rankCount));
      compiledCall =
          compiler.getCompiledCall(
              call.withLayouts(
                  from, Layout.of(Arrays.copyOfRange(bytes, rankCount, 2 * rankCount))));
    }
    return new BoundCall(compiledCall.withPeerTypes(types), call, slots);
  }

  private BoundCall createBoundCall(Call call, MemoryRegion in, MemoryRegion out) {
    return new BoundCall(compiler.getCompiledCall(call), call, in, out);
  }
}
