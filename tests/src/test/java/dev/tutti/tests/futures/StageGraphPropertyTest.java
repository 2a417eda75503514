package dev.tutti.tests.futures;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Communicator;
import dev.tutti.Job;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random graphs of stages on real threads give the results of a sequential reference. */
class StageGraphPropertyTest {
  private static final int GRAPHS_PER_JOB = 10;

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11})
  @Timeout(60)
  void everyCallMeetsItsCounterpart(long seed) {
    runJob(seed);
  }

  @Test
  @Tag("soak")
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void everyCallMeetsItsCounterpartForManySeeds() {
    LongStream.range(100, 600).forEach(StageGraphPropertyTest::runJob);
  }

  /** The body joins some graphs, and returns while the others are still running. */
  private static void runJob(long seed) {
    var random = new SplittableRandom(seed);
    int rankCount = 2 + random.nextInt(3);
    List<StageGraph> graphs =
        Stream.generate(() -> StageGraph.generate(random, 20, 2)).limit(GRAPHS_PER_JOB).toList();
    Map<Integer, Long> expectedSums = new HashMap<>();
    graphs.forEach(graph -> graph.computeExpectedSums(rankCount, expectedSums));
    Map<Integer, StageGraph.RankEnvironment> ranks = new ConcurrentHashMap<>();

    Job.run(
        rankCount,
        world -> {
          Communicator half = world.split(world.rank() % 2, 0).join();
          var rank =
              new StageGraph.RankEnvironment(
                  world, half, new TestExecutors(), new ConcurrentHashMap<>());
          ranks.put(world.rank(), rank);
          for (int i = 0; i < GRAPHS_PER_JOB; i++) {
            List<CompletableFuture<Boolean>> outcomes = graphs.get(i).start(rank);
            if (i % 3 != 0) {
              assertThat(outcomes.stream().map(CompletableFuture::join))
                  .as("which nodes of graph %d fail", i)
                  .containsExactlyElementsOf(
                      graphs.get(i).nodes().stream().map(StageGraph.GraphNode::fails).toList());
            }
          }
        });

    ranks.forEach((index, rank) -> {
      rank.executors().close();
      assertThat(rank.sums()).as("seed %d, rank %d", seed, index).isEqualTo(expectedSums);
    });
  }
}
