package dev.tutti.bench.model;

import java.util.List;

/** The measurements of a comparison, all from one core locality. One that failed is NaN. */
public record ComparisonResult(
    ComparisonCase comparison,
    CoreLocality locality,
    double tuttiValue,
    List<Double> referenceValues) {
  public double getBestReferenceValue() {
    return SampleStatistics.findMin(referenceValues);
  }

  /** Returns a ratio above 1 if Tutti is better than every reference. */
  public double getRatio() {
    return getBestReferenceValue() / tuttiValue;
  }

  public static double computeGeometricMean(List<ComparisonResult> results) {
    return SampleStatistics.computeGeometricMean(
        results.stream().map(ComparisonResult::getRatio).toList());
  }
}
