package dev.tutti.bench.batch;

import dev.tutti.Collectives;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.util.function.Consumer;

/** Sixteen short calls of nine collectives, four types and four ops. */
final class MixedCalls implements CallSet {
  /** Keeps sums exact in a float. */
  private static final int VALUE_MASK = 1023;

  private final int rank;
  private final int lastRank;
  private final double[] doubleSum = new double[1];
  private final double[] doubleMaxima = new double[3];
  private final long[] longSum = new long[1];
  private final int[] intMinima = new int[4];
  private final float[] floatSums = new float[8];
  private final int[] flags = new int[2];
  private final int[] broadcastInts = new int[4];
  private final double[] broadcastDoubles = new double[2];
  private final double[] doubles;
  private final long[] longs;
  private final int[] ints = new int[2];
  private final float[] floats;
  private final double[] reducedDoubles = new double[2];
  private final long[] reducedLong = new long[1];
  private final long[] prefixSum = new long[1];
  private final int[] allGathered;
  private final double[] gathered;
  private final float[] scattered = new float[2];
  private final long[] exchanged;
  private final double[] reducedBlock = new double[2];

  MixedCalls(int rank, int rankCount) {
    this.rank = rank;
    lastRank = rankCount - 1;
    doubles = new double[2 * rankCount];
    longs = new long[rankCount];
    floats = new float[2 * rankCount];
    allGathered = new int[2 * rankCount];
    gathered = new double[rankCount];
    exchanged = new long[rankCount];
  }

  @Override
  public void writeInputs(long iteration) {
    int value = (int) (iteration & VALUE_MASK) + rank;
    doubleSum[0] = doubleMaxima[0] = broadcastDoubles[0] = floatSums[0] = value;
    longSum[0] = intMinima[0] = broadcastInts[0] = ints[0] = value;
    flags[0] = rank == lastRank ? value : 0;
    for (int block = 0; block <= lastRank; block++) {
      doubles[2 * block] = floats[2 * block] = value;
      longs[block] = value;
    }
  }

  @Override
  public <R> void makeCalls(Collectives<R> calls, Consumer<R> results) {
    results.accept(calls.allReduce(Span.of(doubleSum), Op.SUM));
    results.accept(calls.allReduce(Span.of(doubleMaxima), Op.MAX));
    results.accept(calls.allReduce(Span.of(longSum), Op.SUM));
    results.accept(calls.allReduce(Span.of(intMinima), Op.MIN));
    results.accept(calls.allReduce(Span.of(floatSums), Op.SUM));
    results.accept(calls.allReduce(Span.of(flags), Op.BIT_OR));
    results.accept(calls.broadcast(Span.of(broadcastInts), 0));
    results.accept(calls.broadcast(Span.of(broadcastDoubles), lastRank));
    results.accept(calls.reduce(Span.of(doubles).slice(0, 2), Span.of(reducedDoubles), Op.SUM, 0));
    results.accept(
        calls.reduce(Span.of(longs).slice(0, 1), Span.of(reducedLong), Op.MAX, lastRank));
    results.accept(calls.scan(Span.of(longs).slice(0, 1), Span.of(prefixSum), Op.SUM));
    results.accept(calls.allGather(Span.of(ints), Span.of(allGathered)));
    results.accept(calls.gather(Span.of(doubles).slice(0, 1), Span.of(gathered), 0));
    results.accept(calls.scatter(Span.of(floats), Span.of(scattered), lastRank));
    results.accept(calls.allToAll(Span.of(longs), Span.of(exchanged)));
    results.accept(calls.reduceScatter(Span.of(doubles), Span.of(reducedBlock), Op.SUM));
  }

  @Override
  public boolean hasCorrectOutputs(long iteration) {
    int first = (int) (iteration & VALUE_MASK);
    int last = first + lastRank;
    int sum = (first + last) * (lastRank + 1) / 2;
    return doubleSum[0] == sum
        && doubleMaxima[0] == last
        && longSum[0] == sum
        && intMinima[0] == first
        && floatSums[0] == sum
        && flags[0] == last
        && broadcastInts[0] == first
        && broadcastDoubles[0] == last
        && (rank != 0 || (reducedDoubles[0] == sum && gathered[lastRank] == last))
        && (rank != lastRank || reducedLong[0] == last)
        && prefixSum[0] == (2L * first + rank) * (rank + 1) / 2
        && allGathered[2 * lastRank] == last
        && scattered[0] == last
        && exchanged[lastRank] == last
        && reducedBlock[0] == sum;
  }
}
