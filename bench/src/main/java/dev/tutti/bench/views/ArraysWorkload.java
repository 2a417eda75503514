package dev.tutti.bench.views;

import dev.tutti.Communicator;
import dev.tutti.cli.measure.workload.Workload;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.util.Arrays;

/** Sums many separate arrays of floats over the ranks, in place. */
final class ArraysWorkload implements Workload {
  private static final int FLOATS_PER_CACHE_LINE = 16;
  private static final int ROW_LENGTH = 32;
  private static final int MIN_TENSOR_LENGTH = 16;
  private static final int MAX_TENSOR_LENGTH = 2_250_000;

  /** Keeps the values small enough for their sums to be exact. */
  private static final int VALUE_PERIOD = 1024;

  private final Communicator world;
  private final boolean usesViews;
  private final float[][] arrays;
  private final Span view;
  private final float[] buffer;

  private ArraysWorkload(Communicator world, boolean usesViews, float[][] arrays, Span view) {
    this.world = world;
    this.usesViews = usesViews;
    this.arrays = arrays;
    this.view = view;
    buffer = new float[usesViews ? 0 : Math.toIntExact(view.count())];
  }

  static ArraysWorkload ofRows(Communicator world, boolean usesViews, int rowCount) {
    float[][] rows = new float[rowCount][ROW_LENGTH];
    return new ArraysWorkload(world, usesViews, rows, Span.of(rows));
  }

  /** Their sizes grow geometrically from 64 B to 9 MB. */
  static ArraysWorkload ofTensors(Communicator world, boolean usesViews, int tensorCount) {
    float[][] tensors = new float[tensorCount][];
    double ratio = (double) MAX_TENSOR_LENGTH / MIN_TENSOR_LENGTH;
    Arrays.setAll(
        tensors,
        n ->
            new float
                [(int) Math.round(MIN_TENSOR_LENGTH * Math.pow(ratio, n / (tensorCount - 1.0)))]);
    Span view = Span.concat(Arrays.stream(tensors).map(Span::of).toList());
    return new ArraysWorkload(world, usesViews, tensors, view);
  }

  @Override
  public void runIteration(long iteration) {
    int value = (int) (iteration % VALUE_PERIOD);
    writeSamples((float) (value + world.rank()));
    if (usesViews) {
      world.allReduce(view, Op.SUM).join();
    } else {
      reducePacked();
    }
    checkSamples((float) (world.size() * value + world.size() * (world.size() - 1) / 2));
  }

  private void reducePacked() {
    int offset = 0;
    for (float[] array : arrays) {
      System.arraycopy(array, 0, buffer, offset, array.length);
      offset += array.length;
    }
    world.allReduce(Span.of(buffer), Op.SUM).join();
    offset = 0;
    for (float[] array : arrays) {
      System.arraycopy(buffer, offset, array, 0, array.length);
      offset += array.length;
    }
  }

  private void writeSamples(float value) {
    for (float[] array : arrays) {
      for (int index = 0; index < array.length; index += FLOATS_PER_CACHE_LINE) {
        array[index] = value;
      }
    }
  }

  private void checkSamples(float expected) {
    for (float[] array : arrays) {
      for (int index = 0; index < array.length; index += FLOATS_PER_CACHE_LINE) {
        if (array[index] != expected) {
          throw new AssertionError("element " + index + " is not " + expected);
        }
      }
    }
  }
}
