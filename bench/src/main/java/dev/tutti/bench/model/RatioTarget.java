package dev.tutti.bench.model;

import java.math.BigDecimal;
import java.util.List;
import java.util.function.Predicate;

/** A condition on the ratios of a group of cases. */
public record RatioTarget(String description, Predicate<List<Double>> predicate) {
  /** For results that are reported but have no target. */
  public static final RatioTarget NONE = new RatioTarget("none", _ -> true);

  public static RatioTarget requireMean(double ratio) {
    return new RatioTarget(
        "mean " + formatRatio(ratio),
        ratios -> SampleStatistics.computeGeometricMean(ratios) >= ratio);
  }

  public static RatioTarget requireEach(double ratio) {
    return new RatioTarget(
        "each " + formatRatio(ratio), ratios -> SampleStatistics.findMin(ratios) >= ratio);
  }

  public static RatioTarget requireAtMost(double ratio) {
    return new RatioTarget(
        "each at most " + formatRatio(ratio), ratios -> SampleStatistics.findMax(ratios) <= ratio);
  }

  public RatioTarget and(RatioTarget other) {
    return new RatioTarget(description + ", " + other.description, predicate.and(other.predicate));
  }

  /** A target is not met unless {@code complete}: all of its cases have a result. */
  public String formatOutcome(List<Double> ratios, boolean complete) {
    if (SampleStatistics.countMeasured(ratios) == 0) {
      return "not measured";
    }
    return equals(NONE) ? "" : !predicate.test(ratios) ? "missed" : complete ? "met" : "incomplete";
  }

  private static String formatRatio(double ratio) {
    return BigDecimal.valueOf(ratio).stripTrailingZeros().toPlainString() + "×";
  }
}
