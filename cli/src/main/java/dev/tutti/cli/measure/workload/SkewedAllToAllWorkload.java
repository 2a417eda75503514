package dev.tutti.cli.measure.workload;

import dev.tutti.Communicator;
import dev.tutti.cli.measure.workload.BenchmarkBuffer.BenchmarkBufferFactory;
import dev.tutti.data.Layout;
import dev.tutti.data.Span;

/** An alltoallv whose counts change in every call, which defeats a cache keyed by the counts. */
public final class SkewedAllToAllWorkload implements Workload {
  private static final int MAX_TO_MEAN_RATIO = 3;

  private final Communicator communicator;
  private final int meanCount;
  private final BenchmarkBuffer input;
  private final BenchmarkBuffer output;
  private final Span inputSpan;
  private final Span outputSpan;
  private final int[] sendCounts;
  private final int[] receiveCounts;
  private long callCount;

  public SkewedAllToAllWorkload(
      BenchmarkCase benchmarkCase,
      Communicator communicator,
      BenchmarkBufferFactory bufferFactory) {
    this.communicator = communicator;
    meanCount = benchmarkCase.getElementCount();
    sendCounts = new int[communicator.size()];
    receiveCounts = new int[communicator.size()];
    input = bufferFactory.allocate(MAX_TO_MEAN_RATIO * meanCount * sendCounts.length);
    output = bufferFactory.allocate(MAX_TO_MEAN_RATIO * meanCount * sendCounts.length);
    inputSpan = input.getSpan();
    outputSpan = output.getSpan();
  }

  @Override
  public void runIteration(long iteration) {
    int rank = communicator.rank();
    callCount++;
    for (int peer = 0, offset = 0; peer < sendCounts.length; offset += sendCounts[peer++]) {
      sendCounts[peer] = computeElementCount(rank, peer);
      receiveCounts[peer] = computeElementCount(peer, rank);
      input.writeSamples(offset, sendCounts[peer], (double) (iteration + rank));
    }
    communicator
        .allToAll(inputSpan, Layout.of(sendCounts), outputSpan, Layout.of(receiveCounts))
        .join();
    for (int peer = 0, offset = 0; peer < sendCounts.length; offset += receiveCounts[peer++]) {
      if (!output.hasSamples(offset, receiveCounts[peer], (double) (iteration + peer))) {
        throw new IllegalStateException(
            "Incorrect alltoallv result: sourceRank=" + peer + ", iteration=" + iteration);
      }
    }
  }

  /** Returns the scaled square of a uniform variate, as compute_skewed_count in mpibench.c does. */
  private int computeElementCount(int source, int destination) {
    long hash =
        ((callCount * sendCounts.length + source) * sendCounts.length + destination)
            * 0x9E3779B97F4A7C15L;
    long uniform = ((hash ^ (hash >>> 32)) * 0xD6E8FEB86659FD93L) >>> 48;
    return (int) ((uniform * uniform * MAX_TO_MEAN_RATIO * meanCount) >>> 32);
  }
}
