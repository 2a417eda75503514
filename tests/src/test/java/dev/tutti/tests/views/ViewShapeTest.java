package dev.tutti.tests.views;

import static dev.tutti.data.Datatype.INT32;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.tutti.data.Span;
import dev.tutti.data.access.DataAccess;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.memory.Overlaps;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Views are simplified, copy their arguments, and cost little however many elements they have. */
class ViewShapeTest {
  @Test
  void adjacentRunsAreMergedIntoAContiguousSpan() {
    int[] values = IntStream.range(0, 24).toArray();
    MemorySegment segment = Arena.ofAuto().allocateFrom(JAVA_INT, values);
    for (Span all : List.of(Span.of(values), Span.of(segment, INT32))) {
      List<Span> views =
          List.of(
              all.slice(6, 18).selectStrided(3, 2, 2),
              all.selectBox(new long[] {4, 2, 3}, new long[] {1, 0, 0}, new long[] {1, 2, 3}),
              all.selectIndices(new int[] {6, 7, 8, 9, 10, 11}),
              Span.concat(all.slice(6, 1), all.slice(0, 0), all.slice(7, 5)),
              all.selectStrided(2, 12, 12).selectStrided(2, 12, 11).slice(6, 6),
              Span.of(new int[][] {{}, {6, 7, 8, 9, 10, 11}, {}}));
      assertThat(views)
          .allSatisfy(view ->
              assertThat(view.segment().toArray(JAVA_INT)).containsExactly(6, 7, 8, 9, 10, 11));
    }
  }

  @Test
  void mergingKeepsASegmentReadOnly() {
    Span all = Span.of(Arena.ofAuto().allocate(8).asReadOnly(), INT32);
    assertThat(Span.concat(all.slice(0, 1), all.slice(1, 1)).segment().isReadOnly()).isTrue();
  }

  @Test
  void aViewDoesNotFollowChangesToItsArguments() {
    int[] indices = {2, 0};
    int[][] rows = {{1}, {2, 3}};
    Span view = Span.of(rows).selectIndices(indices);
    indices[0] = 1;
    rows[0] = new int[] {7};
    double[] converted = new double[2];
    Span.of(converted).copyFrom(view);
    assertThat(converted).containsExactly(3, 1);
  }

  /** The memory is never accessed, so the array can be larger than any host's memory. */
  @Test
  void regularViewsAreCreatedAndComparedInConstantMemory() {
    long side = 1 << 16;
    long[] shape = {side, side, side};
    Span cube = Span.of(MemorySegment.NULL.reinterpret(side * side * side * Integer.BYTES), INT32);
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    long[] inner = {side - 2, side - 2, side - 2};
    Span interior = cube.selectBox(shape, new long[] {1, 1, 1}, inner);
    Span face = cube.selectBox(shape, new long[] {0, 0, 0}, new long[] {side, side, 1});
    Span evens = interior.selectStrided(interior.count() / 2, 1, 2);
    Span odds = interior.slice(1, interior.count() - 1).selectStrided(evens.count(), 1, 2);
    MemoryRegion all =
        DataAccess.getMemory(Span.concat(evens.slice(5, evens.count() - 9), face, odds));
    Overlaps.requireNoRepeats(all, Integer.BYTES, "out", "all");
    boolean overlapsFace = DataAccess.getMemory(face).overlaps(DataAccess.getMemory(interior));
    boolean overlapsOdds = DataAccess.getMemory(odds).overlaps(DataAccess.getMemory(interior));
    // Linking the lambdas takes most of it.
    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(4 << 20);
    assertThat(List.of(overlapsFace, overlapsOdds)).containsExactly(false, true);
  }

  /**
   * Each view is selected from the one before it twice, so the last has 2^30 paths to the array.
   */
  @Test
  void repeatedShufflesAreCheckedByTheirElements() {
    int[] values = IntStream.range(0, 16).toArray();
    Span view = Span.of(Arena.ofAuto().allocateFrom(JAVA_INT, values), INT32);
    for (int round = 0; round < 30; round++) {
      int[] odds = IntStream.range(0, 8).map(n -> 2 * n + 1).toArray();
      view = Span.concat(view.selectStrided(8, 1, 2), view.selectIndices(odds));
    }
    view.copyFrom(view);
    Span.of(values).copyFrom(view);
    // Four shuffles are the identity.
    assertThat(values).startsWith(0, 4, 8, 12, 1);
  }

  /** Visiting all rows for each selection would take billions of steps. */
  @Test
  void smallSelectionsOfManyRowsAreComparedByTheirElements() {
    int rowCount = 50_000;
    Span rows = Span.of(new int[rowCount][2]);
    MemoryRegion[] selections =
        IntStream.rangeClosed(0, rowCount)
            .mapToObj(n -> rows.selectIndices(new int[] {n, 2 * rowCount - 1 - n % rowCount}))
            .map(DataAccess::getMemory)
            .toArray(MemoryRegion[]::new);
    assertThat(Overlaps.find(selections, n -> n > 0 && n < rowCount - 1)).isNull();
    assertThat(Overlaps.find(selections, n -> n == 0)).isEqualTo(new Overlaps.Overlap(0, rowCount));
  }

  /** Comparing every pair of these columns would take minutes. */
  @Test
  void manyInterleavedViewsAreComparedByTheirRuns() {
    int width = 200_000;
    Span matrix = Span.of(new int[3 * width]);
    MemoryRegion[] columns =
        IntStream.rangeClosed(0, width)
            .mapToObj(
                column -> matrix.slice(column, 3L * width - column).selectStrided(2, 1, width))
            .map(DataAccess::getMemory)
            .toArray(MemoryRegion[]::new);
    assertThat(Overlaps.find(columns, column -> column > 0 && column < width)).isNull();
    assertThat(Overlaps.find(columns, _ -> true)).isEqualTo(new Overlaps.Overlap(0, width));
  }
}
