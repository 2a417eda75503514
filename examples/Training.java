// Data-parallel training of a small neural network. Each rank computes the gradients on its share
// of the samples, and one batch averages those of all layers over the ranks.
//
//   ./tutti run -n 4 examples/Training.java

import dev.tutti.*;
import dev.tutti.data.*;

static final int[] WIDTHS = {2, 16, 16, 1};
static final int SAMPLE_COUNT = 96;
static final int EPOCHS = 300;
static final double LEARNING_RATE = 0.1;

void main() {
  Job.run(world -> {
    Layer[] network = createNetwork();
    double[][] samples = createSamples(world.rank(), world.size());

    // The gradient arrays are reused, so the batch is planned once.
    Plan averageGradients =
        world.planBatch(batch -> {
          for (Layer layer : network) batch.allReduce(Span.of(layer.gradient), Op.AVERAGE);
        });

    double loss = 0;
    for (int epoch = 0; epoch < EPOCHS; epoch++) {
      loss = backPropagate(network, samples, world.size());
      averageGradients.run();
      for (Layer layer : network) layer.applyGradient();
    }

    loss = world.allReduce(loss, Op.AVERAGE).join();
    if (world.rank() == 0) {
      checkAgainstSerial(network);
      IO.println(
          "After %d epochs on %d ranks the loss is %.4f, as in a serial run."
              .formatted(EPOCHS, world.size(), loss));
    }
  });
}

/** Sets the gradients and returns the loss, both of which estimate the mean over all samples. */
static double backPropagate(Layer[] network, double[][] samples, int rankCount) {
  double sampleWeight = (double) rankCount / SAMPLE_COUNT;
  double[][] values = samples;
  for (Layer layer : network) values = layer.forward(values);
  double loss = 0;
  double[][] errors = new double[samples.length][1];
  for (int s = 0; s < samples.length; s++) {
    double residual = values[s][0] - samples[s][0] * samples[s][1];
    errors[s][0] = 2 * residual * sampleWeight;
    loss += residual * residual * sampleWeight;
  }
  for (int layer = network.length - 1; layer >= 0; layer--) {
    errors = network[layer].backward(errors);
  }
  return loss;
}

/** The summation order differs from the serial one, so the comparison has a tolerance. */
static void checkAgainstSerial(Layer[] network) {
  Layer[] serial = createNetwork();
  double[][] samples = createSamples(0, 1);
  for (int epoch = 0; epoch < EPOCHS; epoch++) {
    backPropagate(serial, samples, 1);
    for (Layer layer : serial) layer.applyGradient();
  }
  for (int layer = 0; layer < serial.length; layer++) {
    for (int i = 0; i < serial[layer].weights.length; i++) {
      if (!(Math.abs(serial[layer].weights[i] - network[layer].weights[i]) < 1e-9)) {
        throw new AssertionError("the serial run differs in layer " + layer);
      }
    }
  }
}

/** This rank's share of the points (x, y), from which the network learns x × y. */
static double[][] createSamples(int rank, int rankCount) {
  double[] all = new Random(1).doubles(2 * SAMPLE_COUNT, -1, 1).toArray();
  return IntStream.iterate(rank, s -> s < SAMPLE_COUNT, s -> s + rankCount)
      .mapToObj(s -> new double[] {all[2 * s], all[2 * s + 1]})
      .toArray(double[][]::new);
}

static Layer[] createNetwork() {
  var random = new Random(2);
  return IntStream.range(1, WIDTHS.length)
      .mapToObj(i -> new Layer(WIDTHS[i - 1], WIDTHS[i], random))
      .toArray(Layer[]::new);
}

/** Fully connected, with tanh. Each output has a row of weights, and then its bias. */
static final class Layer {
  final int inputCount;
  final int outputCount;
  final double[] weights;
  final double[] gradient;
  double[][] in;
  double[][] out;

  Layer(int inputCount, int outputCount, Random random) {
    this.inputCount = inputCount;
    this.outputCount = outputCount;
    double bound = 1 / Math.sqrt(inputCount);
    weights = random.doubles((inputCount + 1L) * outputCount, -bound, bound).toArray();
    gradient = new double[weights.length];
  }

  double[][] forward(double[][] batch) {
    in = batch;
    out = new double[batch.length][outputCount];
    for (int s = 0; s < in.length; s++) {
      for (int o = 0, w = 0; o < outputCount; o++) {
        double sum = 0;
        for (int i = 0; i < inputCount; i++) sum += weights[w++] * in[s][i];
        out[s][o] = Math.tanh(sum + weights[w++]);
      }
    }
    return out;
  }

  /** Sets the gradient, and returns the errors of the layer before. */
  double[][] backward(double[][] errors) {
    Arrays.fill(gradient, 0);
    double[][] inputErrors = new double[in.length][inputCount];
    for (int s = 0; s < in.length; s++) {
      for (int o = 0, w = 0; o < outputCount; o++) {
        double error = errors[s][o] * (1 - out[s][o] * out[s][o]);
        for (int i = 0; i < inputCount; i++, w++) {
          gradient[w] += error * in[s][i];
          inputErrors[s][i] += error * weights[w];
        }
        gradient[w++] += error;
      }
    }
    return inputErrors;
  }

  void applyGradient() {
    for (int i = 0; i < weights.length; i++) weights[i] -= LEARNING_RATE * gradient[i];
  }
}
