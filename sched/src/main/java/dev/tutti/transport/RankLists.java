package dev.tutti.transport;

import static java.util.stream.Collectors.joining;

import java.util.Collection;

/** Formats lists of ranks for error messages. */
public final class RankLists {
  private static final int MAX_LISTED_RANKS = 32;

  private RankLists() {}

  /** Such as "rank 1, rank 4", or "rank 0, … and 12 more". */
  public static String format(Collection<Integer> ranks) {
    String listed =
        ranks.stream().limit(MAX_LISTED_RANKS).map(rank -> "rank " + rank).collect(joining(", "));
    return ranks.size() > MAX_LISTED_RANKS
        ? listed + " and " + (ranks.size() - MAX_LISTED_RANKS) + " more"
        : listed;
  }
}
