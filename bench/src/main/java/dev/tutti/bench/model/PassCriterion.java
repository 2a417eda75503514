package dev.tutti.bench.model;

import java.util.List;
import java.util.function.ToDoubleFunction;

/** The condition that a target's results must satisfy: {@code target}, on their {@code metric}. */
public record PassCriterion(RatioTarget target, ToDoubleFunction<ComparisonResult> metric) {
  static PassCriterion ofRatios(RatioTarget target) {
    return new PassCriterion(target, ComparisonResult::getRatio);
  }

  /** Bounds Tutti's own value instead of the ratio. */
  static PassCriterion requireBelow(String description, double limit) {
    return new PassCriterion(
        new RatioTarget(description, values -> SampleStatistics.findMax(values) < limit),
        ComparisonResult::tuttiValue);
  }

  public String formatOutcome(List<ComparisonResult> results, boolean complete) {
    return target.formatOutcome(results.stream().map(metric::applyAsDouble).toList(), complete);
  }
}
