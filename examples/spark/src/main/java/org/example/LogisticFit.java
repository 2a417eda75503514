package org.example;

import dev.tutti.Communicator;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.spark.TuttiSpark;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.ml.classification.LogisticRegression;
import org.apache.spark.ml.feature.LabeledPoint;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Fits a logistic regression on a DataFrame, and compares its coefficients with MLlib's. */
public final class LogisticFit {
  private static final int PARTITION_COUNT = 4;
  private static final int ROW_COUNT = 4000;
  private static final int FEATURE_COUNT = 8;
  private static final double L2_PENALTY = 0.01;
  private static final double STEP_SIZE = 3;
  private static final double TOLERANCE = 1e-5;

  private LogisticFit() {}

  public static void main(String[] args) throws IOException {
    try (var spark = SparkSession.builder().appName("logistic-fit").getOrCreate()) {
      Dataset<Row> data = generateData(spark);
      double[] actual = fitWithTutti(data);
      double[] expected = fitWithMllib(data);
      IO.println("Tutti: " + Arrays.toString(actual));
      IO.println("MLlib: " + Arrays.toString(expected));
      if (!IntStream.range(0, FEATURE_COUNT)
          .allMatch(i -> Math.abs(actual[i] - expected[i]) < TOLERANCE)) {
        throw new AssertionError("The coefficients differ by more than " + TOLERANCE);
      }
      IO.println("The coefficients agree within " + TOLERANCE);
    }
  }

  public static double[] fitWithTutti(Dataset<Row> data) {
    List<double[]> weightsByRank =
        TuttiSpark.run(
            data.repartition(PARTITION_COUNT), (world, rows) -> fit(world, readSamples(rows)));
    return weightsByRank.getFirst();
  }

  /** Gradient descent. All ranks get the same bits, so they stop after the same iteration. */
  private static double[] fit(Communicator world, List<LabeledPoint> samples) {
    long rowCount = world.allReduce((long) samples.size(), Op.SUM).join();
    double[] weights = new double[FEATURE_COUNT];
    double[] gradient = new double[FEATURE_COUNT];
    do {
      computeGradient(samples, weights, gradient);
      world.allReduce(Span.of(gradient), Op.SUM).join();
    } while (updateWeights(weights, gradient, rowCount) > 1e-9);
    return weights;
  }

  private static List<LabeledPoint> readSamples(Iterator<Row> rows) {
    var samples = new ArrayList<LabeledPoint>();
    rows.forEachRemaining(row ->
        samples.add(new LabeledPoint(row.<Double>getAs("label"), row.<Vector>getAs("features"))));
    return samples;
  }

  private static void computeGradient(
      List<LabeledPoint> samples, double[] weights, double[] gradient) {
    Arrays.fill(gradient, 0);
    for (LabeledPoint sample : samples) {
      double[] features = sample.features().toArray();
      double residual = predictProbability(weights, features) - sample.label();
      for (int i = 0; i < FEATURE_COUNT; i++) {
        gradient[i] += residual * features[i];
      }
    }
  }

  /** Returns the largest change of a weight. */
  private static double updateWeights(double[] weights, double[] gradient, long rowCount) {
    double maxChange = 0;
    for (int i = 0; i < FEATURE_COUNT; i++) {
      double change = STEP_SIZE * (gradient[i] / (double) rowCount + L2_PENALTY * weights[i]);
      weights[i] -= change;
      maxChange = Math.max(maxChange, Math.abs(change));
    }
    return maxChange;
  }

  private static double predictProbability(double[] weights, double[] features) {
    double margin = 0;
    for (int i = 0; i < FEATURE_COUNT; i++) {
      margin += weights[i] * features[i];
    }
    return 1 / (1 + Math.exp(-margin));
  }

  public static double[] fitWithMllib(Dataset<Row> data) {
    return new LogisticRegression()
        .setRegParam(L2_PENALTY)
        .setFitIntercept(false)
        .setStandardization(false)
        .setTol(1e-12)
        .fit(data)
        .coefficients()
        .toArray();
  }

  public static Dataset<Row> generateData(SparkSession spark) {
    var random = new Random(1);
    double[] trueWeights = random.doubles(FEATURE_COUNT, -1, 1).toArray();
    var points = new ArrayList<LabeledPoint>();
    for (int row = 0; row < ROW_COUNT; row++) {
      double[] features = new double[FEATURE_COUNT];
      Arrays.setAll(features, _ -> random.nextGaussian());
      double label = random.nextDouble() < predictProbability(trueWeights, features) ? 1 : 0;
      points.add(new LabeledPoint(label, Vectors.dense(features)));
    }
    return spark.createDataFrame(points, LabeledPoint.class);
  }
}
