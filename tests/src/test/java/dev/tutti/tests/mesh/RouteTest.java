package dev.tutti.tests.mesh;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Codec;
import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.Route;
import dev.tutti.Statistics;
import dev.tutti.data.Datatype;
import dev.tutti.data.Span;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Pattern.Link;
import dev.tutti.dsl.Region;
import dev.tutti.dsl.Trait;
import dev.tutti.tests.Jobs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.openhft.chronicle.bytes.BytesIn;
import net.openhft.chronicle.bytes.BytesOut;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RouteTest {
  /** In even rounds each element has one target; in every third round the targets are sorted. */
  private static int[][] createTargets(int rankCount, int rank, int round) {
    var random = new Random(1000L * round + rank);
    int[][] targets =
        new int[random.nextInt(4) == 0 ? 0 : random.nextInt(round % 7 == 0 ? 5000 : 9)][];
    Arrays.setAll(
        targets,
        i ->
            random
                .ints(round % 2 == 0 ? 1 : random.nextInt(4), 0, rankCount)
                .map(target -> round % 3 == 0 ? i * rankCount / targets.length : target)
                .toArray());
    return targets;
  }

  private static long getElementValue(int round, int rank, int element) {
    return (round * 100L + rank) * 10_000 + element;
  }

  private static List<String> formatValues(long[] values) {
    return Arrays.stream(values)
        .mapToObj(value -> (value + ";").repeat((int) (value % 4)))
        .toList();
  }

  /** All rounds are pending concurrently, with no barrier between them. */
  @ParameterizedTest
  @CsvSource({"1, ipc", "2, ipc", "3, udp", "5, ipc"})
  void eachElementArrivesOncePerTargetInItsOwnRound(int rankCount, String transport) {
    Jobs.runThreads(
        rankCount,
        transport,
        world -> {
          List<CompletableFuture<Route>> routes = new ArrayList<>();
          for (int round = 0; round < 42; round++) {
            int[][] targets = createTargets(rankCount, world.rank(), round);
            Communicator view = round % 5 == 0 ? world.using("route=blocked:block=500") : world;
            routes.add(
                round % 2 == 0
                    ? view.route(Arrays.stream(targets).mapToInt(each -> each[0]).toArray())
                    : view.route(targets));
          }
          List<Runnable> checks = new ArrayList<>();
          for (int position = 0; position < routes.size(); position++) {
            int round = (position + 5 * world.rank()) % routes.size();
            checks.add(startTransfers(world, routes.get(round).join(), round));
          }
          checks.forEach(Runnable::run);
        });
  }

  /** Starts four transfers, and returns a task that checks their results. */
  private static Runnable startTransfers(Communicator world, Route route, int round) {
    int rank = world.rank();
    var arriving = LongStream.builder();
    var sources = IntStream.builder();
    var returning = LongStream.builder();
    for (int source = 0; source < world.size(); source++) {
      int[][] targets = createTargets(world.size(), source, round);
      for (int element = 0; element < targets.length; element++) {
        for (int target : targets[element]) {
          if (target == rank) {
            arriving.add(getElementValue(round, source, element));
            sources.add(source);
          }
          if (source == rank) {
            returning.add(7 * getElementValue(round, source, element) + target);
          }
        }
      }
    }
    long[] in =
        IntStream.range(0, createTargets(world.size(), rank, round).length)
            .mapToLong(element -> getElementValue(round, rank, element))
            .toArray();
    long[] arrivals = arriving.build().toArray();
    long[] replies = Arrays.stream(arrivals).map(value -> 7 * value + rank).toArray();
    long[] returns = returning.build().toArray();
    long[] out = new long[route.receivedCount()];
    long[] back = new long[route.sentCount()];
    var forwards = route.toTargets(Span.of(in), Span.of(out));
    var backwards = route.fromTargets(Span.of(replies), Span.of(back));
    var objects = route.toTargets(formatValues(in), Codec.STRING);
    var objectReplies = route.fromTargets(formatValues(replies), Codec.STRING);
    return () -> {
      forwards.join();
      backwards.join();
      assertThat(out).as("round %d", round).isEqualTo(arrivals);
      assertThat(back).as("round %d", round).isEqualTo(returns);
      assertThat(objects.join()).as("round %d", round).isEqualTo(formatValues(arrivals));
      assertThat(objectReplies.join()).as("round %d", round).isEqualTo(formatValues(returns));
      assertThat(route.sources()).isEqualTo(sources.build().toArray());
    };
  }

  @Test
  void orderIsPreservedBeyond65536Elements() {
    Job.run(
        4,
        world -> {
          int[] elements = IntStream.range(0, 200_000).toArray();
          IntUnaryOperator target = element -> element < 140_000 ? 3 : element % 4;
          Route route = world.route(Arrays.stream(elements).map(target).toArray()).join();
          int[] arrived = new int[route.receivedCount()];
          route.toTargets(Span.of(elements), Span.of(arrived)).join();
          int[] expected =
              IntStream.range(0, 4)
                  .flatMap(_ -> Arrays.stream(elements))
                  .filter(element -> target.applyAsInt(element) == world.rank())
                  .toArray();
          assertThat(Arrays.mismatch(arrived, expected)).isEqualTo(-1);
        });
  }

  @Test
  void userAlgorithmMayBufferMessagesOfUnknownSize() {
    Algorithm buffered =
        Algorithm.of(
                Collective.ROUTE,
                "buffered",
                me -> {
                  for (Link link : me.pattern().links()) {
                    me.peer(link.peer()).send(link.sent().getFirst().region(me));
                    Region target = link.received().getFirst().region(me);
                    Region buffer = me.scratchLike(target);
                    me.peer(link.peer()).receive(buffer);
                    me.fence();
                    me.copy(buffer, target);
                  }
                })
            .promising(Trait.IGNORES_SIZES);
    Job.run(
        2,
        world -> {
          int other = 1 - world.rank();
          Route route = world.using(buffered).route(new int[] {other}).join();
          assertThat(route.toTargets(List.of("x".repeat(999 * world.rank())), Codec.STRING).join())
              .containsExactly("x".repeat(999 * other));
        });
  }

  @Test
  void routeSupportsMultipleTypesAndRecordsStatistics() {
    Job.run(
        2,
        world -> {
          int other = 1 - world.rank();
          Route route = world.route(new int[] {other, world.rank(), other}).join();
          Statistics statistics = route.measure();
          byte[] pairs = new byte[6];
          route
              .toTargets(
                  Span.of(new byte[] {1, 2, 3, 4, 5, 6}).as(Datatype.bytes(2)),
                  Span.of(pairs).as(Datatype.bytes(2)))
              .join();
          float[] floats = new float[3];
          route.toTargets(Span.of(new float[] {1, 2, 3}), Span.of(floats)).join();
          assertThat(pairs)
              .isEqualTo(
                  other == 1 ? new byte[] {3, 4, 1, 2, 5, 6} : new byte[] {1, 2, 5, 6, 3, 4});
          assertThat(floats).isEqualTo(other == 1 ? new float[] {2, 1, 3} : new float[] {1, 3, 2});
          assertThat(statistics.calls()).isEqualTo(2);
          assertThat(statistics.bytesSentTo(other))
              .isEqualTo(statistics.bytesReceived())
              .isEqualTo(12);
          assertThat(statistics.packTime()).isPositive();
        });
  }

  @Test
  void codecTimeCountsAsPackAndUnpackTime() {
    Duration pause = Duration.ofMillis(20);
    var slow =
        new Codec<Integer>() {
          @Override
          public void write(BytesOut<?> out, Integer value) {
            out.writeInt(value);
            sleepAtLeast(pause);
          }

          @Override
          public Integer read(BytesIn<?> in) {
            sleepAtLeast(pause.multipliedBy(2));
            return in.readInt();
          }
        };
    Job.run(
        2,
        world -> {
          Route route = world.route(new int[] {1 - world.rank()}).join();
          List<Statistics> both = List.of(route.measure(), world.measure());
          assertThat(route.toTargets(List.of(7), slow).join()).containsExactly(7);
          for (Statistics each : both) {
            assertThat(each.packTime()).isGreaterThanOrEqualTo(pause);
            assertThat(each.unpackTime()).isGreaterThanOrEqualTo(pause.multipliedBy(2));
            assertThat(each.waitTime()).isPositive();
            assertThat(each.time())
                .isEqualTo(each.packTime().plus(each.waitTime()).plus(each.unpackTime()));
          }
        });
  }

  private static void sleepAtLeast(Duration time) {
    for (long endNs = System.nanoTime() + time.toNanos(); System.nanoTime() < endNs; ) {
      LockSupport.parkNanos(endNs - System.nanoTime());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5})
  void listedPeersExchangeWithSizesKnownOrNot(int rankCount) {
    Job.run(
        rankCount,
        world -> {
          int rank = world.rank();
          for (int round = 0; round < 12; round++) {
            int seed = round;
            int[] peers =
                IntStream.range(0, rankCount)
                    .map(n -> (rankCount - n + rank) % rankCount)
                    .filter(peer -> (peer * rank + peer + rank + seed) % 3 > 0)
                    .toArray();
            Span[] in =
                Arrays.stream(peers)
                    .mapToObj(peer -> Span.of(createBlock(rank, peer, seed)))
                    .toArray(Span[]::new);
            Span[] out =
                Arrays.stream(peers)
                    .mapToObj(peer -> Span.of(new int[createBlock(peer, rank, seed).length]))
                    .toArray(Span[]::new);
            Communicator view = round % 4 == 0 ? world.using("route=blocked") : world;
            var known = view.sparseAllToAll(peers, in, out);
            List<Span> unknown = view.sparseAllToAll(peers, in, Datatype.INT32).join();
            known.join();
            assertThat(unknown).hasSize(peers.length);
            for (int n = 0; n < peers.length; n++) {
              assertThat(out[n].segment().toArray(JAVA_INT))
                  .isEqualTo(createBlock(peers[n], rank, seed));
              assertThat(unknown.get(n).segment().toArray(JAVA_INT))
                  .isEqualTo(createBlock(peers[n], rank, seed));
            }
          }
        });
  }

  private static int[] createBlock(int from, int to, int round) {
    var random = new Random((round * 31L + from) * 31 + to);
    return random.ints(new int[] {0, 1, 3, 30_000}[(from + 2 * to + round) % 4]).toArray();
  }
}
