// Fits a logistic regression, and survives the loss of ranks. The arguments are steps at which a
// rank kills its own process: first rank 0, and then the last rank.
//
//   ./tutti run -n 4 examples/ElasticTraining.java 100 200
//   ./tutti run -n 4 --max-restarts 2 examples/ElasticTraining.java 100 200

import dev.tutti.*;
import dev.tutti.data.*;
import dev.tutti.launch.Settings;

static final int SHARD_COUNT = 12;
static final int SHARD_SIZE = 100;
static final int FEATURE_COUNT = 8;
static final int STEP_COUNT = 300;
static final double LEARNING_RATE = 0.5;

void main(String[] args) {
  var model = new Model(); // It lives as long as this JVM.
  Job.runElastic((world, attempt) -> {
    model.synchronize(world);
    while (model.step < STEP_COUNT) {
      simulateFailure(world, attempt, model.step, args);
      model.runStep(world);
    }
    if (world.rank() == 0) reportResult(model, world, attempt);
  });
}

static class Model {
  final Map<Integer, double[][]> loadedShards = new HashMap<>();
  double[] weights = new double[FEATURE_COUNT];
  double loss;
  long step;

  /** Copies the state of a rank that is furthest ahead. A new process is at step 0. */
  void synchronize(Communicator world) {
    long latestStep = world.allReduce(step, Op.MAX).join();
    long source = world.allReduce(step == latestStep ? world.rank() : -1L, Op.MAX).join();
    double[] latestWeights = weights.clone(); // The output of a call that fails is undefined.
    world.broadcast(Span.of(latestWeights), (int) source).join();
    double latestLoss = world.allReduce(step == latestStep ? loss : 0, Op.MAX).join();
    weights = latestWeights;
    loss = latestLoss;
    step = latestStep;
  }

  /** Each shard has its own row of sums, so the result does not depend on the number of ranks. */
  void runStep(Communicator world) {
    double[][] sums = new double[SHARD_COUNT][FEATURE_COUNT + 1];
    for (int shard = world.rank(); shard < SHARD_COUNT; shard += world.size()) {
      addGradientAndLoss(loadedShards.computeIfAbsent(shard, Model::loadShard), sums[shard]);
    }
    world.allReduce(Span.of(sums), Op.SUM).join();

    // The state changes only after the step's last call has succeeded.
    loss = 0;
    for (double[] row : sums) {
      for (int i = 0; i < FEATURE_COUNT; i++) weights[i] -= LEARNING_RATE * row[i];
      loss += row[FEATURE_COUNT];
    }
    step++;
  }

  void addGradientAndLoss(double[][] samples, double[] sums) {
    int sampleCount = SHARD_COUNT * SHARD_SIZE;
    for (double[] sample : samples) {
      double label = sample[FEATURE_COUNT];
      double margin = 0;
      for (int i = 0; i < FEATURE_COUNT; i++) margin += label * weights[i] * sample[i];
      double slope = -label / (1 + StrictMath.exp(margin)) / sampleCount;
      for (int i = 0; i < FEATURE_COUNT; i++) sums[i] += slope * sample[i];
      sums[FEATURE_COUNT] += StrictMath.log1p(StrictMath.exp(-margin)) / sampleCount;
    }
  }

  /** A sample is its features, and then a label of -1 or 1. */
  static double[][] loadShard(int shard) {
    var random = new Random(shard);
    double[][] samples = new double[SHARD_SIZE][FEATURE_COUNT + 1];
    for (double[] sample : samples) {
      Arrays.setAll(sample, _ -> random.nextGaussian());
      sample[FEATURE_COUNT] = Math.signum(2 * sample[0] - sample[1] + random.nextGaussian());
    }
    return samples;
  }
}

static void simulateFailure(Communicator world, Attempt attempt, long step, String[] killSteps)
    throws IOException, InterruptedException {
  int index = attempt.getIndex();
  int victim = index == 0 ? 0 : world.size() - 1;
  if (index < killSteps.length
      && step == Long.parseLong(killSteps[index])
      && world.rank() == victim) {
    new ProcessBuilder("sh", "-c", "kill -9 " + ProcessHandle.current().pid()).start().waitFor();
  }
}

static void reportResult(Model model, Communicator world, Attempt attempt) {
  var reference = new Model();
  Job.run(
      1,
      Settings.DEFAULTS, // The launcher's settings, such as --trace, are for the elastic job.
      alone -> {
        while (reference.step < STEP_COUNT) reference.runStep(alone);
      });
  if (model.loss != reference.loss || !Arrays.equals(model.weights, reference.weights)) {
    throw new AssertionError("The loss is " + model.loss + ", not " + reference.loss);
  }
  IO.println(
      "In attempt %d on %d ranks the loss is %s, exactly as in an undisturbed run."
          .formatted(attempt.getIndex(), world.size(), model.loss));
}
