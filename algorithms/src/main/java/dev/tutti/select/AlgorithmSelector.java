package dev.tutti.select;

import dev.tutti.algorithms.Catalogue;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Placement;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Optional;

/**
 * Selects each call's algorithm: the one forced for its collective, or else the table's. Immutable.
 */
public final class AlgorithmSelector {
  private final SelectionTable table;
  private final EnumMap<Collective, Algorithm> forced;

  private AlgorithmSelector(SelectionTable table, EnumMap<Collective, Algorithm> forced) {
    this.table = table;
    this.forced = forced;
  }

  /**
   * Forces at most one SPEC for each collective.
   *
   * @throws IllegalArgumentException if one is unknown, or two contradict each other
   */
  public static AlgorithmSelector of(SelectionTable table, List<String> forcedSpecs) {
    var forced = new EnumMap<Collective, Algorithm>(Collective.class);
    for (String spec : forcedSpecs) {
      Algorithm algorithm = Catalogue.parse(spec);
      Algorithm earlier = forced.put(algorithm.collective(), algorithm);
      if (earlier != null && !earlier.equals(algorithm)) {
        throw new IllegalArgumentException("cannot force both " + earlier + " and " + algorithm);
      }
    }
    return new AlgorithmSelector(table, forced);
  }

  /**
   * Returns a selector that also forces {@code algorithm}, replacing any forced for its collective.
   */
  public AlgorithmSelector using(Algorithm algorithm) {
    var updated = forced.clone();
    updated.put(algorithm.collective(), algorithm);
    return new AlgorithmSelector(table, updated);
  }

  /**
   * Returns a selector with the same table and no forced algorithms, for Tutti's internal calls.
   */
  public AlgorithmSelector withoutForcedAlgorithms() {
    return of(table, List.of());
  }

  public SelectionTable table() {
    return table;
  }

  /**
   * Selects an algorithm; the result is the same on all ranks of the call.
   *
   * @throws IllegalArgumentException if a forced algorithm does not support the call
   */
  public SelectionResult select(Call call, Placement placement) {
    Algorithm algorithm = forced.get(call.collective());
    if (algorithm == null) {
      return lookUp(call, placement);
    }
    Optional<String> refusal = algorithm.refusal(call, placement.size());
    if (refusal.isPresent()) {
      throw new IllegalArgumentException(refusal.get());
    }
    return new SelectionResult(algorithm, List.of());
  }

  private SelectionResult lookUp(Call call, Placement placement) {
    List<SelectionResult.RuleMatch> matches = new ArrayList<>(2);
    for (SelectionTable source : List.of(table, SelectionTable.getDefault())) {
      for (SelectionRule rule : source.getRules(call.collective())) {
        if (rule.matches(call, placement)) {
          String skipReason = source.findSkipReason(rule.algorithm, call, placement);
          matches.add(new SelectionResult.RuleMatch(source, rule, skipReason));
          if (skipReason == null) {
            return new SelectionResult(rule.algorithm, matches);
          }
        }
      }
    }
    throw new IllegalStateException("the default table has no rule for " + call.collective());
  }
}
