package dev.tutti.internal.message;

import static dev.tutti.internal.call.ArgumentChecks.invalidArgument;
import static dev.tutti.internal.call.ArgumentChecks.requireNonNull;
import static dev.tutti.internal.call.ArgumentChecks.requireRank;

import dev.tutti.Codec;
import dev.tutti.data.Datatype;
import dev.tutti.data.Layout;
import dev.tutti.data.Span;
import dev.tutti.data.access.DataAccess;
import dev.tutti.engine.call.CallSignature;
import dev.tutti.hash.Hashes;
import dev.tutti.internal.call.CallCache;
import dev.tutti.internal.call.CallCompiler;
import dev.tutti.internal.call.CallIssuer;
import dev.tutti.internal.call.CompositeOperation;
import dev.tutti.internal.codec.ObjectSerializer;
import dev.tutti.internal.route.VariableSizeExchange;
import dev.tutti.internal.route.VariableSizeExchange.ExchangePeer;
import dev.tutti.memory.MemoryRegion;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The collectives on objects. Every rank decodes all its results, including its own object.
 * Thread-safe.
 *
 * <p>A gather, scatter or all-to-all always sends each object directly to its destination, as do
 * the other collectives up to {@link #MAX_DIRECT_RANK_COUNT} ranks. On more ranks they use the
 * dense collectives, which send fewer messages but need the sizes first.
 */
public final class ObjectCollectives {
  private static final int MAX_DIRECT_RANK_COUNT = 4;

  // Each includes about 96 bytes for a derived codec's type descriptor.
  private static final int BROADCAST_HEADER_BYTES = 352;
  private static final int ALL_GATHER_HEADER_BYTES = 160;

  private static final int ALL_RANKS = -1;

  /** Holds every exchange of up to {@link #MAX_DIRECT_RANK_COUNT} ranks. */
  private static final int CACHE_CAPACITY = 25;

  private final CallIssuer issuer;
  private final CallCompiler compiler;
  private final int rank;
  private final int rankCount;

  private final CallCache<Integer, VariableSizeExchange> exchanges =
      new CallCache<>(CACHE_CAPACITY);

  public ObjectCollectives(CallIssuer issuer, CallCompiler compiler) {
    this.issuer = issuer;
    this.compiler = compiler;
    rank = issuer.group().rank();
    rankCount = issuer.group().size();
  }

  @SuppressWarnings("NullAway") // Whether the root's value may be null is up to its codec.
  public <T> CompletableFuture<T> broadcast(@Nullable T value, Codec<T> codec, int root) {
    requireRank(root, "root", rankCount);
    ObjectSerializer<T> serializer = ObjectSerializer.of(issuer, codec);
    MemoryRegion local = rank == root ? serializer.encode(value) : MemoryRegion.NONE;
    CompositeOperation<T> composite = createComposite("broadcast", root, serializer);
    Consumer<MemoryRegion> finish = payload -> composite.complete(serializer.decode(root, payload));
    if (rankCount <= MAX_DIRECT_RANK_COUNT) {
      getExchange(root, ALL_RANKS)
          .run(
              composite,
              _ -> local,
              serializer::allocateBuffer,
              received -> finish.accept(rank == root ? local : received.apply(0)));
    } else {
      broadcastDensely(composite, serializer, local, root, finish);
    }
    return composite.getFuture();
  }

  public <T> CompletableFuture<List<T>> gather(T value, Codec<T> codec, int root) {
    requireRank(root, "root", rankCount);
    return gather("gather", value, codec, root);
  }

  public <T> CompletableFuture<List<T>> allGather(T value, Codec<T> codec) {
    return gather("allGather", value, codec, ALL_RANKS);
  }

  private <T> CompletableFuture<List<T>> gather(String method, T value, Codec<T> codec, int root) {
    ObjectSerializer<T> serializer = ObjectSerializer.of(issuer, codec);
    MemoryRegion local = serializer.encode(value);
    CompositeOperation<List<T>> composite = createComposite(method, root, serializer);
    int resultCount = includes(root, rank) ? rankCount : 0;
    Consumer<IntFunction<MemoryRegion>> finish =
        others -> composite.complete(decodeEach(serializer, resultCount, local, others));
    if (root != ALL_RANKS || rankCount <= MAX_DIRECT_RANK_COUNT) {
      getExchange(ALL_RANKS, root)
          .run(
              composite,
              _ -> local,
              serializer::allocateBuffer,
              received -> finish.accept(peer -> received.apply(getPeerIndex(peer))));
    } else {
      allGatherDensely(composite, serializer, local, finish);
    }
    return composite.getFuture();
  }

  public <T> CompletableFuture<T> scatter(@Nullable List<T> values, Codec<T> codec, int root) {
    requireRank(root, "root", rankCount);
    ObjectSerializer<T> serializer = ObjectSerializer.of(issuer, codec);
    List<MemoryRegion> encoded = rank == root ? encodeEach(serializer, values) : List.of();
    CompositeOperation<T> composite = createComposite("scatter", root, serializer);
    getExchange(root, ALL_RANKS)
        .run(
            composite,
            peerIndex -> encoded.get(getPeerRank(peerIndex)),
            serializer::allocateBuffer,
            received ->
                composite.complete(
                    serializer.decode(root, rank == root ? encoded.get(rank) : received.apply(0))));
    return composite.getFuture();
  }

  public <T> CompletableFuture<List<T>> allToAll(List<T> values, Codec<T> codec) {
    ObjectSerializer<T> serializer = ObjectSerializer.of(issuer, codec);
    List<MemoryRegion> encoded = encodeEach(serializer, values);
    CompositeOperation<List<T>> composite = createComposite("allToAll", ALL_RANKS, serializer);
    getExchange(ALL_RANKS, ALL_RANKS)
        .run(
            composite,
            peerIndex -> encoded.get(getPeerRank(peerIndex)),
            serializer::allocateBuffer,
            received ->
                composite.complete(
                    decodeEach(
                        serializer,
                        rankCount,
                        encoded.get(rank),
                        peer -> received.apply(getPeerIndex(peer)))));
    return composite.getFuture();
  }

  /** Returns a message for each rank. */
  private <T> List<MemoryRegion> encodeEach(
      ObjectSerializer<T> serializer, @Nullable List<T> values) {
    List<T> objects = requireNonNull(values, "values");
    if (objects.size() != rankCount) {
      throw invalidArgument(
          "values has %d objects, but there are %d ranks", objects.size(), rankCount);
    }
    try {
      return objects.stream().map(serializer::encode).toList();
    } catch (RuntimeException | Error e) {
      serializer.release();
      throw e;
    }
  }

  /** Decodes the message from each of the first {@code count} ranks. */
  private <T> List<T> decodeEach(
      ObjectSerializer<T> serializer,
      int count,
      MemoryRegion local,
      IntFunction<MemoryRegion> others) {
    List<T> values = new ArrayList<>(count);
    for (int peer = 0; peer < count; peer++) {
      values.add(serializer.decode(peer, peer == rank ? local : others.apply(peer)));
    }
    return values;
  }

  /** The index of {@code peer} in an exchange with all other ranks. */
  private int getPeerIndex(int peer) {
    return peer < rank ? peer : peer - 1;
  }

  private int getPeerRank(int peerIndex) {
    return peerIndex < rank ? peerIndex : peerIndex + 1;
  }

  private void broadcastDensely(
      CompositeOperation<?> composite,
      ObjectSerializer<?> serializer,
      MemoryRegion local,
      int root,
      Consumer<MemoryRegion> then) {
    var header = new ObjectHeaders(serializer, 1, BROADCAST_HEADER_BYTES).describeObject(local);
    composite.run(
        compiler.getInternalCalls().broadcast(toByteSpan(header.getMemory()), root),
        () -> {
          if (header.isInline(0)) {
            then.accept(header.getInlineObject(0));
          } else {
            MemoryRegion payload =
                rank == root ? local : serializer.allocateBuffer(header.getObjectBytes(0));
            composite.run(
                compiler.getInternalCalls().broadcast(toByteSpan(payload), root),
                () -> then.accept(payload));
          }
        });
  }

  private void allGatherDensely(
      CompositeOperation<?> composite,
      ObjectSerializer<?> serializer,
      MemoryRegion local,
      Consumer<IntFunction<MemoryRegion>> then) {
    var header = new ObjectHeaders(serializer, 1, ALL_GATHER_HEADER_BYTES).describeObject(local);
    var headers = new ObjectHeaders(serializer, rankCount, ALL_GATHER_HEADER_BYTES);
    composite.run(
        compiler
            .getInternalCalls()
            .allGather(toByteSpan(header.getMemory()), toByteSpan(headers.getMemory())),
        () -> {
          long[] sizes = new long[rankCount];
          boolean allInline = true;
          for (int peer = 0; peer < rankCount; peer++) {
            sizes[peer] = headers.getObjectBytes(peer);
            allInline &= headers.isInline(peer);
          }
          if (allInline) {
            then.accept(headers::getInlineObject);
            return;
          }
          Layout blocks = Layout.of(sizes);
          MemoryRegion all = serializer.allocateBuffer(blocks.total());
          composite.run(
              compiler.getInternalCalls().allGather(toByteSpan(local), toByteSpan(all), blocks),
              () -> then.accept(peer -> all.slice(blocks.offset(peer), sizes[peer])));
        });
  }

  /**
   * Returns this rank's part of an exchange from {@code from} to {@code to}, each a rank or {@link
   * #ALL_RANKS}. Its peers exclude this rank.
   */
  private VariableSizeExchange getExchange(int from, int to) {
    Integer key = (from + 1) * (rankCount + 1) + to + 1;
    VariableSizeExchange exchange = exchanges.get(key);
    if (exchange == null) {
      List<ExchangePeer> peers = new ArrayList<>();
      for (int peer = 0; peer < rankCount; peer++) {
        boolean sends = includes(from, rank) && includes(to, peer);
        boolean receives = includes(from, peer) && includes(to, rank);
        if (peer != rank && (sends || receives)) {
          peers.add(new ExchangePeer(peer, sends, receives));
        }
      }
      exchange =
          exchanges.put(
              key, new VariableSizeExchange(compiler.withoutOverrides().getRouteCompiler(), peers));
    }
    return exchange;
  }

  private static boolean includes(int ranks, int rank) {
    return ranks == ALL_RANKS || ranks == rank;
  }

  private <R> CompositeOperation<R> createComposite(
      String method, int root, ObjectSerializer<?> serializer) {
    var signature =
        new CallSignature(
            Hashes.mix(method.hashCode(), root),
            () -> method + (root == ALL_RANKS ? "(object)" : "(object, root " + root + ")"));
    return new CompositeOperation<>(issuer, signature, serializer::release);
  }

  private static Span toByteSpan(MemoryRegion memory) {
    return DataAccess.createSpan(memory, Datatype.INT8);
  }
}
