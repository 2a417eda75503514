package dev.tutti;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A Cartesian grid of one to three axes, of which each rank owns a {@link Block}. Immutable: the
 * configuration methods return a new grid.
 *
 * {@snippet :
 * Grid grid = Grid.of(rows, columns).ghostWidth(2).corners().periodic(false, true);
 * }
 */
public final class Grid {
  private static final int MAX_AXIS_COUNT = 3;

  private final int[] cells;
  private final int ghostWidth;
  private final boolean corners;
  private final boolean[] periodic;
  private final int @Nullable [] parts;

  private Grid(
      int[] cells, int ghostWidth, boolean corners, boolean[] periodic, int @Nullable [] parts) {
    this.cells = cells;
    this.ghostWidth = ghostWidth;
    this.corners = corners;
    this.periodic = periodic;
    this.parts = parts;
  }

  /**
   * Creates a grid with {@code cells[i]} cells on axis i, a ghost width of 1, no corners and no
   * periodic axis.
   */
  public static Grid of(int... cells) {
    if (cells.length < 1 || cells.length > MAX_AXIS_COUNT) {
      throw invalidArgument("a grid has 1 to %d axes, not %d", MAX_AXIS_COUNT, cells.length);
    }
    return new Grid(copyPositive(cells, "cells"), 1, false, new boolean[cells.length], null);
  }

  /** Sets the number of ghost layers on every side. They may extend beyond the adjacent block. */
  public Grid ghostWidth(int width) {
    if (width < 0) {
      throw invalidArgument("the ghost width is %d, but must not be negative", width);
    }
    return new Grid(cells, width, corners, periodic, parts);
  }

  /** Also exchanges the ghosts that lie outside the block on more than one axis. */
  public Grid corners() {
    return new Grid(cells, ghostWidth, true, periodic, parts);
  }

  /** Sets whether each axis wraps around. Ghosts beyond a non-periodic edge are never written. */
  public Grid periodic(boolean... wraps) {
    requireValuePerAxis(wraps.length, "periodic");
    return new Grid(cells, ghostWidth, corners, wraps.clone(), parts);
  }

  /** Sets the number of parts on each axis. The default minimizes the area between blocks. */
  public Grid cutInto(int... partsPerAxis) {
    requireValuePerAxis(partsPerAxis.length, "cutInto");
    return new Grid(cells, ghostWidth, corners, periodic, copyPositive(partsPerAxis, "parts"));
  }

  /** Returns the block of {@code rank}, which may be empty if there are more ranks than cells. */
  public Block block(int rank, int rankCount) {
    if (rank < 0 || rank >= rankCount) {
      throw invalidArgument("rank is %d, but the ranks are 0 to %d", rank, rankCount - 1);
    }
    return new Block(axes(rankCount), rank);
  }

  /** Whether ghosts that are outside the block on more than one axis are exchanged. */
  public boolean hasCorners() {
    return corners;
  }

  /** The axes as they are partitioned for {@code rankCount} ranks. */
  public List<Axis> axes(int rankCount) {
    if (rankCount < 1) {
      throw invalidArgument("rankCount is %d, but must be at least 1", rankCount);
    }
    int[] partCounts = parts == null ? GridPartitioner.choosePartCounts(cells, rankCount) : parts;
    if (Arrays.stream(partCounts).asDoubleStream().reduce(1, (a, b) -> a * b) != rankCount) {
      throw invalidArgument(
          "the grid is cut into %s parts, but there are %d ranks",
          Arrays.toString(partCounts), rankCount);
    }
    return IntStream.range(0, cells.length)
        .mapToObj(axis -> new Axis(cells[axis], partCounts[axis], ghostWidth, periodic[axis]))
        .toList();
  }

  private void requireValuePerAxis(int valueCount, String method) {
    if (valueCount != cells.length) {
      throw invalidArgument(
          "%s needs a value for each of the %d axes, but has %d", method, cells.length, valueCount);
    }
  }

  private static int[] copyPositive(int[] values, String name) {
    if (Arrays.stream(values).anyMatch(value -> value < 1)) {
      throw invalidArgument(
          "%s are %s, but each must be at least 1", name, Arrays.toString(values));
    }
    return values.clone();
  }

  @SuppressWarnings("AnnotateFormatMethod") // That annotation would add a dependency.
  private static IllegalArgumentException invalidArgument(String template, Object... values) {
    return new IllegalArgumentException(template.formatted(values));
  }

  @Override
  public String toString() {
    return "grid "
        + Arrays.toString(cells)
        + ", ghost width "
        + ghostWidth
        + (corners ? ", corners" : "")
        + ", periodic "
        + Arrays.toString(periodic)
        + (parts == null ? "" : ", cut into " + Arrays.toString(parts));
  }

  /**
   * One axis, divided into {@code partCount} parts whose lengths differ by at most one. Ranks are
   * numbered in row-major order of their parts.
   */
  public record Axis(int cellCount, int partCount, int ghostWidth, boolean periodic) {
    /** The global coordinate of the first cell of {@code part}. */
    public int first(int part) {
      return (int) ((long) part * cellCount / partCount);
    }

    /** The number of cells in {@code part}, without ghosts. */
    public int count(int part) {
      return first(part + 1) - first(part);
    }

    /** The part that contains the global coordinate {@code cell}. */
    public int findPart(int cell) {
      return (int) (((cell + 1L) * partCount - 1) / cellCount);
    }
  }

  /**
   * One rank's cells, and their layout in its fields: row-major, so the last axis is contiguous,
   * with ghosts on every side. Local coordinate 0 is the first owned cell, so a ghost has a
   * coordinate that is negative, or at least {@link #count}.
   */
  public static final class Block {
    private final List<Axis> axes;
    private final int[] parts;
    private final int[] strides;
    private final int size;
    private final int origin;

    private Block(List<Axis> axes, int rank) {
      this.axes = axes;
      parts = new int[axes.size()];
      double cellCount = 1;
      for (int axis = parts.length - 1, quotient = rank; axis >= 0; axis--) {
        parts[axis] = quotient % axes.get(axis).partCount();
        quotient /= axes.get(axis).partCount();
        cellCount *= count(axis) + 2.0 * axes.get(axis).ghostWidth();
      }
      if (cellCount > Integer.MAX_VALUE) {
        throw invalidArgument(
            "a block would have %.0f cells with its ghosts, but a halo supports at most %d",
            cellCount, Integer.MAX_VALUE);
      }
      size = (int) cellCount;
      strides = new int[parts.length];
      for (int axis = parts.length - 1, stride = 1; axis >= 0; axis--) {
        strides[axis] = stride;
        stride *= count(axis) + 2 * axes.get(axis).ghostWidth();
      }
      origin = axes.getFirst().ghostWidth() * Arrays.stream(strides).sum();
    }

    /** The global coordinate of the first owned cell. */
    public int first(int axis) {
      return axes.get(axis).first(parts[axis]);
    }

    /** The number of owned cells on {@code axis}. */
    public int count(int axis) {
      return axes.get(axis).count(parts[axis]);
    }

    /** The difference between the field indices of two cells that are adjacent on {@code axis}. */
    public int stride(int axis) {
      return strides[axis];
    }

    /** The number of elements in a field, including ghosts. */
    public int size() {
      return size;
    }

    /** The index in a field of the cell at these local coordinates, one for each axis. */
    public int index(int... coordinates) {
      if (coordinates.length != strides.length) {
        throw invalidArgument(
            "the grid has %d axes, but the cell has %d coordinates",
            strides.length, coordinates.length);
      }
      int index = origin;
      for (int axis = 0; axis < strides.length; axis++) {
        index += coordinates[axis] * strides[axis];
      }
      return index;
    }
  }

  /** Chooses the number of parts on each axis. */
  private static final class GridPartitioner {

    /**
     * Returns the part counts, with product {@code rankCount}, that minimize first the number of
     * empty blocks and then the cut area. Ties favor the earlier axes, whose faces are contiguous.
     */
    static int[] choosePartCounts(int[] cells, int rankCount) {
      if (cells.length == 1) {
        return new int[] {rankCount};
      }
      int[] best = {};
      for (int first = rankCount; first >= 1; first--) {
        if (rankCount % first == 0) {
          int[] rest =
              choosePartCounts(Arrays.copyOfRange(cells, 1, cells.length), rankCount / first);
          int[] parts = new int[cells.length];
          parts[0] = first;
          System.arraycopy(rest, 0, parts, 1, rest.length);
          best = best.length == 0 || isBetter(parts, best, cells) ? parts : best;
        }
      }
      return best;
    }

    private static boolean isBetter(int[] parts, int[] other, int[] cells) {
      int comparison =
          Long.compare(countNonEmptyBlocks(parts, cells), countNonEmptyBlocks(other, cells));
      return comparison > 0
          || (comparison == 0 && computeCutArea(parts, cells) < computeCutArea(other, cells));
    }

    private static long countNonEmptyBlocks(int[] parts, int[] cells) {
      long rankCount = 1;
      for (int axis = 0; axis < cells.length; axis++) {
        rankCount *= Math.min(parts[axis], cells[axis]);
      }
      return rankCount;
    }

    private static double computeCutArea(int[] parts, int[] cells) {
      double area = 0;
      for (int axis = 0; axis < cells.length; axis++) {
        double face = 1;
        for (int other = 0; other < cells.length; other++) {
          face *= other == axis ? 1 : cells[other];
        }
        area += (parts[axis] - 1) * face;
      }
      return area;
    }
  }
}
