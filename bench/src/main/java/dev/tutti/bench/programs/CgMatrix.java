package dev.tutti.bench.programs;

import java.util.Arrays;

/**
 * Consecutive rows of NAS CG's matrix, in compressed sparse row form. The matrix is a weighted sum
 * of the outer products of random sparse vectors, one for each row, with a shifted diagonal.
 */
final class CgMatrix {
  private static final double RECIPROCAL_CONDITION = 0.1;

  private final int[] rowStarts;
  private final int[] columns;
  private final double[] values;

  CgMatrix(int order, int nonzeroCount, double shift, int firstRow, int rowCount) {
    // Vector v has the entries from v * width. An unused entry has the index -1.
    int width = nonzeroCount + 1;
    int[] indices = new int[order * width];
    double[] elements = new double[order * width];
    generateVectors(order, width, indices, elements);

    // Links the entries that have the same index.
    int[] firstEntries = new int[rowCount];
    int[] nextEntries = new int[indices.length];
    Arrays.fill(firstEntries, -1);
    int capacity = 0;
    for (int entry = indices.length - 1; entry >= 0; entry--) {
      int row = indices[entry] - firstRow;
      if (row >= 0 && row < rowCount) {
        nextEntries[entry] = firstEntries[row];
        firstEntries[row] = entry;
        capacity += width;
      }
    }

    rowStarts = new int[rowCount + 1];
    columns = new int[capacity];
    values = new double[capacity];
    double[] denseRow = new double[order];
    boolean[] present = new boolean[order];
    for (int row = 0; row < rowCount; row++) {
      int end = rowStarts[row];
      for (int entry = firstEntries[row]; entry >= 0; entry = nextEntries[entry]) {
        int vector = entry / width;
        double scale = Math.pow(RECIPROCAL_CONDITION, (double) vector / order) * elements[entry];
        for (int i = vector * width; i < (vector + 1) * width && indices[i] >= 0; i++) {
          if (!present[indices[i]]) {
            present[indices[i]] = true;
            columns[end++] = indices[i];
          }
          denseRow[indices[i]] += scale * elements[i];
        }
      }
      denseRow[firstRow + row] += RECIPROCAL_CONDITION - shift;
      Arrays.sort(columns, rowStarts[row], end);
      for (int i = rowStarts[row]; i < end; i++) {
        values[i] = denseRow[columns[i]];
        denseRow[columns[i]] = 0;
        present[columns[i]] = false;
      }
      rowStarts[row + 1] = end;
    }
  }

  /** Each vector has width - 1 random elements, after which its own index is set to 0.5. */
  private static void generateVectors(int order, int width, int[] indices, double[] elements) {
    var random = new NasRandom(1);
    int indexRange = Integer.highestOneBit(2 * order - 1);
    Arrays.fill(indices, -1);
    for (int vector = 0; vector < order; vector++) {
      int start = vector * width;
      int end = start;
      while (end < start + width - 1) {
        double element = random.nextDouble();
        int index = (int) (random.nextDouble() * indexRange);
        if (index < order && findEntry(indices, start, end, index) == end) {
          indices[end] = index;
          elements[end++] = element;
        }
      }
      int diagonal = findEntry(indices, start, end, vector);
      indices[diagonal] = vector;
      elements[diagonal] = 0.5;
    }
  }

  /** Returns {@code end} if no entry has {@code index}. */
  private static int findEntry(int[] indices, int start, int end, int index) {
    int entry = start;
    while (entry < end && indices[entry] != index) {
      entry++;
    }
    return entry;
  }

  void multiply(double[] vector, double[] product) {
    for (int row = 0; row < product.length; row++) {
      double sum = 0;
      for (int i = rowStarts[row]; i < rowStarts[row + 1]; i++) {
        sum += values[i] * vector[columns[i]];
      }
      product[row] = sum;
    }
  }
}
