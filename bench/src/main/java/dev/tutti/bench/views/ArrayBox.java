package dev.tutti.bench.views;

import dev.tutti.data.Span;
import java.util.Arrays;

/** A box of a three-dimensional array, and the loops with which a program would pack it. */
final class ArrayBox {
  /** One element in this many is written and checked, as in viewbench.c. */
  private static final int SAMPLE_INTERVAL = 8;

  private final double[] array;
  private final Span view;
  private final int origin;
  private final int planeStride;
  private final int rowStride;
  private final int planeCount;
  private final int rowCount;
  private final int rowLength;

  ArrayBox(double[] array, int[] shape, int[] first, int[] count) {
    this.array = array;
    view = Span.of(array).selectBox(toLongs(shape), toLongs(first), toLongs(count));
    rowStride = shape[2];
    planeStride = shape[1] * rowStride;
    origin = first[0] * planeStride + first[1] * rowStride + first[2];
    planeCount = count[0];
    // Whole rows are adjacent, and are copied as one.
    rowCount = count[2] == rowStride ? 1 : count[1];
    rowLength = count[1] * count[2] / rowCount;
  }

  Span getView() {
    return view;
  }

  int getElementCount() {
    return planeCount * rowCount * rowLength;
  }

  void pack(double[] buffer, int offset) {
    for (int plane = 0; plane < planeCount; plane++) {
      int start = origin + plane * planeStride;
      for (int row = 0; rowLength == 1 && row < rowCount; row++) {
        buffer[offset + row] = array[start + row * rowStride];
      }
      for (int row = 0; rowLength > 1 && row < rowCount; row++) {
        System.arraycopy(
            array, start + row * rowStride, buffer, offset + row * rowLength, rowLength);
      }
      offset += rowCount * rowLength;
    }
  }

  void unpack(double[] buffer, int offset) {
    for (int plane = 0; plane < planeCount; plane++) {
      int start = origin + plane * planeStride;
      for (int row = 0; rowLength == 1 && row < rowCount; row++) {
        array[start + row * rowStride] = buffer[offset + row];
      }
      for (int row = 0; rowLength > 1 && row < rowCount; row++) {
        System.arraycopy(
            buffer, offset + row * rowLength, array, start + row * rowStride, rowLength);
      }
      offset += rowCount * rowLength;
    }
  }

  void writeSamples(double value) {
    int rowStep = rowLength == 1 ? SAMPLE_INTERVAL : 1;
    for (int plane = 0; plane < planeCount; plane++) {
      for (int row = 0; row < rowCount; row += rowStep) {
        int start = origin + plane * planeStride + row * rowStride;
        for (int index = start; index < start + rowLength; index += SAMPLE_INTERVAL) {
          array[index] = value;
        }
      }
    }
  }

  void checkSamples(double expected) {
    int rowStep = rowLength == 1 ? SAMPLE_INTERVAL : 1;
    for (int plane = 0; plane < planeCount; plane++) {
      for (int row = 0; row < rowCount; row += rowStep) {
        int start = origin + plane * planeStride + row * rowStride;
        for (int index = start; index < start + rowLength; index += SAMPLE_INTERVAL) {
          if (array[index] != expected) {
            throw new AssertionError("element " + index + " is not " + expected);
          }
        }
      }
    }
  }

  private static long[] toLongs(int[] values) {
    return Arrays.stream(values).asLongStream().toArray();
  }
}
