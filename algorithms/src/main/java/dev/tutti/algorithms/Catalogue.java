package dev.tutti.algorithms;

import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/**
 * The built-in algorithms, with default parameter values. {@link Algorithm#about} gives the source
 * and the cost of each.
 */
public final class Catalogue {
  private Catalogue() {}

  public static List<Algorithm> all() {
    List<Algorithm> all = new ArrayList<>();
    for (Collective collective : Collective.values()) {
      all.addAll(of(collective));
    }
    return all;
  }

  /**
   * Returns one collective's algorithms. Only their classes are loaded, which shortens start-up.
   */
  public static List<Algorithm> of(Collective collective) {
    return switch (collective) {
      case BARRIER -> Barriers.ALL;
      case BCAST -> Broadcasts.ALL;
      case REDUCE -> Reduces.ALL;
      case ALLREDUCE -> AllReduces.ALL;
      case SCAN -> Scans.INCLUSIVE;
      case EXSCAN -> Scans.EXCLUSIVE;
      case GATHER -> Gathers.REGULAR;
      case GATHERV -> Gathers.VARIABLE;
      case SCATTER -> Scatters.REGULAR;
      case SCATTERV -> Scatters.VARIABLE;
      case ALLGATHER -> AllGathers.REGULAR;
      case ALLGATHERV -> AllGathers.VARIABLE;
      case ALLTOALL -> AllToAlls.REGULAR;
      case ALLTOALLV -> AllToAlls.VARIABLE;
      case ALLTOALLW -> AllToAlls.MIXED;
      case REDUCE_SCATTER -> ReduceScatters.ALL;
      case HALO -> NeighborExchanges.HALOS;
      case ROUTE -> NeighborExchanges.ROUTES;
    };
  }

  /** Returns the algorithm named {@code name}, ignoring letter case. */
  private static Algorithm findByName(Collective collective, String name) {
    var valid = new StringJoiner(", ");
    for (Algorithm algorithm : of(collective)) {
      if (algorithm.name().equalsIgnoreCase(name)) {
        return algorithm;
      }
      valid.add(algorithm.name());
    }
    throw new IllegalArgumentException(
        "%s has no algorithm '%s'; its algorithms are %s".formatted(collective, name, valid));
  }

  /**
   * Parses a SPEC: {@code collective=algorithm[:key=value,…]}. Letter case and spaces around the
   * parts are ignored.
   *
   * @throws IllegalArgumentException if {@code spec} is invalid; the message lists the valid values
   */
  public static Algorithm parse(String spec) {
    String[] parts = spec.split(":", 2);
    String[] choice = splitAtEquals(parts[0], spec, "collective=algorithm, such as allreduce=ring");
    Algorithm algorithm = findByName(Collective.named(choice[0]), choice[1]);
    if (parts.length == 1) {
      return algorithm;
    }
    Set<String> seen = new HashSet<>();
    for (String text : parts[1].split(",", -1)) {
      String[] setting = splitAtEquals(text, spec, "key=value, such as radix=4");
      String key = algorithm.parameter(setting[0]).name();
      if (!seen.add(key)) {
        throw new IllegalArgumentException("'%s' sets %s twice".formatted(spec, key));
      }
      algorithm = algorithm.with(key, parseValue(key, setting[1]));
    }
    return algorithm;
  }

  /**
   * Returns {@code algorithms} adapted to the {@code related} collective, followed by {@code
   * additional}.
   */
  static List<Algorithm> adaptAll(
      List<Algorithm> algorithms, Collective related, Algorithm... additional) {
    List<Algorithm> all = new ArrayList<>();
    for (Algorithm algorithm : algorithms) {
      all.add(algorithm.as(related));
    }
    all.addAll(List.of(additional));
    return List.copyOf(all);
  }

  private static String[] splitAtEquals(String text, String spec, String expected) {
    int equals = text.indexOf('=');
    if (equals < 0) {
      throw new IllegalArgumentException(
          "in '%s', expected %s, but found '%s'".formatted(spec, expected, text));
    }
    return new String[] {text.substring(0, equals).strip(), text.substring(equals + 1).strip()};
  }

  private static int parseValue(String key, String text) {
    try {
      return Integer.parseInt(text);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          "%s must be a whole number up to %d, but is '%s'".formatted(key, Integer.MAX_VALUE, text),
          e);
    }
  }
}
