package dev.tutti.bench.model;

import java.util.Collection;
import java.util.List;
import java.util.stream.DoubleStream;

/** Statistics of times and ratios. They ignore NaN, which stands for a failed measurement. */
public final class SampleStatistics {
  private SampleStatistics() {}

  /** Returns NaN if every value is NaN, as the other methods do. */
  public static double findMin(Collection<Double> values) {
    return streamMeasured(values).min().orElse(Double.NaN);
  }

  public static double findMax(Collection<Double> values) {
    return streamMeasured(values).max().orElse(Double.NaN);
  }

  public static double computeGeometricMean(Collection<Double> values) {
    return Math.exp(streamMeasured(values).map(Math::log).average().orElse(Double.NaN));
  }

  static double computeMedian(List<Double> values) {
    double[] sorted = streamMeasured(values).sorted().toArray();
    return sorted.length == 0
        ? Double.NaN
        : (sorted[sorted.length / 2] + sorted[(sorted.length - 1) / 2]) / 2;
  }

  public static long countMeasured(Collection<Double> values) {
    return streamMeasured(values).count();
  }

  private static DoubleStream streamMeasured(Collection<Double> values) {
    return values.stream().mapToDouble(value -> value).filter(value -> !Double.isNaN(value));
  }
}
