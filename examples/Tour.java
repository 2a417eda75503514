// The collectives and the kinds of memory, as docs/collectives.md and docs/spans.md show them.
//
//   ./tutti run -n 4 examples/Tour.java

import dev.tutti.*;
import dev.tutti.data.*;

void main() {
  Job.run(world -> {
    overlapCalls(world);
    gatherUnevenBlocks(world);
    runPlan(world);
    runBatch(world);
    findMinimumLocation(world);
    reduceWithCustomOp(world);
    reduceAllocatedMemory(world);
    reduceRows(world);
    reduceColumn(world);
    reduceByteBuffer(world);
    splitCommunicator(world);
    if (world.rank() == 0) IO.println("Every result was correct on " + world.size() + " ranks.");
  });
}

void overlapCalls(Communicator world) {
  long[] counts = {1, world.rank()};
  var totals = world.allReduce(Span.of(counts), Op.SUM);
  var slowest = world.allReduce(0.5 * world.rank(), Op.MAX);
  // Both advance while this thread does something else.
  totals.join();
  double seconds = slowest.join();

  check(counts[0] == world.size() && seconds == 0.5 * (world.size() - 1));
}

void gatherUnevenBlocks(Communicator world) {
  int[] local = new int[world.rank()];
  Arrays.fill(local, world.rank());

  int[] counts = new int[world.size()];
  world.allGather(Span.of(new int[] {local.length}), Span.of(counts)).join();
  Layout blocks = Layout.of(counts);
  int[] all = new int[(int) blocks.total()];
  world.allGather(Span.of(local), Span.of(all), blocks).join();

  for (int r = 1; r < world.size(); r++) check(all[(int) blocks.offset(r)] == r);
}

void runPlan(Communicator world) {
  double[] residual = new double[1];
  Plan sum = world.plans().allReduce(Span.of(residual), Op.SUM);
  for (int step = 0; step < 100; step++) {
    residual[0] = step;
    sum.run();
  }

  check(residual[0] == 99.0 * world.size());
}

void runBatch(Communicator world) {
  double[] residuals = {1, 2};
  double[] timeStep = {1.0 + world.rank()};
  int[] flags = {world.rank() == 0 ? 5 : 0};

  var pending =
      world.startBatch(batch -> {
        batch.allReduce(Span.of(residuals), Op.SUM);
        batch.allReduce(Span.of(timeStep), Op.MIN);
        batch.broadcast(Span.of(flags), 0);
      });
  pending.join();

  check(residuals[1] == 2.0 * world.size() && timeStep[0] == 1 && flags[0] == 5);
}

void findMinimumLocation(Communicator world) {
  double cost = 10.0 - world.rank();

  long[] minimum = {Double.doubleToLongBits(cost), world.rank()};
  world.allReduce(Span.of(minimum).as(Datatype.FLOAT64.located()), Op.MIN_LOC).join();
  long minimumRank = minimum[1];

  check(minimumRank == world.size() - 1);
}

void reduceWithCustomOp(Communicator world) {
  Op hypot =
      Op.commutative(
          "hypot",
          (left, right, count) -> {
            for (long i = 0; i < count; i++) {
              double a = left.getAtIndex(ValueLayout.JAVA_DOUBLE, i);
              double b = right.getAtIndex(ValueLayout.JAVA_DOUBLE, i);
              right.setAtIndex(ValueLayout.JAVA_DOUBLE, i, Math.hypot(a, b));
            }
          });
  double norm = world.allReduce(1.0, hypot).join();

  check(Math.abs(norm - Math.sqrt(world.size())) < 1e-12);
}

void reduceAllocatedMemory(Communicator world) {
  double total;
  try (Arena arena = Arena.ofShared()) {
    Span field = world.allocate(Datatype.FLOAT64, 1 << 20, arena);
    field.segment().setAtIndex(ValueLayout.JAVA_DOUBLE, 7, 1.0);
    world.allReduce(field, Op.SUM).join();
    total = field.segment().getAtIndex(ValueLayout.JAVA_DOUBLE, 7);
  }

  check(total == world.size());
}

void reduceRows(Communicator world) {
  double[][] matrix = {{1, 2, 3}, {4, 5, 6}};
  world.allReduce(Span.of(matrix), Op.SUM).join();

  check(matrix[1][2] == 6.0 * world.size());
}

void reduceColumn(Communicator world) {
  double[] cells = {1, 2, 3, 4, 5, 6}; // 2 rows of 3
  Span column = Span.of(cells).slice(1, 5).selectStrided(2, 1, 3);
  world.allReduce(column, Op.SUM).join();

  check(cells[4] == 5.0 * world.size() && cells[5] == 6);
}

void reduceByteBuffer(Communicator world) {
  ByteBuffer buffer = ByteBuffer.allocateDirect(64).order(ByteOrder.nativeOrder());
  buffer.putInt(1).putInt(world.rank()).flip();
  world.allReduce(Span.of(buffer, Datatype.INT32), Op.MAX).join();

  check(buffer.getInt() == 1 && buffer.getInt() == world.size() - 1);
}

void splitCommunicator(Communicator world) {
  long offset;
  try (Communicator half = world.split(world.rank() % 2, world.rank()).join()) {
    offset = half.exclusiveSum(10).join();
  }

  check(offset == 10L * (world.rank() / 2));
}

void check(boolean condition) {
  if (!condition) throw new AssertionError("incorrect result");
}
