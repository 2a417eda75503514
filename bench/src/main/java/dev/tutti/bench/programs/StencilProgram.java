package dev.tutti.bench.programs;

import dev.tutti.Communicator;
import dev.tutti.Grid;
import dev.tutti.Halo;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.util.stream.IntStream;

/**
 * The heat equation on a cube with zero boundaries, by a 7-point stencil. Each rank has a slab. The
 * results are the field's squared norm after each step.
 */
final class StencilProgram implements Program {
  private static final double DIFFUSION_NUMBER = 0.125;

  /** The half waves of the initial field on each axis. */
  private static final int[] MODES = {2, 3, 1};

  private final Communicator world;
  private final CommunicationTimer timer;
  private final int side;
  private final Grid.Block block;
  private final Halo halo;
  private final double[][] fields;

  StencilProgram(Communicator world, CommunicationTimer timer, int side) {
    this.world = world;
    this.timer = timer;
    this.side = side;
    Grid grid = Grid.of(side, side, side).cutInto(world.size(), 1, 1);
    block = grid.block(world.rank(), world.size());
    halo = world.halo(grid).join();
    fields = new double[2][block.size()];
  }

  /** The initial field is an eigenvector of the stencil, so each step only scales it. */
  static double[] computeExactResults(int side, int iterationCount) {
    double eigenvalue =
        1
            + IntStream.of(MODES)
                .mapToDouble(m -> 2 * DIFFUSION_NUMBER * (Math.cos(m * Math.PI / (side + 1)) - 1))
                .sum();
    return IntStream.rangeClosed(1, iterationCount)
        .mapToDouble(step -> Math.pow((side + 1) / 2.0, 3) * Math.pow(eigenvalue, 2 * step))
        .toArray();
  }

  @Override
  public double[] run(int iterationCount) {
    initializeField(fields[0]);
    double[] norms = new double[iterationCount];
    for (int step = 0; step < iterationCount; step++) {
      double[] current = fields[step % 2];
      timer.awaitCall(() -> halo.synchronize(Span.of(current)));
      double localNorm = updateField(current, fields[1 - step % 2]);
      double norm = timer.awaitCall(() -> world.allReduce(localNorm, Op.SUM));
      norms[step] = world.rank() == 0 ? norm : 0;
    }
    return norms;
  }

  private void initializeField(double[] field) {
    double[][] waves = new double[MODES.length][side];
    for (int axis = 0; axis < MODES.length; axis++) {
      for (int i = 0; i < side; i++) {
        waves[axis][i] = Math.sin(MODES[axis] * Math.PI * (i + 1) / (side + 1));
      }
    }
    for (int i = 0; i < block.count(0); i++) {
      for (int j = 0; j < side; j++) {
        int start = block.index(i, j, 0);
        double amplitude = waves[0][block.first(0) + i] * waves[1][j];
        for (int k = 0; k < side; k++) {
          field[start + k] = amplitude * waves[2][k];
        }
      }
    }
  }

  /** Returns the sum of the new values' squares. */
  private double updateField(double[] current, double[] next) {
    int origin = block.index(0, 0, 0);
    int planeStride = block.stride(0);
    int rowStride = block.stride(1);
    double norm = 0;
    for (int i = 0; i < block.count(0); i++) {
      for (int j = 0; j < side; j++) {
        int start = origin + i * planeStride + j * rowStride;
        norm = updateRow(current, next, start, rowStride, planeStride, norm);
      }
    }
    return norm;
  }

  /** Keeps values in locals, since Java has no counterpart of C's {@code restrict}. */
  private double updateRow(
      double[] current, double[] next, int start, int rowStride, int planeStride, double norm) {
    double left = current[start - 1];
    double center = current[start];
    for (int k = start; k < start + side; k++) {
      double right = current[k + 1];
      double neighborSum =
          left
              + right
              + current[k - rowStride]
              + current[k + rowStride]
              + current[k - planeStride]
              + current[k + planeStride];
      double value = center + DIFFUSION_NUMBER * (neighborSum - 6 * center);
      next[k] = value;
      norm += value * value;
      left = center;
      center = right;
    }
    return norm;
  }
}
