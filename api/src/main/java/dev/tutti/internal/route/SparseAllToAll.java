package dev.tutti.internal.route;

import static dev.tutti.internal.call.ArgumentChecks.invalidArgument;
import static dev.tutti.internal.call.ArgumentChecks.requireNonNull;

import dev.tutti.data.Datatype;
import dev.tutti.data.Span;
import dev.tutti.data.access.DataAccess;
import dev.tutti.engine.call.CallSignature;
import dev.tutti.engine.call.PeerTypes;
import dev.tutti.hash.Hashes;
import dev.tutti.internal.call.ArgumentChecks;
import dev.tutti.internal.call.BoundCall;
import dev.tutti.internal.call.CallIssuer;
import dev.tutti.internal.call.CompositeOperation;
import dev.tutti.internal.call.PatternCompiler;
import dev.tutti.internal.route.VariableSizeExchange.ExchangePeer;
import dev.tutti.memory.MemoryRegion;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The all-to-all among listed peers. Empty messages are sent too, so that two ranks detect a
 * mismatch in a size, a type or their peer lists.
 */
public final class SparseAllToAll {
  private static final long UNKNOWN_SIZES_HASH = Hashes.mix(0, "sparseAllToAll");

  private final PatternCompiler patternCompiler;

  /**
   * Each peer's rank in the high 32 bits and its index in the caller's list in the low 32, sorted.
   */
  private final long[] sortedPeers;

  public SparseAllToAll(int[] peers, PatternCompiler patternCompiler) {
    this.patternCompiler = patternCompiler;
    sortedPeers = new long[requireNonNull(peers, "peers").length];
    for (int listIndex = 0; listIndex < peers.length; listIndex++) {
      ArgumentChecks.requireRank(peers[listIndex], "a peer", patternCompiler.getRankCount());
      sortedPeers[listIndex] = (long) peers[listIndex] << Integer.SIZE | listIndex;
    }
    Arrays.sort(sortedPeers);
    for (int n = 1; n < sortedPeers.length; n++) {
      if (getPeer(n) == getPeer(n - 1)) {
        throw invalidArgument("rank %d is listed as a peer twice", getPeer(n));
      }
    }
  }

  /** Binds an exchange whose receive sizes are known. */
  public BoundCall bind(Span[] in, Span[] out) {
    MemoryRegion[] from = checkSpans(in, "in", false);
    MemoryRegion[] to = checkSpans(out, "out", true);
    MemoryRegion[] both = Arrays.copyOf(from, 2 * from.length);
    System.arraycopy(to, 0, both, from.length, to.length);
    ArgumentChecks.requireDisjoint(both, from.length);
    MemoryRegion[] slots = new MemoryRegion[both.length];
    int[] ranks = new int[sortedPeers.length];
    Arrays.setAll(ranks, this::getPeer);
    var types = new PeerTypes(ranks);
    for (int n = 0; n < from.length; n++) {
      int listIndex = getListIndex(n);
      types.setTypes(n, in[listIndex], out[listIndex]);
      slots[n] = from[listIndex];
      slots[from.length + n] = to[listIndex];
      if (getPeer(n) == patternCompiler.getRank()
          && (from[listIndex].bytes() != to[listIndex].bytes()
              || !PeerTypes.areCompatible(in[listIndex], out[listIndex]))) {
        throw invalidArgument(
            "this rank sends itself %s, but receives %s", in[listIndex], out[listIndex]);
      }
    }
    BoundCall untyped = createExchange().bindKnownSizes(slots, "sparseAllToAll(sizes known)");
    return new BoundCall(untyped.compiledCall().withPeerTypes(types), null, slots);
  }

  /** Starts an exchange that allocates a span for each received message. */
  public CompletableFuture<List<Span>> exchange(CallIssuer issuer, Span[] in, Datatype type) {
    MemoryRegion[] from = checkSpans(in, "in", false);
    for (int listIndex = 0; listIndex < in.length; listIndex++) {
      if (!in[listIndex].type().equals(requireNonNull(type, "type"))) {
        throw invalidArgument("in[%d] is %s, but the type is %s", listIndex, in[listIndex], type);
      }
    }
    var signature =
        new CallSignature(
            Hashes.mix(
                UNKNOWN_SIZES_HASH, DataAccess.getTypeFingerprint(requireNonNull(type, "type"))),
            () -> "sparseAllToAll(" + type + ")");
    var composite = new CompositeOperation<List<Span>>(issuer, signature);
    createExchange()
        .run(
            composite,
            n -> from[getListIndex(n)],
            SparseAllToAll::allocateAligned,
            received -> {
              Span[] spans = new Span[from.length];
              for (int n = 0; n < spans.length; n++) {
                spans[getListIndex(n)] = DataAccess.createSpan(received.apply(n), type);
              }
              composite.complete(List.of(spans));
            });
    return composite.getFuture();
  }

  /** A segment over longs can be read as any type. */
  private static MemoryRegion allocateAligned(long byteCount) {
    return DataAccess.getMemory(
            Span.of(new long[Math.toIntExact(Math.ceilDiv(byteCount, Long.BYTES))]))
        .slice(0, byteCount);
  }

  private VariableSizeExchange createExchange() {
    List<ExchangePeer> peers = new ArrayList<>(sortedPeers.length);
    for (int n = 0; n < sortedPeers.length; n++) {
      peers.add(new ExchangePeer(getPeer(n), true, true));
    }
    return new VariableSizeExchange(patternCompiler, peers);
  }

  private MemoryRegion[] checkSpans(Span[] spans, String name, boolean written) {
    if (requireNonNull(spans, name).length != sortedPeers.length) {
      throw invalidArgument(
          "%s has %d spans, but there are %d peers", name, spans.length, sortedPeers.length);
    }
    MemoryRegion[] memory = new MemoryRegion[spans.length];
    for (int listIndex = 0; listIndex < spans.length; listIndex++) {
      memory[listIndex] =
          DataAccess.getMemory(
              ArgumentChecks.requireUsable(
                  spans[listIndex], written ? "a span of out" : "a span of in", written));
    }
    return memory;
  }

  private int getPeer(int n) {
    return (int) (sortedPeers[n] >>> Integer.SIZE);
  }

  private int getListIndex(int n) {
    return (int) sortedPeers[n];
  }
}
