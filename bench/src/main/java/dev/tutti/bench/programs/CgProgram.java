package dev.tutti.bench.programs;

import dev.tutti.Communicator;
import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.util.Arrays;

/**
 * NAS CG: inverse iteration for an eigenvalue, with 25 steps of conjugate gradients in each
 * iteration. Each rank has a block of rows. The result is the last estimate, ζ.
 */
final class CgProgram implements Program {
  private static final int STEP_COUNT = 25;

  private final Communicator world;
  private final CommunicationTimer timer;
  private final double shift;
  private final Layout blocks;
  private final CgMatrix matrix;
  private final double[] gathered;

  // The names are those of the specification.
  private final double[] x;
  private final double[] z;
  private final double[] r;
  private final double[] p;
  private final double[] q;

  CgProgram(Communicator world, CommunicationTimer timer, int order, int nonzeroCount, int shift) {
    this.world = world;
    this.timer = timer;
    this.shift = shift;
    blocks = Layout.ofBalanced(order, world.size());
    int rowCount = (int) blocks.count(world.rank());
    matrix = new CgMatrix(order, nonzeroCount, shift, (int) blocks.offset(world.rank()), rowCount);
    gathered = new double[order];
    x = new double[rowCount];
    z = new double[rowCount];
    r = new double[rowCount];
    p = new double[rowCount];
    q = new double[rowCount];
  }

  @Override
  public double[] run(int iterationCount) {
    Arrays.fill(x, 1);
    double zeta = 0;
    for (int iteration = 0; iteration < iterationCount; iteration++) {
      solveSystem();
      zeta = shift + 1 / computeDot(x, z);
      double norm = Math.sqrt(computeDot(z, z));
      for (int i = 0; i < x.length; i++) {
        x[i] = z[i] / norm;
      }
    }
    return new double[] {world.rank() == 0 ? zeta : 0};
  }

  /** Solves A z = x. */
  private void solveSystem() {
    Arrays.fill(z, 0);
    System.arraycopy(x, 0, r, 0, x.length);
    System.arraycopy(x, 0, p, 0, x.length);
    double rho = computeDot(r, r);
    for (int step = 0; step < STEP_COUNT; step++) {
      multiplyMatrix(p, q);
      double alpha = rho / computeDot(p, q);
      addScaled(z, alpha, p, z);
      addScaled(r, -alpha, q, r);
      double previousRho = rho;
      rho = computeDot(r, r);
      addScaled(r, rho / previousRho, p, p);
    }
    // The specification requires the residual's norm, although nothing depends on it.
    multiplyMatrix(z, q);
    addScaled(x, -1, q, r);
    var _ = computeDot(r, r);
  }

  private void multiplyMatrix(double[] vector, double[] product) {
    timer.awaitCall(() -> world.allGather(Span.of(vector), Span.of(gathered), blocks));
    matrix.multiply(gathered, product);
  }

  private double computeDot(double[] left, double[] right) {
    double sum = 0;
    for (int i = 0; i < left.length; i++) {
      sum += left[i] * right[i];
    }
    double localSum = sum;
    return timer.awaitCall(() -> world.allReduce(localSum, Op.SUM));
  }

  private static void addScaled(double[] base, double scale, double[] term, double[] result) {
    for (int i = 0; i < result.length; i++) {
      result[i] = base[i] + scale * term[i];
    }
  }
}
