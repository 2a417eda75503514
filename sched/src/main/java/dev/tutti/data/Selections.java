package dev.tutti.data;

import dev.tutti.memory.IndexedItems;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.memory.StridedShape;
import dev.tutti.memory.Views;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks the arguments of {@link Span}'s non-contiguous views, and converts them to bytes. */
final class Selections {
  /** Leaves room to add two offsets. Only a view that repeats elements can be larger. */
  private static final long MAX_BYTES = Long.MAX_VALUE / 2;

  private Selections() {}

  static MemoryRegion selectStrided(Span span, long blockCount, long blockLength, long stride) {
    requireNonNegative(blockCount, "blockCount");
    requireNonNegative(blockLength, "blockLength");
    requireNonNegative(stride, "stride");
    if (blockCount == 0 || blockLength == 0) {
      return span.memory().slice(0, 0);
    }
    long elementBytes = span.type().byteSize();
    String problem = null;
    if (blockLength > span.count()
        || (stride > 0 && blockCount - 1 > (span.count() - blockLength) / stride)) {
      problem = "are out of bounds";
    } else if (blockCount > MAX_BYTES / (blockLength * elementBytes)) {
      problem = "overflow the size of a span";
    }
    if (problem != null) {
      throw new IllegalArgumentException(
          "blockCount %d, blockLength %d and stride %d %s for %s"
              .formatted(blockCount, blockLength, stride, problem, span));
    }
    StridedShape block = StridedShape.ofRun(blockLength * elementBytes);
    return Views.selectShape(span.memory(), 0, block.repeat(blockCount, stride * elementBytes));
  }

  static MemoryRegion selectBox(Span span, long[] shape, long[] first, long[] count) {
    // The copies cannot change between the checks and their use.
    return selectCheckedBox(
        span,
        requireNonNull(shape, "shape").clone(),
        requireNonNull(first, "first").clone(),
        requireNonNull(count, "count").clone());
  }

  private static MemoryRegion selectCheckedBox(
      Span span, long[] shape, long[] first, long[] count) {
    requireBoxInShape(shape, first, count);
    requireShapeInSpan(shape, span);
    long stride = span.type().byteSize();
    long origin = 0;
    StridedShape box = StridedShape.ofRun(stride);
    for (int axis = shape.length - 1; axis >= 0; axis--) {
      if (count[axis] == 0) {
        return span.memory().slice(0, 0);
      }
      box = box.repeat(count[axis], stride);
      origin += first[axis] * stride;
      stride *= shape[axis];
    }
    return Views.selectShape(span.memory(), origin, box);
  }

  private static void requireBoxInShape(long[] shape, long[] first, long[] count) {
    if (first.length != shape.length || count.length != shape.length) {
      throw new IllegalArgumentException(
          "shape %s, first %s and count %s must each have one entry per axis"
              .formatted(Arrays.toString(shape), Arrays.toString(first), Arrays.toString(count)));
    }
    for (int axis = 0; axis < shape.length; axis++) {
      if ((shape[axis] | first[axis] | count[axis]) < 0
          || count[axis] > shape[axis] - first[axis]) {
        throw new IllegalArgumentException(
            "a box with first %s and count %s is out of bounds for shape %s on axis %d"
                .formatted(
                    Arrays.toString(first), Arrays.toString(count), Arrays.toString(shape), axis));
      }
    }
  }

  private static void requireShapeInSpan(long[] shape, Span span) {
    // Dividing cannot overflow, as multiplying the sizes could.
    long remainingCount = span.count();
    for (long size : shape) {
      if (size == 0) {
        return;
      }
      remainingCount /= size;
    }
    if (remainingCount == 0) {
      throw new IllegalArgumentException(
          "shape %s has more elements than %s".formatted(Arrays.toString(shape), span));
    }
  }

  static MemoryRegion selectIndices(Span span, int[] indices) {
    int[] copy = requireNonNull(indices, "indices").clone();
    for (int n = 0; n < copy.length; n++) {
      if (copy[n] < 0 || copy[n] >= span.count()) {
        throw new IllegalArgumentException(
            "indices[%d] is %d, which is out of bounds for %s".formatted(n, copy[n], span));
      }
    }
    long elementBytes = span.type().byteSize();
    if (copy.length > MAX_BYTES / elementBytes) {
      throw new IllegalArgumentException(
          "%d indices overflow the size of a span for %s".formatted(copy.length, span));
    }
    return Views.selectItems(span.memory(), new IndexedItems(copy, elementBytes).coalesceRuns());
  }

  static MemoryRegion concatRows(Object[] rows, Datatype type) {
    for (int index = 0; index < requireNonNull(rows, "rows").length; index++) {
      if (rows[index] == null) {
        throw new IllegalArgumentException("rows[%d] is null".formatted(index));
      }
    }
    return Views.concatRows(rows, type.byteSize());
  }

  static MemoryRegion concat(List<Span> spans) {
    if (requireNonNull(spans, "spans").isEmpty()) {
      throw new IllegalArgumentException(
          "spans is empty, but a span needs a type: pass at least one");
    }
    List<MemoryRegion> parts = new ArrayList<>(spans.size());
    Span first = spans.getFirst();
    long bytes = 0;
    for (Span span : spans) {
      if (span == null) {
        throw new IllegalArgumentException("spans[%d] is null".formatted(parts.size()));
      }
      if (!span.type().equals(first.type())) {
        throw new IllegalArgumentException(
            "spans[%d] is %s and spans[0] is %s, but they must have the same type"
                .formatted(parts.size(), span, first));
      }
      if (span.memory().bytes() > MAX_BYTES - bytes) {
        throw new IllegalArgumentException(
            "spans[%d] is %s, which overflows the size of a span".formatted(parts.size(), span));
      }
      bytes += span.memory().bytes();
      parts.add(span.memory());
    }
    return Views.concat(parts);
  }

  static <T> T requireNonNull(@Nullable T argument, String name) {
    if (argument == null) {
      throw new IllegalArgumentException(name + " is null");
    }
    return argument;
  }

  private static void requireNonNegative(long value, String name) {
    if (value < 0) {
      throw new IllegalArgumentException("%s is %d, but must be 0 or more".formatted(name, value));
    }
  }
}
