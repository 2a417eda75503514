package dev.tutti.internal.route;

import static dev.tutti.internal.call.ArgumentChecks.invalidArgument;
import static dev.tutti.internal.call.ArgumentChecks.requireNonNull;

import dev.tutti.dsl.Picks;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One rank's elements, sorted by target rank. A <em>pair</em> is an element and one of its targets;
 * pairs are numbered in the order given.
 */
public final class TargetIndex {
  /** The longest array that every JVM allows. */
  static final int MAX_ELEMENT_COUNT = Integer.MAX_VALUE - 8;

  private final int elementCount;
  private final int pairCount;
  private final int[] counts;
  private final int[][] pairs;

  /** The element index of each pair, or null if every element has exactly one target. */
  private final int @Nullable [] elementOf;

  private TargetIndex(int[] targets, int rankCount, int elementCount, int @Nullable [] elementOf) {
    this.elementCount = elementCount;
    this.elementOf = elementOf;
    pairCount = targets.length;
    requireRanks(targets, rankCount, elementOf);
    counts = CountingSort.countByTarget(targets, rankCount);
    pairs = CountingSort.sortByTarget(targets, counts);
  }

  public static TargetIndex of(int[] targets, int rankCount) {
    return new TargetIndex(requireNonNull(targets, "targets"), rankCount, targets.length, null);
  }

  public static TargetIndex of(int[][] targets, int rankCount) {
    long total = 0;
    for (int element = 0; element < requireNonNull(targets, "targets").length; element++) {
      if (targets[element] == null) {
        throw invalidArgument(
            "targets[%d] is null; use an empty array for an element without targets", element);
      }
      total += targets[element].length;
    }
    if (total > MAX_ELEMENT_COUNT) {
      throw invalidArgument(
          "targets has %d entries in total, but a route supports at most %d",
          total, MAX_ELEMENT_COUNT);
    }
    int[] flat = new int[(int) total];
    int[] elementOf = new int[flat.length];
    int pair = 0;
    for (int element = 0; element < targets.length; element++) {
      for (int target : targets[element]) {
        flat[pair] = target;
        elementOf[pair++] = element;
      }
    }
    return new TargetIndex(flat, rankCount, targets.length, elementOf);
  }

  /** The first loop has no branch, so that the JIT compiler vectorizes it. */
  private static void requireRanks(int[] targets, int rankCount, int @Nullable [] elementOf) {
    int signs = 0;
    for (int target : targets) {
      signs |= target | (rankCount - 1 - target);
    }
    for (int pair = 0; signs < 0 && pair < targets.length; pair++) {
      if (targets[pair] < 0 || targets[pair] >= rankCount) {
        throw invalidArgument(
            "element %d has the target %d, but the ranks are 0 to %d",
            elementOf == null ? pair : elementOf[pair], targets[pair], rankCount - 1);
      }
    }
  }

  int getElementCount() {
    return elementCount;
  }

  int getPairCount() {
    return pairCount;
  }

  /** The number of pairs for each target rank. */
  int[] getCounts() {
    return counts;
  }

  /** {@code received} has the output indices of the elements that come from {@code peer}. */
  PeerRoute createPeerRoute(int peer, Picks received) {
    Picks pairIndices = Picks.of(pairs[peer], pairCount);
    int[] map = elementOf;
    Picks elements =
        map == null
            ? pairIndices
            : Picks.of(Arrays.stream(pairs[peer]).map(pair -> map[pair]).toArray(), elementCount);
    return new PeerRoute(peer, elements, pairIndices, received);
  }
}
