package dev.tutti.cli.measure.workload;

import dev.tutti.Communicator;
import dev.tutti.cli.measure.workload.BenchmarkBuffer.BenchmarkBufferFactory;
import dev.tutti.cli.measure.workload.BenchmarkCase.BufferKind;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** An allreduce of ones, of any type. The whole input is written and the whole output compared. */
public final class TypedAllReduceWorkload implements Workload {
  private final Communicator communicator;
  private final Op op;
  private final Span input;
  private final Span output;
  private final MemorySegment ones;
  private final MemorySegment expected;

  public TypedAllReduceWorkload(
      BenchmarkCase benchmarkCase,
      Communicator communicator,
      BenchmarkBufferFactory bufferFactory) {
    this.communicator = communicator;
    ReductionCase reduction = ReductionCase.findByName(benchmarkCase.detail());
    Datatype type = reduction.type();
    op = reduction.op();
    int wordCount = Math.ceilDiv(benchmarkCase.getElementCount(), 2) * 2;
    input = allocateBuffer(benchmarkCase, type, wordCount, bufferFactory);
    output = allocateBuffer(benchmarkCase, type, wordCount, bufferFactory);
    int rankCount = communicator.size();
    int expectedValue =
        op == Op.SUM ? rankCount : op == Op.BIT_XOR || op == Op.LOGICAL_XOR ? rankCount % 2 : 1;
    ones = createFilledSegment(reduction, wordCount, 1);
    expected = createFilledSegment(reduction, wordCount, expectedValue);
  }

  @Override
  public void runIteration(long iteration) {
    input.segment().copyFrom(ones);
    communicator.allReduce(input, output, op).join();
    if (output.segment().mismatch(expected) >= 0) {
      throw new IllegalStateException(
          "Incorrect allreduce result: op=" + op + ", type=" + input.type());
    }
  }

  /** Uses the Java array type in which a program would store {@code type}. */
  private static Span allocateBuffer(
      BenchmarkCase benchmarkCase,
      Datatype type,
      int wordCount,
      BenchmarkBufferFactory bufferFactory) {
    if (benchmarkCase.memory() == BufferKind.ALLOCATED || type.equals(Datatype.FLOAT64)) {
      return bufferFactory.allocate(wordCount).getSpan().as(type);
    }
    Span array =
        switch ((int) type.byteSize()) {
          case 1 -> Span.of(new byte[wordCount * 8]);
          case 2 -> Span.of(new short[wordCount * 4], type);
          case 4 ->
              type.isFloatingPoint()
                  ? Span.of(new float[wordCount * 2])
                  : Span.of(new int[wordCount * 2]);
          default -> Span.of(new long[wordCount]);
        };
    return array.as(type);
  }

  /** Located values stay zero, as numbers do not convert to them. */
  private static MemorySegment createFilledSegment(
      ReductionCase reduction, int wordCount, int value) {
    Span span = Span.of(new long[wordCount]).as(reduction.type());
    if (reduction.op() != Op.MIN_LOC && reduction.op() != Op.MAX_LOC) {
      var values = new int[(int) span.count()];
      Arrays.fill(values, value);
      span.copyFrom(Span.of(values));
    }
    return span.segment();
  }
}
