package dev.tutti.cli;

import dev.tutti.dsl.Placement;
import dev.tutti.verify.Scenario;
import dev.tutti.verify.access.VerifierAccess;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Rejects a call that is too large to analyse, before any schedule of that size is compiled: one
 * rank's schedule can fill the heap. The step count is extrapolated from smaller calls.
 */
final class ScenarioLimits {
  /** For collectives in which every rank describes a separate block for every other rank. */
  private static final int MAX_QUADRATIC_RANK_COUNT = 4096;

  private static final int PROBE_RANK_COUNT = 1024;
  private static final long FIRST_PROBE_BYTES = 1024;
  private static final int PROBE_GROWTH_FACTOR = 8;
  private static final int SAMPLE_SIZE = 64;

  private ScenarioLimits() {}

  /** Throws {@link IllegalArgumentException}, which states the limit, if one is exceeded. */
  static void requireWithinLimits(Scenario scenario) {
    if (isQuadratic(scenario) && scenario.ranks() > MAX_QUADRATIC_RANK_COUNT) {
      throw new IllegalArgumentException(
          "%s has a block for each pair of ranks; the limit is %,d ranks"
              .formatted(scenario, MAX_QUADRATIC_RANK_COUNT));
    }
    // Halved, since up to half of the ranks idle when the rank count is not a power of two.
    requireStepCount(scenario, estimateStepsPerRank(scenario) * scenario.ranks() / 2);
    if (scenario.ranks() > MAX_QUADRATIC_RANK_COUNT) {
      // A typical rank's schedule is now known to be small enough to compile.
      requireStepCount(scenario, sampleStepsPerRank(scenario) * scenario.ranks());
    }
  }

  private static void requireStepCount(Scenario scenario, double stepCount) {
    if (stepCount > Scenario.MAX_STEPS) {
      throw new IllegalArgumentException(
          "%s takes over %,.0f steps; the limit is %,d"
              .formatted(scenario, stepCount, Scenario.MAX_STEPS));
    }
  }

  private static boolean isQuadratic(Scenario scenario) {
    return switch (scenario.shape().collective()) {
      case ALLTOALL, ALLTOALLV, ALLTOALLW, ALLGATHERV -> true;
      case REDUCE_SCATTER -> scenario.uneven();
      default -> false;
    };
  }

  /**
   * A lower estimate. The count grows with the size only if the algorithm segments its messages.
   */
  private static double estimateStepsPerRank(Scenario scenario) {
    long byteCount = scenario.shape().count() * scenario.shape().elementBytes();
    if (scenario.ranks() <= PROBE_RANK_COUNT && byteCount <= FIRST_PROBE_BYTES) {
      return 0;
    }
    Scenario probe = scenario.ranks() > PROBE_RANK_COUNT ? reduceRankCount(scenario) : scenario;
    long stepCount = countMinSteps(probe.resized(Math.min(byteCount, FIRST_PROBE_BYTES)));
    for (long probeBytes = FIRST_PROBE_BYTES * PROBE_GROWTH_FACTOR;
        probeBytes <= byteCount;
        probeBytes *= PROBE_GROWTH_FACTOR) {
      long previousCount = stepCount;
      stepCount = countMinSteps(probe.resized(probeBytes));
      if (previousCount > 0 && stepCount >= previousCount * (PROBE_GROWTH_FACTOR - 1)) {
        return (double) stepCount * byteCount / probeBytes;
      }
    }
    return stepCount;
  }

  /** A lower estimate: the mean of a sample, with its largest eighth counted as zero. */
  private static double sampleStepsPerRank(Scenario scenario) {
    return new Random(0)
            .ints(SAMPLE_SIZE, 0, scenario.ranks())
            .map(rank -> VerifierAccess.compileRank(scenario, rank).schedule().size())
            .sorted()
            .limit(SAMPLE_SIZE - SAMPLE_SIZE / 8)
            .sum()
        / (double) SAMPLE_SIZE;
  }

  private static Scenario reduceRankCount(Scenario scenario) {
    Placement placement = scenario.placement();
    int ranksPerHost = Math.ceilDiv(placement.size(), placement.hosts());
    var call = scenario.shape();
    return new Scenario(
        scenario.algorithm(),
        call.collective().rooted() ? call.withRoot(0) : call,
        Placement.blocks(PROBE_RANK_COUNT, ranksPerHost),
        scenario.uneven(),
        scenario.inPlace());
  }

  /** Samples a few ranks, since roots and leaves differ. Returns 0 for a call that is rejected. */
  private static long countMinSteps(Scenario probe) {
    try {
      return IntStream.of(probe.ranks() / 2, probe.ranks() - 1)
          .map(rank -> VerifierAccess.compileRank(probe, rank).schedule().size())
          .min()
          .orElseThrow();
    } catch (IllegalArgumentException _) {
      return 0; // The full-size call reports its own error, if it has one.
    }
  }
}
