package dev.tutti.bench.programs;

import dev.tutti.Communicator;
import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.util.Arrays;

/**
 * NAS IS: finds each key's position in sorted order. Every iteration changes two keys, and sends
 * each key to the rank that owns its bucket. The results are the positions of the test keys after
 * each iteration, and then the number of keys that were counted in the last.
 */
final class IsProgram implements Program {
  private static final int BUCKET_BITS = 10;
  private static final int BUCKET_COUNT = 1 << BUCKET_BITS;

  private final Communicator world;
  private final CommunicationTimer timer;
  private final int keyCount;
  private final int keyLimit;
  private final int bucketShift;
  private final int[] testIndices;
  private final int firstIndex;
  private final int[] keys;
  private final int[] sendKeys;
  private final int[] receivedKeys;

  /** For each value of this rank's buckets, and the next, the number of smaller keys. */
  private final int[] positions;

  private int firstValue;
  private int endValue;

  IsProgram(
      Communicator world, CommunicationTimer timer, int keyCount, int keyBits, int[] testIndices) {
    this.world = world;
    this.timer = timer;
    this.keyCount = keyCount;
    this.testIndices = testIndices;
    keyLimit = 1 << keyBits;
    bucketShift = keyBits - BUCKET_BITS;
    Layout blocks = Layout.ofBalanced(keyCount, world.size());
    firstIndex = (int) blocks.offset(world.rank());
    keys = new int[(int) blocks.count(world.rank())];
    sendKeys = new int[keys.length];
    receivedKeys = new int[keyCount];
    positions = new int[keyLimit + 1];
    generateKeys(keys.length);
  }

  private void generateKeys(int count) {
    var random = new NasRandom(4L * firstIndex);
    for (int i = 0; i < count; i++) {
      double sum =
          random.nextDouble() + random.nextDouble() + random.nextDouble() + random.nextDouble();
      keys[i] = (int) (sum * keyLimit / 4);
    }
  }

  @Override
  public double[] run(int iterationCount) {
    double[] results = new double[iterationCount * testIndices.length + 1];
    generateKeys(2 * iterationCount + 1); // The previous run has changed these on rank 0.
    for (int iteration = 1; iteration <= iterationCount; iteration++) {
      if (world.rank() == 0) {
        keys[iteration] = iteration;
        keys[iteration + iterationCount] = keyLimit - iteration;
      }
      int[] testKeys = computePositions();
      for (int i = 0; i < testKeys.length; i++) {
        if (testKeys[i] >= firstValue && testKeys[i] < endValue) {
          results[(iteration - 1) * testKeys.length + i] = positions[testKeys[i]];
        }
      }
    }
    results[results.length - 1] = positions[endValue] - positions[firstValue];
    return results;
  }

  /** Returns the test keys. */
  private int[] computePositions() {
    int[] localCounts = groupKeysByBucket();
    // The test keys follow the buckets' counts, so one call shares both.
    for (int i = 0; i < testIndices.length; i++) {
      int index = testIndices[i] - firstIndex;
      localCounts[BUCKET_COUNT + i] = index >= 0 && index < keys.length ? keys[index] : 0;
    }
    int[] counts = new int[localCounts.length];
    timer.awaitCall(() -> world.allReduce(Span.of(localCounts), Span.of(counts), Op.SUM));

    int[] sendCounts = new int[world.size()];
    int smallerKeyCount = 0;
    long precedingKeyCount = 0;
    firstValue = 0;
    endValue = 0;
    for (int bucket = 0; bucket < BUCKET_COUNT; bucket++) {
      int owner = (int) Math.min(precedingKeyCount * world.size() / keyCount, world.size() - 1);
      sendCounts[owner] += localCounts[bucket];
      precedingKeyCount += counts[bucket];
      if (owner < world.rank()) {
        firstValue = (bucket + 1) << bucketShift;
        smallerKeyCount = (int) precedingKeyCount;
      }
      if (owner <= world.rank()) {
        endValue = (bucket + 1) << bucketShift;
      }
    }
    int[] receiveCounts = new int[world.size()];
    timer.awaitCall(() -> world.allToAll(Span.of(sendCounts), Span.of(receiveCounts)));
    timer.awaitCall(() ->
        world.allToAll(
            Span.of(sendKeys),
            Layout.of(sendCounts),
            Span.of(receivedKeys),
            Layout.of(receiveCounts)));
    countKeys(Arrays.stream(receiveCounts).sum(), smallerKeyCount);
    return Arrays.copyOfRange(counts, BUCKET_COUNT, counts.length);
  }

  /** Returns the buckets' counts, with space for the test keys. */
  private int[] groupKeysByBucket() {
    int[] counts = new int[BUCKET_COUNT + testIndices.length];
    for (int key : keys) {
      counts[key >> bucketShift]++;
    }
    int[] offsets = new int[BUCKET_COUNT];
    for (int bucket = 1; bucket < BUCKET_COUNT; bucket++) {
      offsets[bucket] = offsets[bucket - 1] + counts[bucket - 1];
    }
    for (int key : keys) {
      sendKeys[offsets[key >> bucketShift]++] = key;
    }
    return counts;
  }

  private void countKeys(int receivedCount, int smallerKeyCount) {
    Arrays.fill(positions, firstValue, endValue + 1, 0);
    for (int i = 0; i < receivedCount; i++) {
      positions[receivedKeys[i] + 1]++;
    }
    positions[firstValue] = smallerKeyCount;
    for (int value = firstValue; value < endValue; value++) {
      positions[value + 1] += positions[value];
    }
  }
}
