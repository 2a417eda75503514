package dev.tutti.tests.reference;

import dev.tutti.data.Span;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * A span, and the sequential reference for its views: the location of each of its elements in a
 * {@link RandomViews}'s memory.
 */
@SuppressWarnings("ArrayRecordComponent")
public record ModelledSpan(Span span, int[] locations) {
  public static ModelledSpan concat(List<ModelledSpan> parts) {
    return new ModelledSpan(
        Span.concat(parts.stream().map(ModelledSpan::span).toList()),
        parts.stream().flatMapToInt(part -> Arrays.stream(part.locations)).toArray());
  }

  public int count() {
    return locations.length;
  }

  public boolean hasRepeats() {
    return Arrays.stream(locations).distinct().count() < count();
  }

  public ModelledSpan slice(int first, int count) {
    return select(span.slice(first, count), count, n -> first + n);
  }

  public ModelledSpan selectStrided(int blockCount, int blockLength, int stride) {
    return select(
        span.selectStrided(blockCount, blockLength, stride),
        blockCount * blockLength,
        n -> n / blockLength * stride + n % blockLength);
  }

  public ModelledSpan selectBox(long[] shape, long[] first, long[] count) {
    return select(
        span.selectBox(shape, first, count),
        (int) Arrays.stream(count).reduce(1, Math::multiplyExact),
        n -> {
          long index = 0;
          long remaining = n;
          long stride = 1;
          for (int axis = shape.length - 1; axis >= 0; axis--) {
            index += (first[axis] + remaining % count[axis]) * stride;
            remaining /= count[axis];
            stride *= shape[axis];
          }
          return (int) index;
        });
  }

  public ModelledSpan selectIndices(int[] indices) {
    return select(span.selectIndices(indices), indices.length, n -> indices[n]);
  }

  private ModelledSpan select(Span view, int count, IntUnaryOperator parentIndex) {
    return new ModelledSpan(
        view, IntStream.range(0, count).map(n -> locations[parentIndex.applyAsInt(n)]).toArray());
  }
}
