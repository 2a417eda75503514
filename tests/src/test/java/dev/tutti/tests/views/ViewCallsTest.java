package dev.tutti.tests.views;

import static dev.tutti.data.Datatype.INT64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Grid;
import dev.tutti.Halo;
import dev.tutti.Job;
import dev.tutti.Plan;
import dev.tutti.Route;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import dev.tutti.tests.Jobs;
import dev.tutti.tests.reference.CollectiveCase;
import dev.tutti.tests.reference.CollectiveRunner;
import dev.tutti.tests.reference.CollectiveVariant;
import dev.tutti.tests.reference.RankCall;
import dev.tutti.tests.reference.TestMemory;
import dev.tutti.tests.reference.ViewFactory;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every kind of call on random nested views with guard elements, on real Aeron. */
class ViewCallsTest {
  @ParameterizedTest
  @CsvSource({"ipc,1,20,100", "ipc,2,40,20000", "ipc,5,30,1000", "udp,3,20,10000"})
  void randomCollectivesMatchTheReference(
      String transport, int rankCount, int callCount, int maxCount) {
    Jobs.runThreads(
        rankCount,
        transport,
        world -> {
          var random = new SplittableRandom(callCount + rankCount);
          ViewFactory views = ViewFactory.createForRank(world);
          for (int index = 0; index < callCount; index++) {
            CollectiveCase call = CollectiveCase.random(random, rankCount, maxCount);
            RankCall rankCall = call.createRankCall(world.rank(), views);
            CollectiveRunner.runAsFuture(rankCall, world);
            try (Plan plan = rankCall.issue(world.plans())) {
              plan.run();
              rankCall.assertResult();
            }
          }
        });
  }

  @Tag("soak")
  @ParameterizedTest
  @CsvSource({"ipc,2,600,300000", "ipc,7,600,10000", "udp,4,600,50000"})
  void manyRandomCollectivesMatchTheReference(
      String transport, int rankCount, int callCount, int maxCount) {
    randomCollectivesMatchTheReference(transport, rankCount, callCount, maxCount);
  }

  @Test
  void aUserDefinedAlgorithmAcceptsViews() {
    Algorithm ring =
        Algorithm.of(
            Collective.ALLGATHER,
            "test_ring",
            me -> {
              me.copy(me.input(), me.outputBlocks().at(0));
              for (int round = 1; round < me.size(); round++) {
                me.next().send(me.outputBlocks().at(1 - round));
                me.previous().receive(me.outputBlocks().at(-round));
              }
            });
    Job.run(
        3,
        world -> {
          var call = CollectiveCase.of(CollectiveVariant.ALLGATHER, 3, 5000);
          CollectiveRunner.runAsFuture(
              call.createRankCall(world.rank(), ViewFactory.createForRank(world)),
              world.using(ring));
        });
  }

  @Test
  void equalViewsAreInPlaceAndInterleavedViewsAreDisjoint() {
    Job.run(
        3,
        world -> {
          long[][] rows = {{1, 2}, {3}, {4, 5, 6}};
          world.allReduce(Span.of(rows), Span.of(rows), Op.SUM).join();
          assertThat(rows).isDeepEqualTo(new long[][] {{3, 6}, {9}, {12, 15, 18}});

          long[] pairs = {1, 0, 2, 0, 3, 0};
          Span evens = Span.of(pairs).selectStrided(3, 1, 2);
          world.allReduce(evens, Span.of(pairs).selectIndices(new int[] {5, 3, 1}), Op.SUM).join();
          assertThat(pairs).containsExactly(1, 9, 2, 6, 3, 3);

          world.allToAll(Span.of(new long[] {world.rank()}).selectStrided(3, 1, 0), evens).join();
          assertThat(pairs).containsExactly(0, 9, 1, 6, 2, 3);
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"ipc", "udp"})
  void messagesHalosAndRoutesGiveTheResultsOfContiguousSpans(String transport) {
    Jobs.runThreads(
        3,
        transport,
        world -> {
          ViewFactory views = ViewFactory.createForRank(world);
          var random = new SplittableRandom(world.rank());
          int next = (world.rank() + 1) % world.size();
          for (int count : new int[] {5, 700, 10_000}) {
            assertSameResults(
                views,
                spans -> {
                  var sent = world.send(spans[0], next, 0);
                  world.receive(spans[1], (next + 1) % world.size(), 0).join();
                  sent.join();
                },
                count,
                count + 9);

            Grid grid = Grid.of(6, count / 5).periodic(true, true);
            Halo halo = world.halo(grid).join();
            int itemCount = grid.block(world.rank(), world.size()).size();
            assertSameResults(views, spans -> halo.synchronize(spans).join(), itemCount, itemCount);
            assertSameResults(views, spans -> halo.planAccumulate(Op.SUM, spans).run(), itemCount);

            Route route = world.route(random.ints(count, 0, world.size()).toArray()).join();
            assertSameResults(
                views,
                spans -> {
                  route.toTargets(spans[0], spans[1]).join();
                  route.fromTargets(spans[1], spans[2]).join();
                },
                count,
                route.receivedCount(),
                count);
          }
        });
  }

  @Test
  void aPlanOnViewsAllocatesNothing() {
    Job.run(
        2,
        world -> {
          Span in = Span.concat(Span.of(new long[20][10]), Span.of(new long[200]));
          Span out = Span.of(new long[1200]).selectStrided(400, 1, 3);
          Jobs.assertRunsWithoutAllocating(world.plans().allReduce(in, out, Op.SUM));
          Jobs.assertRunsWithoutAllocating(world.plans().allToAll(in, out));
        });
  }

  /** Runs {@code call} on arrays of random values, and on views of the same values. */
  private static void assertSameResults(ViewFactory views, Consumer<Span[]> call, int... counts) {
    Span[] arrays = new Span[counts.length];
    TestMemory[] memories = new TestMemory[counts.length];
    for (int n = 0; n < counts.length; n++) {
      arrays[n] = Span.of(views.random().longs(counts[n]).toArray());
      memories[n] = views.allocateTestMemory(INT64, counts[n]);
      memories[n].write(arrays[n].segment().toArray(ValueLayout.JAVA_BYTE));
    }
    call.accept(arrays);
    call.accept(Arrays.stream(memories).map(TestMemory::span).toArray(Span[]::new));
    for (int n = 0; n < counts.length; n++) {
      byte[] expected = arrays[n].segment().toArray(ValueLayout.JAVA_BYTE);
      assertThat(Arrays.mismatch(memories[n].read(), expected)).as("span %d", n).isEqualTo(-1);
    }
  }
}
