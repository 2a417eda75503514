package dev.tutti.verify.model;

import java.util.List;

/** Formats where and how often a fault occurs. */
public final class FindingScope {
  private FindingScope() {}

  /** Returns up to two indented lines, each preceded by a line break. */
  public static String format(List<String> locations, long count, List<Integer> ranks) {
    return (locations.isEmpty() ? "" : "\n  at " + String.join(", ", locations))
        + (count == 1 ? "" : "\n  " + count + " times, on " + RankRanges.format(ranks));
  }
}
