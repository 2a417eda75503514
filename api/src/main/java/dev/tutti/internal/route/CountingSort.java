package dev.tutti.internal.route;

/**
 * A counting sort of pairs by target rank, which is most of a route's set-up time.
 *
 * <p>With few ranks, each increment of a counter in memory depends on a recent store to it. The
 * counts are therefore computed by one vectorized pass for each rank, and for up to four ranks the
 * counters of a block of pairs are kept in one register.
 */
final class CountingSort {
  private static final int MAX_VECTORIZED_RANK_COUNT = 8;
  private static final int COUNTERS_PER_REGISTER = Long.SIZE / Character.SIZE;
  private static final int[] EMPTY = {};

  private CountingSort() {}

  /** Returns the number of pairs for each target rank. Every target must be a valid rank. */
  static int[] countByTarget(int[] targets, int rankCount) {
    int[] counts = new int[rankCount];
    if (rankCount <= MAX_VECTORIZED_RANK_COUNT) {
      counts[0] = targets.length;
      for (int rank = 1; rank < rankCount; rank++) {
        counts[rank] = countOccurrences(targets, rank);
        counts[0] -= counts[rank];
      }
    } else {
      for (int target : targets) {
        counts[target]++;
      }
    }
    return counts;
  }

  /** For each rank, the pairs that have it as their target, in order. */
  static int[][] sortByTarget(int[] targets, int[] counts) {
    int[][] buckets = new int[counts.length][];
    for (int rank = 0; rank < counts.length; rank++) {
      buckets[rank] = counts[rank] == 0 ? EMPTY : new int[counts[rank]];
    }
    if (buckets.length <= COUNTERS_PER_REGISTER) {
      fillFewBuckets(targets, buckets);
    } else {
      fillBuckets(targets, buckets);
    }
    return buckets;
  }

  private static int countOccurrences(int[] targets, int rank) {
    int count = 0;
    for (int target : targets) {
      count += ((target ^ rank) - 1) >>> (Integer.SIZE - 1);
    }
    return count;
  }

  private static void fillFewBuckets(int[] targets, int[][] buckets) {
    int[] filled = new int[buckets.length];
    for (int first = 0, end; first < targets.length; first = end) {
      end = first + Math.min(Character.MAX_VALUE, targets.length - first);
      long counters = fillBlock(targets, first, end, buckets, filled);
      for (int rank = 0; rank < filled.length; rank++) {
        filled[rank] += (char) (counters >>> (Character.SIZE * rank));
      }
    }
  }

  /**
   * Returns a 16-bit counter for each bucket, of the pairs that it has added after {@code filled}.
   */
  private static long fillBlock(int[] targets, int first, int end, int[][] buckets, int[] filled) {
    long counters = 0;
    for (int pair = first; pair < end; pair++) {
      int target = targets[pair];
      int shift = Character.SIZE * target;
      buckets[target][filled[target] + (char) (counters >>> shift)] = pair;
      counters += 1L << shift;
    }
    return counters;
  }

  private static void fillBuckets(int[] targets, int[][] buckets) {
    int[] filled = new int[buckets.length];
    for (int pair = 0; pair < targets.length; pair++) {
      int target = targets[pair];
      buckets[target][filled[target]++] = pair;
    }
  }
}
