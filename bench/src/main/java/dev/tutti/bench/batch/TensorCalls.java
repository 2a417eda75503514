package dev.tutti.bench.batch;

import dev.tutti.Collectives;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.util.function.Consumer;

/**
 * Allreduces of 160 float tensors, whose sizes from 64 B to 9 MiB are a shuffled geometric series.
 */
final class TensorCalls implements CallSet {
  private static final int TENSOR_COUNT = 160;
  private static final int MIN_COUNT = 16;
  private static final int MAX_COUNT = (9 << 20) / Float.BYTES;

  /** Coprime to the tensor count. */
  private static final int SHUFFLE_STRIDE = 67;

  private static final int FLOATS_PER_CACHE_LINE = 16;
  private static final int VALUE_MASK = 1023;

  private final int rank;
  private final int rankCount;
  private final float[][] tensors = new float[TENSOR_COUNT][];

  TensorCalls(int rank, int rankCount) {
    this.rank = rank;
    this.rankCount = rankCount;
    for (int index = 0; index < TENSOR_COUNT; index++) {
      double exponent = index * SHUFFLE_STRIDE % TENSOR_COUNT / (TENSOR_COUNT - 1.0);
      double count = MIN_COUNT * Math.pow((double) MAX_COUNT / MIN_COUNT, exponent);
      tensors[index] = new float[(int) Math.round(count)];
    }
  }

  @Override
  public void writeInputs(long iteration) {
    float value = (int) (iteration & VALUE_MASK) + rank;
    for (float[] tensor : tensors) {
      for (int i = 0; i < tensor.length; i += FLOATS_PER_CACHE_LINE) {
        tensor[i] = value;
      }
    }
  }

  @Override
  public <R> void makeCalls(Collectives<R> collectives, Consumer<R> results) {
    for (float[] tensor : tensors) {
      results.accept(collectives.allReduce(Span.of(tensor), Op.SUM));
    }
  }

  @Override
  public boolean hasCorrectOutputs(long iteration) {
    int sum = (int) (iteration & VALUE_MASK) * rankCount + rankCount * (rankCount - 1) / 2;
    boolean correct = true;
    for (float[] tensor : tensors) {
      for (int i = 0; i < tensor.length; i += FLOATS_PER_CACHE_LINE) {
        correct &= tensor[i] == sum;
      }
    }
    return correct;
  }
}
