package dev.tutti.cli.measure.workload;

import dev.tutti.Communicator;
import dev.tutti.cli.measure.workload.BenchmarkCase.BufferKind;
import dev.tutti.data.Datatype;
import dev.tutti.data.Span;
import dev.tutti.shaded.agrona.UnsafeApi;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A buffer of doubles in which a benchmark writes or checks one value in each cache line. To be as
 * cheap as C, it has no bounds checks, and its loops end on equality so that the JIT compiler does
 * not unroll them: the set-up of unrolled loops would cost a tenth of a small call.
 */
public final class BenchmarkBuffer {
  private static final int CACHE_LINE_BYTES = 64;

  /** Allocates buffers of one {@link BufferKind}. */
  public interface BenchmarkBufferFactory {
    BenchmarkBuffer allocate(int elementCount);
  }

  private final Span span;
  private final @Nullable Object base;
  private final long address;

  /** The caller must keep {@code span}'s memory alive while this buffer is in use. */
  public BenchmarkBuffer(Span span) {
    this.span = span;
    MemorySegment segment = span.segment();
    base = segment.heapBase().orElse(null);
    address = segment.address() + (base == null ? 0 : UnsafeApi.arrayBaseOffset(base.getClass()));
  }

  public static BenchmarkBufferFactory createFactory(
      BufferKind memory, Communicator world, Arena arena) {
    return switch (memory) {
      case ARRAYS -> elementCount -> new BenchmarkBuffer(Span.of(new double[elementCount]));
      case ALLOCATED ->
          elementCount ->
              new BenchmarkBuffer(world.allocate(Datatype.FLOAT64, elementCount, arena));
    };
  }

  public Span getSpan() {
    return span;
  }

  public void writeSamples(int firstIndex, int elementCount, double value) {
    long position = getAddress(firstIndex);
    for (long end = position + getAlignedByteCount(elementCount);
        position != end;
        position += CACHE_LINE_BYTES) {
      UnsafeApi.putDouble(base, position, value);
    }
  }

  public boolean hasSamples(int firstIndex, int elementCount, double value) {
    long position = getAddress(firstIndex);
    for (long end = position + getAlignedByteCount(elementCount);
        position != end;
        position += CACHE_LINE_BYTES) {
      if (UnsafeApi.getDouble(base, position) != value) {
        return false;
      }
    }
    return true;
  }

  private long getAddress(int index) {
    return address + (long) index * Double.BYTES;
  }

  private static long getAlignedByteCount(int elementCount) {
    return ((long) elementCount * Double.BYTES + CACHE_LINE_BYTES - 1) & -CACHE_LINE_BYTES;
  }
}
