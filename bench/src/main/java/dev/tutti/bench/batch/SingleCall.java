package dev.tutti.bench.batch;

import dev.tutti.Collectives;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.util.function.Consumer;

/** The first of the {@link MixedCalls}, alone. */
final class SingleCall implements CallSet {
  private final int rank;
  private final int rankCount;
  private final double[] data = new double[1];

  SingleCall(int rank, int rankCount) {
    this.rank = rank;
    this.rankCount = rankCount;
  }

  @Override
  public void writeInputs(long iteration) {
    data[0] = (double) (iteration + rank);
  }

  <R> R makeCall(Collectives<R> collectives) {
    return collectives.allReduce(Span.of(data), Op.SUM);
  }

  @Override
  public <R> void makeCalls(Collectives<R> collectives, Consumer<R> results) {
    results.accept(makeCall(collectives));
  }

  @Override
  public boolean hasCorrectOutputs(long iteration) {
    return data[0] == (double) (iteration * rankCount + rankCount * (rankCount - 1L) / 2);
  }
}
