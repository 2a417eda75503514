package dev.tutti.spark;

import dev.tutti.Communicator;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * Times gradient descent for a sparse logistic regression with an allreduce, and with {@code
 * broadcast} and {@code treeAggregate}. bench/spark runs it.
 */
final class AggregationBenchmark {
  private static final int EXECUTOR_COUNT = Math.max(2, Runtime.getRuntime().availableProcessors());
  private static final int ROWS_PER_PARTITION = 10_000;
  private static final int NONZEROS_PER_ROW = 20;
  private static final int ITERATION_COUNT = 100;
  private static final double STEP_SIZE = 1e-4;

  /** One partition's rows, each of which has {@link #NONZEROS_PER_ROW} features that are 1. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Block(int[] featureIndices, int[] labels) implements Serializable {}

  @SuppressWarnings("ArrayRecordComponent")
  private record Fit(double[] weights, double[] iterationMs) implements Serializable {
    /** The median of the last quarter of the iterations. */
    double computeWarmMs() {
      return Arrays.stream(iterationMs, ITERATION_COUNT * 3 / 4, ITERATION_COUNT)
          .sorted()
          .toArray()[ITERATION_COUNT / 8];
    }
  }

  private AggregationBenchmark() {}

  /** The arguments are an empty directory, and the gradients' lengths. */
  public static void main(String[] args) throws IOException {
    try (var cluster = new StandaloneCluster(Path.of(args[0]), EXECUTOR_COUNT);
        var context = new JavaSparkContext(cluster.createConf(1))) {
      // Once all executors have registered, each caches one partition.
      new ClusterRequirements(context.sc())
          .awaitSlots(context.parallelize(List.of(), EXECUTOR_COUNT));
      IO.println(
          "| Gradient (doubles) | Iteration with `treeAggregate` | With Tutti | Ratio"
              + " | Fit with `treeAggregate` | With Tutti | Ratio |\n"
              + "|--:".repeat(7)
              + "|");
      for (int index = 1; index < args.length; index++) {
        compareFits(context, Integer.parseInt(args[index]));
      }
    }
  }

  private static void compareFits(JavaSparkContext context, int featureCount) {
    JavaRDD<Block> blocks =
        context
            .parallelize(IntStream.range(0, EXECUTOR_COUNT).boxed().toList(), EXECUTOR_COUNT)
            .map(seed -> generateBlock(seed, featureCount))
            .cache();
    blocks.count();
    long startNs = System.nanoTime();
    Fit baseline = fitWithTreeAggregate(context, blocks, featureCount);
    double baselineMs = getElapsedMs(startNs);
    startNs = System.nanoTime();
    Fit tutti =
        TuttiSpark.run(blocks, (world, rows) -> fitWithAllReduce(world, rows, featureCount))
            .getFirst();
    double tuttiMs = getElapsedMs(startNs);
    blocks.unpersist();
    for (int i = 0; i < featureCount; i++) {
      if (!(Math.abs(baseline.weights[i] - tutti.weights[i]) < 1e-9)) {
        throw new AssertionError("The fits differ at weight " + i);
      }
    }
    IO.println(
        "| %,d | %.1f ms | %.2f ms | %.1f× | %.2f s | %.2f s | %.1f× |"
            .formatted(
                featureCount,
                baseline.computeWarmMs(),
                tutti.computeWarmMs(),
                baseline.computeWarmMs() / tutti.computeWarmMs(),
                baselineMs / 1e3,
                tuttiMs / 1e3,
                baselineMs / tuttiMs));
  }

  private static Fit fitWithTreeAggregate(
      JavaSparkContext context, JavaRDD<Block> blocks, int featureCount) {
    var fit = createInitialFit(featureCount);
    for (int iteration = 0; iteration < ITERATION_COUNT; iteration++) {
      long startNs = System.nanoTime();
      var weights = context.broadcast(fit.weights);
      // An empty zero value keeps a dense vector out of each task's closure.
      double[] gradient =
          blocks.treeAggregate(
              new double[0],
              (sum, block) ->
                  addGradient(
                      block, weights.value(), sum.length == 0 ? new double[featureCount] : sum),
              AggregationBenchmark::addVectors);
      weights.destroy(false);
      updateWeights(fit.weights, gradient);
      fit.iterationMs[iteration] = getElapsedMs(startNs);
    }
    return fit;
  }

  private static Fit fitWithAllReduce(Communicator world, Iterator<Block> rows, int featureCount) {
    Block block = rows.next();
    var fit = createInitialFit(featureCount);
    double[] gradient = new double[featureCount];
    for (int iteration = 0; iteration < ITERATION_COUNT; iteration++) {
      long startNs = System.nanoTime();
      Arrays.fill(gradient, 0);
      world.allReduce(Span.of(addGradient(block, fit.weights, gradient)), Op.SUM).join();
      updateWeights(fit.weights, gradient);
      fit.iterationMs[iteration] = getElapsedMs(startNs);
    }
    return world.rank() == 0 ? fit : null;
  }

  private static Fit createInitialFit(int featureCount) {
    return new Fit(
        new Random(0).doubles(featureCount, -0.01, 0.01).toArray(), new double[ITERATION_COUNT]);
  }

  private static Block generateBlock(int seed, int featureCount) {
    var random = new Random(seed);
    return new Block(
        random.ints(ROWS_PER_PARTITION * (long) NONZEROS_PER_ROW, 0, featureCount).toArray(),
        random.ints(ROWS_PER_PARTITION, 0, 2).toArray());
  }

  private static double[] addGradient(Block block, double[] weights, double[] gradient) {
    for (int row = 0; row < ROWS_PER_PARTITION; row++) {
      int start = row * NONZEROS_PER_ROW;
      double margin = 0;
      for (int i = start; i < start + NONZEROS_PER_ROW; i++) {
        margin += weights[block.featureIndices[i]];
      }
      double residual = 1 / (1 + Math.exp(-margin)) - block.labels[row];
      for (int i = start; i < start + NONZEROS_PER_ROW; i++) {
        gradient[block.featureIndices[i]] += residual;
      }
    }
    return gradient;
  }

  private static double[] addVectors(double[] left, double[] right) {
    if (left.length == 0) {
      return right;
    }
    for (int i = 0; i < right.length; i++) {
      left[i] += right[i];
    }
    return left;
  }

  private static void updateWeights(double[] weights, double[] gradient) {
    for (int i = 0; i < weights.length; i++) {
      weights[i] -= STEP_SIZE / EXECUTOR_COUNT * gradient[i];
    }
  }

  private static double getElapsedMs(long startNs) {
    return (double) (System.nanoTime() - startNs) / 1e6;
  }
}
