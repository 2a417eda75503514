package dev.tutti.tests.dense;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import dev.tutti.tests.reference.CollectiveRunner;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class CommunicatorsTest {
  @Test
  void splitOrdersByKeyThenByOldRank() {
    int[] keys = {Integer.MAX_VALUE, 5, Integer.MIN_VALUE, 5, 0, -5, 0};
    Job.run(
        7,
        world -> {
          int rank = world.rank();
          try (Communicator half = world.split(rank % 2, keys[rank]).join()) {
            assertThat(gatherWorldRanks(half, rank))
                .containsExactly(rank % 2 == 0 ? new int[] {2, 4, 6, 0} : new int[] {5, 1, 3});
            CollectiveRunner.runRandomCalls(half, rank % 2, 40, 2000);
            Communicator singleton = half.split(half.rank(), 0).join();
            assertThat(gatherWorldRanks(singleton, rank)).containsExactly(rank);
          }
          CollectiveRunner.runRandomCalls(world, 3, 5, 10);
        });
  }

  @Test
  void splitByHostKeepsTheRanksOfOneHostTogether() {
    Job.run(
        3,
        world ->
            assertThat(gatherWorldRanks(world.splitByHost().join(), world.rank()))
                .containsExactly(0, 1, 2));
  }

  @Test
  void duplicateHasIndependentCallOrder() {
    Job.run(
        2,
        world -> {
          Communicator duplicate = world.duplicate().join();
          boolean isReversed = world.rank() == 1;
          var first = (isReversed ? duplicate : world).allReduce(isReversed ? 10L : 1L, Op.SUM);
          var second = (isReversed ? world : duplicate).allReduce(isReversed ? 2L : 20L, Op.SUM);
          assertThat(first.join()).isEqualTo(isReversed ? 30 : 3);
          assertThat(second.join()).isEqualTo(isReversed ? 3 : 30);
        });
  }

  @Test
  void viewsShareCallOrder() {
    Job.run(
        2,
        world -> {
          Communicator view = world.withTimeout(Duration.ofMinutes(1));
          for (long i = 0; i < 6; i++) {
            Communicator either = (i + world.rank()) % 2 == 0 ? world : view;
            assertThat(either.allReduce(i, Op.SUM).join()).isEqualTo(2 * i);
          }
        });
  }

  @Test
  void usingRunsTheGivenAlgorithmOnThatViewOnly() {
    var buildCount = new AtomicInteger();
    Algorithm relay =
        Algorithm.of(
            Collective.BCAST,
            "relay",
            me -> {
              buildCount.incrementAndGet();
              if (me.isRoot()) {
                me.multicast(me.output(), me.others());
              } else {
                me.root().receive(me.output());
              }
            });
    Job.run(
        3,
        world -> {
          Communicator forced = world.using(relay);
          int[] data = {world.rank()};
          world.broadcast(Span.of(data), 1).join();
          assertThat(buildCount).hasValue(0);
          world.barrier().join();
          data[0] = world.rank();
          forced.broadcast(Span.of(data), 2).join();
          assertThat(data).containsExactly(2);
        });
    assertThat(buildCount).hasValue(3);
  }

  @Test
  void usingRejectsUnknownAlgorithmOrInvalidParameter() {
    Job.run(
        1,
        world -> {
          assertThatIllegalArgumentException()
              .isThrownBy(() -> world.using("allreduce=fastest"))
              .withMessageContainingAll("fastest", "ring");
          assertThatIllegalArgumentException()
              .isThrownBy(() -> world.using("alltoallv=scattered:bblock=0"))
              .withMessageContainingAll("bblock", "0");
        });
  }

  @Test
  void allocatedSpanIsZeroedAndOutlivesJob() {
    try (Arena arena = Arena.ofShared()) {
      var spans = new Span[2];
      Job.run(
          2,
          world -> {
            try (Arena earlier = Arena.ofShared()) {
              world.allocate(Datatype.INT8, 100_000, earlier).segment().fill((byte) 7);
            }
            Span span = world.allocate(Datatype.INT8, 100_000, arena);
            assertThat(span.segment().mismatch(MemorySegment.ofArray(new byte[100_000])))
                .isEqualTo(-1);
            span.segment().fill((byte) (world.rank() + 1));
            world.allReduce(span, Op.SUM).join();
            spans[world.rank()] = span;
          });
      for (Span span : spans) {
        assertThat(span.segment().toArray(ValueLayout.JAVA_BYTE)).containsOnly(3);
      }
    }
  }

  private static int[] gatherWorldRanks(Communicator communicator, int worldRank) {
    var members = new int[communicator.size()];
    communicator.allGather(Span.of(new int[] {worldRank}), Span.of(members)).join();
    assertThat(members[communicator.rank()]).isEqualTo(worldRank);
    return members;
  }
}
