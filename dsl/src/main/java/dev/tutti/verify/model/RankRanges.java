package dev.tutti.verify.model;

import java.util.Collection;
import java.util.StringJoiner;

/** Formats sets of ranks. */
public final class RankRanges {
  private RankRanges() {}

  /** Returns "rank 2", or for example "ranks 0, 1, 3-63". */
  public static String format(Collection<Integer> ranks) {
    int[] sorted = ranks.stream().mapToInt(Integer::intValue).sorted().distinct().toArray();
    var text = new StringJoiner(", ", sorted.length == 1 ? "rank " : "ranks ", "");
    for (int first = 0, last = 0; first < sorted.length; first = ++last) {
      while (last + 1 < sorted.length && sorted[last + 1] == sorted[last] + 1) {
        last++;
      }
      String separator = last - first == 1 ? ", " : "-";
      text.add(sorted[first] + (last == first ? "" : separator + sorted[last]));
    }
    return text.toString();
  }
}
