package dev.tutti.select;

import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Placement;
import dev.tutti.verify.Scenario;
import java.util.ArrayList;
import java.util.List;

/**
 * Measures the catalogue's algorithms, and formats the fastest as the rules of a selection table.
 */
public final class Tuner {
  /** Times a scenario, by running or by simulating it. */
  public interface ScenarioTimer {
    double measureMicros(Scenario scenario);

    /** Returns how many times to repeat the comparison of algorithms with similar times. */
    default int getMaxRounds() {
      return 1;
    }
  }

  private final Placement placement;
  private final String placementCondition;
  private final List<Long> sizes;
  private final ScenarioTimer timer;

  /**
   * Creates a tuner whose rules apply to placements like this one, with from {@code minRanks} up to
   * {@code placement.size()} ranks.
   *
   * @param sizes the message sizes in bytes, ascending
   */
  public Tuner(Placement placement, int minRanks, List<Long> sizes, ScenarioTimer timer) {
    this.placement = placement;
    this.sizes = List.copyOf(sizes);
    this.timer = timer;
    int maxRanks = placement.size();
    placementCondition =
        (minRanks == maxRanks
                ? "ranks = " + maxRanks
                : "ranks >= " + minRanks + " and ranks <= " + maxRanks)
            + (placement.crowded() ? " and crowded" : " and not crowded")
            + (placement.udp() ? " and udp" : " and not udp");
  }

  /**
   * Returns the collective's rules, preceded by comments with the measured times in microseconds.
   */
  public String tune(Collective collective) {
    var text = new StringBuilder("\n# " + collective + " on " + placement.size() + " ranks\n");
    var selector = AlgorithmSelector.of(SelectionTable.getDefault(), List.of());
    List<Algorithm> fastest = new ArrayList<>();
    List<Algorithm> fastestReproducible = new ArrayList<>();
    for (List<Long> group : groupSizes(collective)) {
      Algorithm defaultAlgorithm =
          selector.select(Scenario.shape(collective, group.getFirst()), placement).algorithm();
      var search = new AlgorithmSearch(defaultAlgorithm, placement, group, timer);
      fastest.add(search.fastestOverall);
      fastestReproducible.add(search.fastestReproducible);
      String label = group.size() == 1 ? ByteSize.format(group.getFirst()) : "any size";
      text.append("# %9s: %s\n".formatted(label, search.formatFastestTimes()));
    }
    // The non-reproducible rules come first; floating-point reductions skip them.
    appendRules(text, fastest, false);
    appendRules(text, fastestReproducible, true);
    return text.toString();
  }

  /**
   * Groups the sizes that must share an algorithm: all of them, if some ranks do not know the size.
   */
  private List<List<Long>> groupSizes(Collective collective) {
    if (collective == Collective.BARRIER) {
      return List.of(List.of(0L));
    }
    return CallAttribute.BYTES.isKnownOnAllRanks(collective)
        ? sizes.stream().map(List::of).toList()
        : List.of(sizes);
  }

  /** Appends one rule for each range of consecutive sizes with the same fastest algorithm. */
  private void appendRules(StringBuilder text, List<Algorithm> fastest, boolean reproducible) {
    for (int first = 0, end = 1; first < fastest.size(); end++) {
      Algorithm algorithm = fastest.get(first);
      if (end < fastest.size() && fastest.get(end).equals(algorithm)) {
        continue;
      }
      if (AlgorithmSearch.isReproducible(algorithm) == reproducible) {
        text.append("%-40s if %s".formatted(algorithm, placementCondition))
            .append(first == 0 ? "" : " and bytes > " + formatThreshold(first))
            .append(end == fastest.size() ? "" : " and bytes <= " + formatThreshold(end))
            .append('\n');
      }
      first = end;
    }
  }

  /** Formats a size near the geometric mean of the sizes at {@code index} and {@code index - 1}. */
  private String formatThreshold(int index) {
    long below = sizes.get(index - 1);
    long middle = Long.highestOneBit((long) Math.sqrt((double) below * sizes.get(index)));
    return ByteSize.format(Math.max(below, middle));
  }
}
