package dev.tutti.select;

import dev.tutti.algorithms.Catalogue;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Parameter;
import dev.tutti.dsl.Placement;
import dev.tutti.dsl.Trait;
import dev.tutti.verify.Scenario;
import dev.tutti.verify.access.VerifierAccess;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds the fastest algorithm for calls of one collective, placement and size, or several sizes.
 */
final class AlgorithmSearch {
  /** The speed-up that a candidate needs over the baseline, so that noise produces no rules. */
  private static final double MIN_SPEEDUP = 1.05;

  /** A candidate whose time exceeds the baseline's by this factor is not measured again. */
  private static final double PRUNE_RATIO = 1.2;

  private final Placement placement;
  private final List<Long> sizes;
  private final Tuner.ScenarioTimer timer;
  private final Map<Algorithm, Double> times = new LinkedHashMap<>();

  /** The fastest algorithm whose floating-point results are reproducible. */
  final Algorithm fastestReproducible;

  /** The fastest algorithm, reproducible or not. */
  final Algorithm fastestOverall;

  AlgorithmSearch(
      Algorithm defaultAlgorithm,
      Placement placement,
      List<Long> sizes,
      Tuner.ScenarioTimer timer) {
    this.placement = placement;
    this.sizes = sizes;
    this.timer = timer;
    List<Algorithm> contenders = listDistinctCandidates(defaultAlgorithm);
    fastestReproducible =
        findAndConfirmFastest(contenders.stream().filter(AlgorithmSearch::isReproducible).toList());
    contenders.removeIf(AlgorithmSearch::isReproducible);
    contenders.addFirst(fastestReproducible);
    fastestOverall = findAndConfirmFastest(contenders);
  }

  static boolean isReproducible(Algorithm algorithm) {
    return !algorithm.collective().reduces() || algorithm.has(Trait.CANONICAL_TREE);
  }

  /** Formats the three fastest algorithms with their times in microseconds. */
  String formatFastestTimes() {
    return times.isEmpty()
        ? "all compile to the same schedules"
        : times.entrySet().stream()
            .sorted(Map.Entry.comparingByValue())
            .limit(3)
            .map(time ->
                String.format(
                    Locale.ROOT, "%s %.2f", time.getKey().spec().split("=", 2)[1], time.getValue()))
            .collect(Collectors.joining("; "));
  }

  /** Keeps only the first of algorithms with identical schedules, which are common on few ranks. */
  private List<Algorithm> listDistinctCandidates(Algorithm defaultAlgorithm) {
    List<Algorithm> contenders = new ArrayList<>(List.of(defaultAlgorithm));
    contenders.addAll(listCandidates(defaultAlgorithm.collective()));
    contenders.sort(Comparator.comparing(each -> !isReproducible(each)));
    Set<List<Integer>> seen = new HashSet<>();
    contenders.removeIf(each -> !isSupported(each) || !seen.add(computeFingerprint(each)));
    return contenders;
  }

  /** Returns the catalogue's algorithms, and variants of each with one parameter changed. */
  private static List<Algorithm> listCandidates(Collective collective) {
    List<Algorithm> candidates = new ArrayList<>(Catalogue.of(collective));
    for (Algorithm algorithm : Catalogue.of(collective)) {
      for (Parameter parameter : algorithm.parameters()) {
        int defaultValue = parameter.value();
        // A parameter whose default is 0 is a size in bytes, such as a pipeline's segment size.
        for (int value :
            defaultValue == 0
                ? List.of(64 << 10, 256 << 10)
                : List.of(defaultValue / 4, defaultValue * 2, defaultValue * 4)) {
          candidates.add(algorithm.with(parameter.name(), Math.max(value, parameter.minimum())));
        }
      }
    }
    return candidates;
  }

  private boolean isSupported(Algorithm algorithm) {
    return algorithm
        .refusal(createScenario(algorithm, sizes.getFirst()).shape(), placement.size())
        .isEmpty();
  }

  private List<Integer> computeFingerprint(Algorithm algorithm) {
    return sizes.stream()
        .flatMap(bytes -> VerifierAccess.compileAllRanks(createScenario(algorithm, bytes)).stream())
        .map(schedule -> schedule.getSteps().hashCode())
        .toList();
  }

  /**
   * Confirms a win with a second comparison: noise can last for a whole comparison, and a wrong
   * rule makes the table slower than the default.
   */
  private Algorithm findAndConfirmFastest(List<Algorithm> contenders) {
    Algorithm baseline = contenders.getFirst();
    Algorithm fastest = findFastest(contenders);
    return fastest.equals(baseline) || timer.getMaxRounds() == 1
        ? fastest
        : findFastest(List.of(baseline, fastest));
  }

  /**
   * The first element is the baseline. A machine's speed can change within seconds, so each
   * candidate is measured between two measurements of the baseline, and ranked by its median ratio.
   */
  private Algorithm findFastest(List<Algorithm> contenders) {
    Algorithm baseline = contenders.getFirst();
    Map<Algorithm, List<Double>> ratios = new LinkedHashMap<>();
    List<Algorithm> remaining = new ArrayList<>(contenders.subList(1, contenders.size()));
    for (int round = 0; round < timer.getMaxRounds() && !remaining.isEmpty(); round++) {
      double before = measureMicros(baseline);
      for (Algorithm candidate : List.copyOf(remaining)) {
        double time = measureMicros(candidate);
        double after = timer.getMaxRounds() == 1 ? before : measureMicros(baseline);
        List<Double> candidateRatios = ratios.computeIfAbsent(candidate, _ -> new ArrayList<>());
        candidateRatios.add(time / Math.sqrt(before * after));
        if (computeMedian(candidateRatios) > PRUNE_RATIO) {
          remaining.remove(candidate);
        }
        before = after;
      }
      times.putIfAbsent(baseline, before);
    }
    Algorithm fastest = baseline;
    double best = 1 / MIN_SPEEDUP;
    for (var entry : ratios.entrySet()) {
      double ratio = computeMedian(entry.getValue());
      times.put(entry.getKey(), ratio * times.getOrDefault(baseline, 0.0));
      if (ratio < best) {
        fastest = entry.getKey();
        best = ratio;
      }
    }
    return fastest;
  }

  private static double computeMedian(List<Double> values) {
    return values.stream().sorted().toList().get((values.size() - 1) / 2);
  }

  /** Returns the geometric mean over the sizes, so that each has equal weight. */
  private double measureMicros(Algorithm algorithm) {
    double logSum = 0;
    for (long bytes : sizes) {
      logSum += Math.log(timer.measureMicros(createScenario(algorithm, bytes)));
    }
    return Math.exp(logSum / sizes.size());
  }

  private Scenario createScenario(Algorithm algorithm, long bytes) {
    return Scenario.of(algorithm, Scenario.shape(algorithm.collective(), bytes), placement);
  }
}
