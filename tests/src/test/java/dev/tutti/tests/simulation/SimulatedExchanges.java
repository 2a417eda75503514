package dev.tutti.tests.simulation;

import static dev.tutti.tests.simulation.SimulationRun.require;

import dev.tutti.Codec;
import dev.tutti.Communicator;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.tests.reference.SpanFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The irregular calls of simulated programs. Each rank derives all inputs from the seed. */
final class SimulatedExchanges {
  private static final List<String> HALO_ALGORITHMS =
      List.of("halo=direct", "halo=sendrecv", "halo=blocked");

  private SimulatedExchanges() {}

  /** Each rank sends two messages with one tag, which must not overtake each other. */
  static CompletableFuture<?> startMessages(
      long seed, boolean wildcards, Communicator communicator, SpanFactory storage) {
    var random = new SplittableRandom(seed);
    int tag = random.nextInt(Integer.MAX_VALUE);
    int shift = random.nextInt(communicator.size());
    int from = Math.floorMod(communicator.rank() - shift, communicator.size());
    int source = (random.nextBoolean() || !wildcards) ? from : Communicator.ANY;
    List<CompletableFuture<?>> calls = new ArrayList<>();
    for (int count : random.ints(2, 0, 400).toArray()) {
      Span sent =
          copyToSpan(
              LongStream.range(0, count).map(i -> i + communicator.rank()).toArray(), storage);
      Span receiveBuffer = copyToSpan(new long[400], storage);
      calls.add(
          communicator
              .send(sent, (communicator.rank() + shift) % communicator.size(), tag)
              .thenRun(() -> sent.copyFrom(Span.of(new long[count]))));
      calls.add(
          communicator
              .receive(receiveBuffer, source, tag)
              .thenAccept(status -> {
                require(status.source() == from && status.count(Datatype.INT64) == count, status);
                requireValues(receiveBuffer.slice(0, count), LongStream.range(from, from + count));
              }));
    }
    return CompletableFuture.allOf(calls.toArray(CompletableFuture[]::new));
  }

  static CompletableFuture<?> startObjectGather(long seed, Communicator communicator) {
    List<String> texts =
        new SplittableRandom(seed)
            .ints(communicator.size(), 0, 2000)
            .mapToObj("x"::repeat)
            .toList();
    return communicator
        .allGather(texts.get(communicator.rank()), Codec.STRING)
        .thenAccept(all -> require(all.equals(texts), "wrong objects"));
  }

  /** Id i belongs to rank i mod P, and holds i. Then each ghost is added to its owner. */
  static CompletableFuture<?> startHalo(long seed, Communicator communicator, SpanFactory storage) {
    var random = new SplittableRandom(seed);
    int ownedCount = 1 + random.nextInt(30);
    int all = ownedCount * communicator.size();
    long[][] ghosts = new long[communicator.size()][];
    Arrays.setAll(ghosts, _ -> random.longs(random.nextInt(60), 0, all).toArray());
    long[] localValues =
        LongStream.range(0, ownedCount)
            .map(i -> i * communicator.size() + communicator.rank())
            .toArray();
    long[] ids =
        LongStream.concat(Arrays.stream(localValues), Arrays.stream(ghosts[communicator.rank()]))
            .toArray();
    var isGhost = new BitSet();
    isGhost.set(ownedCount, ids.length);
    Span field = copyToSpan(Arrays.copyOf(localValues, ids.length), storage);
    long[] sums = new long[all];
    Arrays.stream(ghosts).flatMapToLong(Arrays::stream).forEach(id -> sums[(int) id] += id);
    return communicator
        .using(HALO_ALGORITHMS.get(random.nextInt(HALO_ALGORITHMS.size())))
        .halo(ids, isGhost)
        .thenCompose(halo ->
            halo.synchronize(field)
                .thenCompose(_ -> {
                  requireValues(field, Arrays.stream(ids));
                  return halo.accumulate(Op.SUM, field);
                }))
        .thenRun(() ->
            requireValues(
                field.slice(0, ownedCount),
                Arrays.stream(localValues).map(id -> id + sums[(int) id])));
  }

  /** Each element encodes its source rank and index. Its target returns it as the reply. */
  static CompletableFuture<?> startRoute(
      long seed, Communicator communicator, SpanFactory storage) {
    var random = new SplittableRandom(seed);
    int[][] targets = new int[communicator.size()][];
    Arrays.setAll(targets, _ -> random.ints(random.nextInt(100), 0, communicator.size()).toArray());
    long[] localValues =
        LongStream.range(0, targets[communicator.rank()].length)
            .map(i -> 1000L * communicator.rank() + i)
            .toArray();
    long[] expected =
        IntStream.range(0, 1000 * communicator.size())
            .filter(i ->
                i % 1000 < targets[i / 1000].length
                    && targets[i / 1000][i % 1000] == communicator.rank())
            .asLongStream()
            .toArray();
    Span sent = copyToSpan(localValues, storage);
    Span received = copyToSpan(new long[expected.length], storage);
    Span replies = copyToSpan(new long[localValues.length], storage);
    return communicator
        .route(targets[communicator.rank()])
        .thenCompose(route ->
            route.toTargets(sent, received).thenCompose(_ -> route.fromTargets(received, replies)))
        .thenRun(() -> {
          requireValues(received, Arrays.stream(expected));
          requireValues(replies, Arrays.stream(localValues));
        });
  }

  private static Span copyToSpan(long[] values, SpanFactory storage) {
    Span span = storage.allocate(Datatype.INT64, values.length + 1).slice(0, values.length);
    span.copyFrom(Span.of(values));
    return span;
  }

  private static void requireValues(Span span, LongStream expected) {
    long[] actual = new long[(int) span.count()];
    Span.of(actual).copyFrom(span);
    require(Arrays.equals(actual, expected.toArray()), "wrong values");
  }
}
