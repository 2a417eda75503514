package dev.tutti.tests.reference;

import dev.tutti.data.Datatype;
import dev.tutti.data.Span;
import java.lang.foreign.Arena;

/** Allocates spans in one kind of memory. */
public interface SpanFactory {
  /** Java arrays, with the matching element type if there is one. */
  SpanFactory ARRAYS =
      (type, count) -> {
        int length = Math.toIntExact(count);
        Span array;
        if (type.equals(Datatype.FLOAT64)) {
          array = Span.of(new double[length]);
        } else if (type.equals(Datatype.FLOAT32)) {
          array = Span.of(new float[length]);
        } else {
          int total = Math.toIntExact(count * type.byteSize());
          array =
              switch (Integer.lowestOneBit(total / length)) {
                case 1 -> Span.of(new byte[total]);
                case 2 -> Span.of(new short[total / 2], Datatype.INT16);
                case 4 -> Span.of(new int[total / 4]);
                default -> Span.of(new long[total / 8]);
              };
        }
        return array.as(type);
      };

  /** User-allocated native memory, which peers cannot read directly. */
  SpanFactory SEGMENTS =
      (type, count) -> Span.of(Arena.ofAuto().allocate(count * type.byteSize(), 16), type);

  /** {@code count} must be at least 1. */
  Span allocate(Datatype type, long count);

  default TestMemory allocateTestMemory(Datatype type, long count) {
    return new TestMemory.Contiguous(allocate(type, count));
  }
}
