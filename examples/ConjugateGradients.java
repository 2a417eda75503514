// Solves a sparse, symmetric, positive definite system by conjugate gradients. Each rank holds a
// band of rows. A halo fetches the vector entries that those rows reference. Dot products are exact
// sums, so the iteration count and the result are bitwise identical for every rank count.
//
//   ./tutti run -n 4 examples/ConjugateGradients.java [matrix.mtx | mesh.graph]
//
// It reads a matrix in Matrix Market's coordinate format, or solves with the Laplacian, plus the
// identity, of an unweighted graph in METIS's format. The default is a triangular mesh.

import dev.tutti.*;
import dev.tutti.data.*;

static final double TOLERANCE = 1e-10;

record Solution(double[] x, int iterations) {}

/** A row's entries, in ascending order of their columns. */
record Row(int[] columns, double[] values) {
  static Row of(SortedMap<Integer, Double> entries) {
    return new Row(
        entries.keySet().stream().mapToInt(column -> column).toArray(),
        entries.values().stream().mapToDouble(value -> value).toArray());
  }

  double multiply(double[] vector) {
    double sum = 0;
    for (int n = 0; n < columns.length; n++) sum += values[n] * vector[columns[n]];
    return sum;
  }
}

void main(String[] args) {
  Job.run(world -> {
    // Every rank reads all of the matrix, to keep this short. It uses only its own rows.
    List<Row> matrix =
        (args.length == 0 ? createTriangularMesh(60) : readMatrix(Path.of(args[0])))
            .stream().map(Row::of).toList();
    double[] expected = IntStream.range(0, matrix.size()).mapToDouble(StrictMath::sin).toArray();
    double[] b = matrix.stream().mapToDouble(row -> row.multiply(expected)).toArray();

    Solution solution = solve(world, matrix, b);

    Communicator singleRank = world.split(world.rank(), 0).join();
    if (world.rank() == 0) {
      Solution serial = solve(singleRank, matrix, b);
      if (serial.iterations != solution.iterations || !Arrays.equals(serial.x, solution.x)) {
        throw new AssertionError("the result differs from the serial result");
      }
      double error =
          IntStream.range(0, b.length)
              .mapToDouble(i -> Math.abs(solution.x[i] - expected[i]))
              .max()
              .orElse(0);
      IO.println(
          "%d unknowns took %d iterations, exactly as on one rank. The largest error is %.1e."
              .formatted(b.length, solution.iterations, error));
    }
  });
}

static Solution solve(Communicator world, List<Row> matrix, double[] b) {
  int[] counts = new int[world.size()];
  Arrays.setAll(counts, rank -> (matrix.size() + rank) / world.size());
  Layout bands = Layout.of(counts);
  int first = (int) bands.offset(world.rank());
  int ownedCount = counts[world.rank()];
  List<Row> band = matrix.subList(first, first + ownedCount);

  // A local vector has this rank's own entries, then a ghost for each other one that it needs.
  var referenced = band.stream().flatMapToInt(row -> Arrays.stream(row.columns)).sorted();
  long[] ids =
      IntStream.concat(IntStream.range(first, first + ownedCount), referenced)
          .distinct()
          .asLongStream()
          .toArray();
  BitSet ghosts = new BitSet();
  ghosts.set(ownedCount, ids.length);
  Halo halo = world.halo(ids, ghosts).join();
  List<Row> rows = renumberColumns(band, ids);

  double[] x = new double[ownedCount];
  double[] r = Arrays.copyOfRange(b, first, first + ownedCount);
  double[] q = new double[ownedCount];
  double[] p = Arrays.copyOf(r, ids.length);
  Plan synchronizeGhosts = halo.planSynchronize(Span.of(p));
  double residual = computeDotProduct(world, r, r);
  double threshold = residual * TOLERANCE * TOLERANCE;
  int iterations = 0;
  while (residual > threshold) {
    synchronizeGhosts.run();
    Arrays.setAll(q, i -> rows.get(i).multiply(p));
    double alpha = residual / computeDotProduct(world, q, p);
    if (!(alpha > 0 && alpha < Double.POSITIVE_INFINITY) || ++iterations > 10 * b.length) {
      throw new IllegalArgumentException(
          "no convergence: is the matrix symmetric and positive definite?");
    }
    for (int i = 0; i < ownedCount; i++) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
    }
    double previous = residual;
    residual = computeDotProduct(world, r, r);
    for (int i = 0; i < ownedCount; i++) p[i] = r[i] + residual / previous * p[i];
  }
  double[] all = new double[b.length];
  world.allGather(Span.of(x), Span.of(all), bands).join();
  return new Solution(all, iterations);
}

static double computeDotProduct(Communicator world, double[] left, double[] right) {
  double[] products = new double[left.length];
  Arrays.setAll(products, i -> left[i] * right[i]);
  return world.exactSum(Span.of(products)).join();
}

/** Maps global columns to local indices. The entry order is kept, so rounding does not change. */
static List<Row> renumberColumns(List<Row> rows, long[] ids) {
  Map<Long, Integer> local = new HashMap<>();
  for (long id : ids) local.put(id, local.size());
  return rows.stream()
      .map(row ->
          new Row(
              Arrays.stream(row.columns).map(column -> local.get((long) column)).toArray(),
              row.values))
      .toList();
}

static List<TreeMap<Integer, Double>> createEmptyMatrix(int size) {
  return Stream.generate(TreeMap<Integer, Double>::new).limit(size).toList();
}

/** Adds a vertex's row of the Laplacian plus the identity. */
static void addLaplacianRow(
    List<TreeMap<Integer, Double>> matrix, int vertex, IntStream neighbours) {
  neighbours.forEach(
      other -> matrix.get(vertex).put(Objects.checkIndex(other, matrix.size()), -1.0));
  matrix.get(vertex).put(vertex, matrix.get(vertex).size() + 1.0);
}

static List<TreeMap<Integer, Double>> createTriangularMesh(int side) {
  var matrix = createEmptyMatrix(side * side);
  for (int vertex = 0; vertex < matrix.size(); vertex++) {
    int center = vertex;
    var candidates =
        IntStream.of(-side - 1, -side, -1, 1, side, side + 1).map(step -> center + step);
    addLaplacianRow(
        matrix,
        center,
        candidates.filter(other ->
            other >= 0 && other < matrix.size() && Math.abs(other % side - center % side) <= 1));
  }
  return matrix;
}

static List<TreeMap<Integer, Double>> readMatrix(Path file) throws IOException {
  String text = Files.readString(file).replace("\uFEFF", "").strip().toLowerCase(Locale.ROOT);
  List<String[]> lines =
      text.lines()
          .map(String::strip)
          .filter(line -> !line.startsWith("%"))
          .map(line -> line.isEmpty() ? new String[0] : line.split("\\s+"))
          .toList();
  try {
    return text.startsWith("%%matrixmarket")
        ? parseMatrixMarket(text.lines().findFirst().orElseThrow(), lines)
        : parseMetis(lines);
  } catch (RuntimeException e) {
    throw new IOException(
        file + " is no matrix or graph that this example reads: " + e.getMessage(), e);
  }
}

static List<TreeMap<Integer, Double>> parseMatrixMarket(String banner, List<String[]> all) {
  if (!banner.matches(".*coordinate\\s+(real|integer)\\s+(general|symmetric)\\s*")) {
    throw new IllegalArgumentException(
        "it must be coordinate, real or integer, and general or symmetric");
  }
  List<String[]> lines = all.stream().filter(line -> line.length > 0).toList();
  if (lines.size() - 1 != Integer.parseInt(lines.getFirst()[2])) {
    throw new IllegalArgumentException(
        "it has " + (lines.size() - 1) + " entries, not as many as it says");
  }
  var matrix = createEmptyMatrix(Integer.parseInt(lines.getFirst()[0]));
  for (String[] entry : lines.subList(1, lines.size())) {
    int row = Integer.parseInt(entry[0]) - 1;
    int column = Objects.checkIndex(Integer.parseInt(entry[1]) - 1, matrix.size());
    double value = Double.parseDouble(entry[2]);
    matrix.get(row).merge(column, value, Double::sum);
    if (banner.contains("symmetric") && row != column)
      matrix.get(column).merge(row, value, Double::sum);
  }
  return matrix;
}

/** After the header, line n lists the neighbours of vertex n. A blank line lists none. */
static List<TreeMap<Integer, Double>> parseMetis(List<String[]> lines) {
  String[] header = lines.getFirst();
  long endpointCount = lines.stream().skip(1).mapToLong(line -> line.length).sum();
  var matrix = createEmptyMatrix(Integer.parseInt(header[0]));
  if (endpointCount != 2 * Long.parseLong(header[1]) || lines.size() > matrix.size() + 1) {
    throw new IllegalArgumentException(
        "it has weights, or not the vertices and edges that it says");
  }
  for (int vertex = 0; vertex < matrix.size(); vertex++) {
    String[] line = vertex + 1 < lines.size() ? lines.get(vertex + 1) : new String[0];
    addLaplacianRow(
        matrix, vertex, Arrays.stream(line).mapToInt(word -> Integer.parseInt(word) - 1));
  }
  return matrix;
}
