package dev.tutti.bench.programs;

import dev.tutti.Communicator;
import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

/**
 * Data-parallel gradient descent for square dense layers with the softsign activation and a squared
 * error. Each rank has a part of the batch, and a layer's allreduce overlaps the backward pass of
 * the layers before it. The results are the loss before each step.
 */
final class TrainingProgram implements Program {
  private static final int LAYER_COUNT = 4;
  private static final int BATCH_SIZE = 16;
  private static final float LEARNING_RATE = 0.02f;

  private final Communicator world;
  private final CommunicationTimer timer;
  private final int width;

  // C2 vectorizes a loop only if its arrays share one index, so each row is an array of its own.

  /** Indexed by [layer][input][output]. */
  private final float[][][] initialWeights;

  private final float[][][] weights;

  /** The input of each layer, and then the last one's output, indexed by [layer][sample][unit]. */
  private final float[][][] activations;

  /** The derivatives of the loss by the activations. */
  private final float[][][] errors;

  private final float[][] targets;

  /** One array for each layer, which the allreduce takes whole. */
  private final float[][] gradients;

  private final float[] gradientRow;

  TrainingProgram(Communicator world, CommunicationTimer timer, int width) {
    this.world = world;
    this.timer = timer;
    this.width = width;
    Layout blocks = Layout.ofBalanced(BATCH_SIZE, world.size());
    int sampleCount = (int) blocks.count(world.rank());
    long firstSample = blocks.offset(world.rank());
    activations = new float[LAYER_COUNT + 1][sampleCount][width];
    errors = new float[LAYER_COUNT + 1][sampleCount][width];
    activations[0] = generateRows(firstSample, sampleCount, 1);
    targets = generateRows(BATCH_SIZE + firstSample, sampleCount, 0.5);
    initialWeights = new float[LAYER_COUNT][][];
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
      initialWeights[layer] =
          generateRows(2 * BATCH_SIZE + (long) layer * width, width, Math.sqrt(3.0 / width));
    }
    weights = new float[LAYER_COUNT][width][width];
    gradients = new float[LAYER_COUNT][width * width];
    gradientRow = new float[width];
  }

  private float[][] generateRows(long firstRow, int rowCount, double maxMagnitude) {
    var random = new NasRandom(firstRow * width);
    float[][] rows = new float[rowCount][width];
    for (float[] row : rows) {
      for (int i = 0; i < width; i++) {
        row[i] = (float) ((2 * random.nextDouble() - 1) * maxMagnitude);
      }
    }
    return rows;
  }

  @Override
  public double[] run(int iterationCount) {
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
      for (int unit = 0; unit < width; unit++) {
        System.arraycopy(initialWeights[layer][unit], 0, weights[layer][unit], 0, width);
      }
    }
    double[] losses = new double[iterationCount];
    for (int step = 0; step < iterationCount; step++) {
      for (int layer = 0; layer < LAYER_COUNT; layer++) {
        propagateForward(layer);
      }
      losses[step] = computeLoss();
      var reductions = new ArrayList<CompletableFuture<Void>>();
      for (int layer = LAYER_COUNT - 1; layer >= 0; layer--) {
        propagateBackward(layer);
        Span gradient = Span.of(gradients[layer]);
        reductions.add(timer.startCall(() -> world.allReduce(gradient, Op.SUM)));
      }
      for (int layer = LAYER_COUNT - 1; layer >= 0; layer--) {
        CompletableFuture<Void> reduction = reductions.removeFirst();
        timer.awaitCall(() -> reduction);
        updateWeights(layer);
      }
    }
    return losses;
  }

  private void propagateForward(int layer) {
    float[][] outputs = activations[layer + 1];
    for (float[] output : outputs) {
      Arrays.fill(output, 0);
    }
    for (int unit = 0; unit < width; unit++) {
      for (int sample = 0; sample < outputs.length; sample++) {
        addScaled(outputs[sample], activations[layer][sample][unit], weights[layer][unit]);
      }
    }
    for (float[] output : outputs) {
      for (int i = 0; i < width; i++) {
        output[i] /= 1 + Math.abs(output[i]);
      }
    }
  }

  private double computeLoss() {
    double loss = 0;
    for (int sample = 0; sample < targets.length; sample++) {
      for (int i = 0; i < width; i++) {
        float difference = activations[LAYER_COUNT][sample][i] - targets[sample][i];
        errors[LAYER_COUNT][sample][i] = difference / BATCH_SIZE;
        loss += (double) difference * difference / (2 * BATCH_SIZE);
      }
    }
    return loss;
  }

  private void propagateBackward(int layer) {
    float[][] deltas = errors[layer + 1];
    for (int sample = 0; sample < deltas.length; sample++) {
      for (int i = 0; i < width; i++) {
        float slopeRoot = 1 - Math.abs(activations[layer + 1][sample][i]);
        deltas[sample][i] *= slopeRoot * slopeRoot;
      }
    }
    for (int unit = 0; unit < width; unit++) {
      Arrays.fill(gradientRow, 0);
      for (int sample = 0; sample < deltas.length; sample++) {
        addScaled(gradientRow, activations[layer][sample][unit], deltas[sample]);
        if (layer > 0) {
          errors[layer][sample][unit] = computeDot(weights[layer][unit], deltas[sample]);
        }
      }
      System.arraycopy(gradientRow, 0, gradients[layer], unit * width, width);
    }
  }

  private void updateWeights(int layer) {
    for (int unit = 0; unit < width; unit++) {
      System.arraycopy(gradients[layer], unit * width, gradientRow, 0, width);
      addScaled(weights[layer][unit], -LEARNING_RATE, gradientRow);
    }
  }

  private static float computeDot(float[] left, float[] right) {
    float sum = 0;
    for (int i = 0; i < left.length; i++) {
      sum += left[i] * right[i];
    }
    return sum;
  }

  private static void addScaled(float[] sum, float scale, float[] term) {
    for (int i = 0; i < sum.length; i++) {
      sum[i] += scale * term[i];
    }
  }
}
