package dev.tutti.tests.mesh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.Communicator;
import dev.tutti.Grid;
import dev.tutti.Job;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GridTest {
  private static final long UNWRITTEN = -1;

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void leftAndRightGhostsOfOnePeerAreNotSwapped(int rankCount) {
    Job.run(
        rankCount,
        world -> {
          for (String spec : new String[] {"halo=direct", "halo=sendrecv", "halo=blocked"}) {
            int localBase = 10 * world.rank();
            int remoteBase = 10 * (rankCount - 1 - world.rank());
            int[] cells = {0, localBase + 1, localBase + 2, localBase + 3, 0};
            world
                .using(spec)
                .halo(Grid.of(3 * rankCount).periodic(true))
                .join()
                .synchronize(Span.of(cells))
                .join();
            assertThat(cells)
                .containsExactly(
                    remoteBase + 3, localBase + 1, localBase + 2, localBase + 3, remoteBase + 1);
          }
        });
  }

  /** The grids are small, so ghost layers often span several blocks, and blocks may be empty. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 4, 6})
  void everyGhostReceivesItsOwnersValue(int rankCount) {
    Job.run(
        rankCount,
        world -> {
          var random = new Random(rankCount);
          for (int trial = 0; trial < 60; trial++) {
            int[] cells = random.ints(1 + trial % 3, 1, 8).toArray();
            boolean[] periodic =
                Arrays.copyOf(
                    new boolean[] {
                      random.nextBoolean(), random.nextBoolean(), random.nextBoolean()
                    },
                    cells.length);
            assertGhostsMatch(world, cells, random.nextInt(4), random.nextBoolean(), periodic);
          }
          // Faces with rows long enough to be packed run by run.
          assertGhostsMatch(
              world, new int[] {40, 5, 30}, 2, true, new boolean[] {true, true, false});
        });
  }

  private static void assertGhostsMatch(
      Communicator world, int[] cells, int width, boolean corners, boolean[] periodic) {
    Grid baseGrid = Grid.of(cells).ghostWidth(width).periodic(periodic);
    Grid grid = corners ? baseGrid.corners() : baseGrid;
    Grid.Block block = grid.block(world.rank(), world.size());
    long owned = IntStream.range(0, cells.length).map(block::count).reduce(1, (a, b) -> a * b);
    long[] field = new long[block.size()];
    long[] expected = new long[block.size()];
    for (int index = 0; index < field.length; index++) {
      int[] local = new int[cells.length];
      int outside = 0;
      long id = 0;
      boolean exists = owned > 0;
      for (int axis = 0; axis < cells.length; axis++) {
        local[axis] = index / block.stride(axis) % (block.count(axis) + 2 * width) - width;
        outside += local[axis] < 0 || local[axis] >= block.count(axis) ? 1 : 0;
        int global = block.first(axis) + local[axis];
        exists &= periodic[axis] || (global >= 0 && global < cells[axis]);
        id = id * cells[axis] + Math.floorMod(global, cells[axis]);
      }
      assertThat(block.index(local)).isEqualTo(index);
      field[index] = outside == 0 ? id : UNWRITTEN;
      expected[index] = exists && (corners || outside <= 1) ? id : UNWRITTEN;
    }
    world.halo(grid).join().synchronize(Span.of(field)).join();
    assertThat(field).as("%s", grid).isEqualTo(expected);
    assertThat(world.allReduce(owned, Op.SUM).join())
        .isEqualTo(Arrays.stream(cells).reduce(1, (a, b) -> a * b));
  }

  @Test
  void partitionMinimizesSurfaceArea() {
    assertThat(getBlockCounts(Grid.of(60, 60, 60), 8)).containsExactly(30, 30, 30);
    assertThat(getBlockCounts(Grid.of(60, 60, 60), 2)).containsExactly(30, 60, 60);
    assertThat(getBlockCounts(Grid.of(10, 10, 600), 6)).containsExactly(10, 10, 100);
    assertThat(getBlockCounts(Grid.of(60, 60, 60).cutInto(1, 2, 3), 6)).containsExactly(60, 30, 20);
  }

  private static int[] getBlockCounts(Grid grid, int rankCount) {
    return IntStream.range(0, 3).map(grid.block(0, rankCount)::count).toArray();
  }

  @Test
  void invalidGridsAreRejected() {
    var rejection = assertThatIllegalArgumentException();
    rejection.isThrownBy(Grid::of).withMessageContaining("1 to 3 axes");
    rejection.isThrownBy(() -> Grid.of(4, 0)).withMessageContaining("[4, 0]");
    rejection.isThrownBy(() -> Grid.of(4).ghostWidth(-1)).withMessageContaining("-1");
    rejection.isThrownBy(() -> Grid.of(4, 4).periodic(true)).withMessageContaining("2 axes");
    rejection
        .isThrownBy(() -> Grid.of(4, 4).cutInto(2, 2).block(0, 3))
        .withMessageContaining("3 ranks");
    rejection
        .isThrownBy(() -> Grid.of(2000, 2000, 2000).block(0, 2))
        .withMessageContaining("at most");
    rejection
        .isThrownBy(() -> Grid.of(4).ghostWidth(Integer.MAX_VALUE).block(0, 1))
        .withMessageContaining("at most");
  }
}
