// Heat spreading through a square plate, by explicit finite differences. Each rank holds a block of
// cells, and updates its interior while the halo fetches the ghosts that its edges need.
//
//   ./tutti run -n 4 examples/Heat.java [plate.png]

import dev.tutti.*;
import dev.tutti.data.*;
import java.awt.Color;
import java.awt.image.BufferedImage;
import javax.imageio.ImageIO;

static final int SIDE = 192;
static final int STEPS = 400;

/** Diffusivity × time step ÷ cell area. The scheme is stable up to 1/4. */
static final double DIFFUSION_NUMBER = 0.2;

static final double INITIAL_TEMPERATURE = 100;

void main(String[] args) {
  Job.run(world -> {
    // Ghosts beyond the edge of the plate are never written, so the boundary temperature is 0.
    Grid grid = Grid.of(SIDE, SIDE);
    Grid.Block block = grid.block(world.rank(), world.size());
    Halo halo = world.halo(grid).join();

    double[] current = createField(block);
    double[] next = new double[block.size()];
    for (int step = 0; step < STEPS; step++) {
      var exchange = halo.synchronize(Span.of(current));
      updateInterior(block, current, next);
      exchange.join();
      updateEdges(block, current, next);
      double[] previous = current;
      current = next;
      next = previous;
    }

    double[][] plate = gatherPlate(world, grid, current);
    if (world.rank() == 0) {
      if (!Arrays.deepEquals(plate, solveSerially()))
        throw new AssertionError("the serial run differs");
      double peak = Arrays.stream(plate).flatMapToDouble(Arrays::stream).max().orElseThrow();
      IO.println(
          "After %d steps on %d ranks the hottest cell is at %.4f, exactly as in a serial run."
              .formatted(STEPS, world.size(), peak));
      if (args.length > 0) writeImage(plate, Path.of(args[0]));
    }
  });
}

/** A hot square and a hot ring. */
static double getInitialTemperature(int row, int column) {
  double radius = Math.hypot(row - 0.6 * SIDE, column - 0.6 * SIDE) / SIDE;
  boolean square = row * 4 / SIDE == 0 && column * 4 / SIDE == 1;
  return square || (radius > 0.15 && radius < 0.27) ? INITIAL_TEMPERATURE : 0;
}

static double diffuse(double cell, double left, double right, double above, double below) {
  return cell + DIFFUSION_NUMBER * (left + right + above + below - 4 * cell);
}

static double[] createField(Grid.Block block) {
  double[] field = new double[block.size()];
  for (int i = 0; i < block.count(0); i++) {
    for (int j = 0; j < block.count(1); j++) {
      field[block.index(i, j)] = getInitialTemperature(block.first(0) + i, block.first(1) + j);
    }
  }
  return field;
}

static void updateInterior(Grid.Block block, double[] current, double[] next) {
  for (int i = 1; i < block.count(0) - 1; i++) {
    updateRow(block, current, next, i, 1, block.count(1) - 1);
  }
}

static void updateEdges(Grid.Block block, double[] current, double[] next) {
  int rows = block.count(0);
  int columns = block.count(1);
  for (int i = 0; i < rows && columns > 0; i++) {
    boolean wholeRow = i == 0 || i == rows - 1;
    updateRow(block, current, next, i, 0, wholeRow ? columns - 1 : 1);
    updateRow(block, current, next, i, columns - 1, columns);
  }
}

/** Updates row {@code i} in columns {@code from} (inclusive) to {@code to} (exclusive). */
static void updateRow(Grid.Block block, double[] current, double[] next, int i, int from, int to) {
  int stride = block.stride(0);
  for (int index = block.index(i, from), end = index + to - from; index < end; index++) {
    next[index] =
        diffuse(
            current[index],
            current[index - 1],
            current[index + 1],
            current[index - stride],
            current[index + stride]);
  }
}

/** Returns the whole plate on rank 0, and an empty array on other ranks. */
static double[][] gatherPlate(Communicator world, Grid grid, double[] field) {
  var blocks = IntStream.range(0, world.size()).mapToObj(r -> grid.block(r, world.size())).toList();
  Layout layout = Layout.of(blocks.stream().mapToInt(Grid.Block::size).toArray());
  boolean root = world.rank() == 0;
  double[] fields = new double[root ? (int) layout.total() : 0];
  world.gather(Span.of(field), Span.of(fields), layout, 0).join();
  double[][] plate = new double[root ? SIDE : 0][SIDE];
  for (int rank = 0; root && rank < world.size(); rank++) {
    Grid.Block block = blocks.get(rank);
    for (int i = 0; i < block.count(0); i++) {
      int from = (int) layout.offset(rank) + block.index(i, 0);
      System.arraycopy(fields, from, plate[block.first(0) + i], block.first(1), block.count(1));
    }
  }
  return plate;
}

static double[][] solveSerially() {
  double[][] current = new double[SIDE + 2][SIDE + 2];
  double[][] next = new double[SIDE + 2][SIDE + 2];
  for (int i = 1; i <= SIDE; i++) {
    for (int j = 1; j <= SIDE; j++) current[i][j] = getInitialTemperature(i - 1, j - 1);
  }
  for (int step = 0; step < STEPS; step++) {
    for (int i = 1; i <= SIDE; i++) {
      for (int j = 1; j <= SIDE; j++) {
        next[i][j] =
            diffuse(
                current[i][j],
                current[i][j - 1],
                current[i][j + 1],
                current[i - 1][j],
                current[i + 1][j]);
      }
    }
    double[][] previous = current;
    current = next;
    next = previous;
  }
  return Arrays.stream(current, 1, SIDE + 1)
      .map(row -> Arrays.copyOfRange(row, 1, SIDE + 1))
      .toArray(double[][]::new);
}

/** The color scale runs from black through red and yellow to white. */
static void writeImage(double[][] plate, Path file) throws IOException {
  var image = new BufferedImage(SIDE, SIDE, BufferedImage.TYPE_INT_RGB);
  for (int i = 0; i < SIDE; i++) {
    for (int j = 0; j < SIDE; j++) {
      float intensity = (float) (3 * plate[i][j] / INITIAL_TEMPERATURE);
      var color =
          new Color(
              Math.clamp(intensity, 0, 1f),
              Math.clamp(intensity - 1, 0, 1f),
              Math.clamp(intensity - 2, 0, 1f));
      image.setRGB(j, i, color.getRGB());
    }
  }
  try (var out = Files.newOutputStream(file)) {
    ImageIO.write(image, "png", out);
  }
}
