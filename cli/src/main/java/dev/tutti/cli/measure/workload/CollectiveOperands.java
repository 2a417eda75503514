package dev.tutti.cli.measure.workload;

import dev.tutti.Collectives;
import dev.tutti.cli.measure.workload.BenchmarkBuffer.BenchmarkBufferFactory;
import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.dsl.Collective;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * One rank's arguments to a collective with one root. As in a real program, the input is written
 * before each call and the output read after it: rank r contributes {@code iteration + r}.
 */
public final class CollectiveOperands {
  private final Collective collective;
  private final int rank;
  private final int root;
  private final int elementCount;
  private final int inputBlockCount;
  private final int outputBlockCount;
  private final int termCount;
  private final int sourceRankSum;
  private final BenchmarkBuffer input;
  private final BenchmarkBuffer output;
  private final Span in;
  private final Span out;
  private final Layout blockLayout;
  private final Span[] inputBlocks;
  private final Span[] outputBlocks;

  /** Returns the operands for each root that the collective can have. They share two buffers. */
  public static CollectiveOperands[] createForEachRoot(
      BenchmarkCase benchmarkCase, int rank, int rankCount, BenchmarkBufferFactory bufferFactory) {
    int capacity = Math.multiplyExact(benchmarkCase.getElementCount(), rankCount);
    BenchmarkBuffer input = bufferFactory.allocate(capacity);
    BenchmarkBuffer output = bufferFactory.allocate(capacity);
    return IntStream.range(0, benchmarkCase.collective().rooted() ? rankCount : 1)
        .mapToObj(
            root -> new CollectiveOperands(benchmarkCase, rank, rankCount, root, input, output))
        .toArray(CollectiveOperands[]::new);
  }

  private CollectiveOperands(
      BenchmarkCase benchmarkCase,
      int rank,
      int rankCount,
      int root,
      BenchmarkBuffer input,
      BenchmarkBuffer output) {
    this.rank = rank;
    this.root = root;
    this.input = input;
    this.output = output;
    collective = benchmarkCase.collective();
    elementCount = benchmarkCase.getElementCount();
    var shape = OperandShape.of(collective, rank, rankCount, root);
    inputBlockCount = shape.inputBlockCount();
    outputBlockCount = shape.outputBlockCount();
    termCount = shape.termCount();
    sourceRankSum = shape.firstSource() + termCount * (termCount - 1) / 2;
    var rootShape = OperandShape.of(collective, root, rankCount, root);
    in = input.getSpan().slice(0, (long) elementCount * rootShape.inputBlockCount());
    out =
        output.getSpan().slice(0, (long) elementCount * Math.max(1, rootShape.outputBlockCount()));
    var counts = new int[rankCount];
    Arrays.fill(counts, elementCount);
    blockLayout = Layout.of(counts);
    inputBlocks = splitIntoBlocks(input.getSpan(), rankCount, elementCount);
    outputBlocks = splitIntoBlocks(output.getSpan(), rankCount, elementCount);
  }

  public Span getInputSpan() {
    return in;
  }

  public Span getOutputSpan() {
    return out;
  }

  public void writeInput(long iteration) {
    for (int block = 0; block < inputBlockCount; block++) {
      input.writeSamples(block * elementCount, elementCount, (double) (iteration + rank));
    }
  }

  public <R> R issueCall(Collectives<R> collectives) {
    return switch (collective) {
      case BARRIER -> collectives.barrier();
      case BCAST -> collectives.broadcast(rank == root ? in : out, root);
      case REDUCE -> collectives.reduce(in, out, Op.SUM, root);
      case ALLREDUCE -> collectives.allReduce(in, out, Op.SUM);
      case SCAN -> collectives.scan(in, out, Op.SUM);
      case EXSCAN -> collectives.exclusiveScan(in, out, Op.SUM);
      case GATHER -> collectives.gather(in, out, root);
      case GATHERV -> collectives.gather(in, out, blockLayout, root);
      case SCATTER -> collectives.scatter(in, out, root);
      case SCATTERV -> collectives.scatter(in, blockLayout, out, root);
      case ALLGATHER -> collectives.allGather(in, out);
      case ALLGATHERV -> collectives.allGather(in, out, blockLayout);
      case ALLTOALL -> collectives.allToAll(in, out);
      case ALLTOALLV -> collectives.allToAll(in, blockLayout, out, blockLayout);
      case ALLTOALLW -> collectives.allToAll(inputBlocks, outputBlocks);
      case REDUCE_SCATTER -> collectives.reduceScatter(in, out, Op.SUM);
      case HALO, ROUTE -> throw new AssertionError(collective + " is not dense");
    };
  }

  public void checkOutput(long iteration) {
    for (int block = 0; block < outputBlockCount; block++) {
      if (!output.hasSamples(
          block * elementCount,
          elementCount,
          (double) (termCount * iteration + sourceRankSum + block))) {
        throw new IllegalStateException(
            "Incorrect %s result: rank=%d, block=%d, iteration=%d"
                .formatted(collective, rank, block, iteration));
      }
    }
  }

  private static Span[] splitIntoBlocks(Span span, int rankCount, int elementCount) {
    var spans = new Span[rankCount];
    Arrays.setAll(spans, peer -> span.slice((long) peer * elementCount, elementCount));
    return spans;
  }
}
