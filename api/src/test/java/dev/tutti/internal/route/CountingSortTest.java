package dev.tutti.internal.route;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CountingSortTest {
  /** The first pairs have one target, so that its 16-bit counter reaches its maximum. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 9})
  void eachBucketListsItsPairsInOrder(int rankCount) {
    int[] targets = new SplittableRandom(rankCount).ints(200_000, 0, rankCount).toArray();
    Arrays.fill(targets, 0, 70_000, rankCount / 2);
    int[][] buckets =
        CountingSort.sortByTarget(targets, CountingSort.countByTarget(targets, rankCount));
    for (int rank = 0; rank < rankCount; rank++) {
      int target = rank;
      int[] expected =
          IntStream.range(0, targets.length).filter(pair -> targets[pair] == target).toArray();
      assertThat(Arrays.mismatch(buckets[rank], expected)).as("rank %d", rank).isEqualTo(-1);
    }
  }
}
