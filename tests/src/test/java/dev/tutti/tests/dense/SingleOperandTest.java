package dev.tutti.tests.dense;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Grid;
import dev.tutti.Halo;
import dev.tutti.Job;
import dev.tutti.data.Datatype;
import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A logical op gives 1 or 0 even where a result has only one operand. */
@Timeout(100)
class SingleOperandTest {
  private static final List<Op> OPS = List.of(Op.LOGICAL_AND, Op.LOGICAL_OR, Op.LOGICAL_XOR);

  @Test
  void singleRankResultsAreNormalized() {
    Job.run(
        1,
        world -> {
          for (Op op : OPS) {
            assertThat(world.allReduce(5L, op).join()).isEqualTo(1);
            List<BiConsumer<Span, Span>> calls =
                List.of(
                    (in, out) -> world.allReduce(in, out, op).join(),
                    (in, out) -> world.plans().allReduce(in, out, op).run(),
                    (in, out) -> world.reduce(in, out, op, 0).join(),
                    (in, out) -> world.scan(in, out, op).join(),
                    (in, out) -> world.reduceScatter(in, out, op).join(),
                    (in, out) -> world.reduceScatter(in, Layout.of(new int[] {3}), out, op).join());
            for (var call : calls) {
              int[] in = {5, 0, -256};
              int[] out = {9, 9, 9};
              call.accept(Span.of(in), Span.of(out));
              assertThat(in).containsExactly(5, 0, -256);
              assertThat(out).containsExactly(1, 0, 1);
              call.accept(Span.of(in), Span.of(in));
              assertThat(in).containsExactly(1, 0, 1);
            }
          }
        });
  }

  @Test
  void firstScanResultIsNormalized() {
    Job.run(
        3,
        world -> {
          int rank = world.rank();
          for (Op op : OPS) {
            byte[] expected = {1, (byte) (op == Op.LOGICAL_XOR ? 0 : 1), 1};
            for (int count : new int[] {1, 600_000}) {
              byte[] data = new byte[count];
              byte[] out = new byte[count];
              Arrays.fill(data, (byte) 5);
              Arrays.fill(out, (byte) 9);
              world.exclusiveScan(Span.of(data), Span.of(out), op).join();
              assertThat(out).containsOnly(rank == 0 ? 9 : expected[rank - 1]);
              world.scan(Span.of(data), Span.of(data), op).join();
              assertThat(data).containsOnly(expected[rank]);
            }
          }
        });
  }

  @Test
  void haloNormalizesOwnedItemsOnly() {
    Job.run(
        2,
        world -> {
          int rank = world.rank();
          int peer = 1 - rank;
          // Shared, owned without ghosts, a ghost, and an item with no id.
          long[] ids = {rank, 10 + rank, peer, -1};
          Halo byIds = world.halo(ids, BitSet.valueOf(new long[] {0b100})).join();
          Halo subset = byIds.subset(new BitSet()).join();
          var neighbour = new Halo.Neighbour(peer, new int[] {0}, new int[] {2});
          Halo byLists = world.halo(4, List.of(neighbour)).join();
          for (Op op : OPS) {
            int combined = op == Op.LOGICAL_XOR ? 0 : 1;
            assertThat(accumulateFives(byIds, op, 4)).containsExactly(combined, 1, 5, 5);
            assertThat(accumulateFives(subset, op, 4)).containsExactly(1, 1, 5, 5);
            assertThat(accumulateFives(byLists, op, 4)).containsExactly(combined, 1, 5, 1);
          }
        });
  }

  @Test
  void gridHaloLeavesItsPaddingUnchanged() {
    Job.run(
        2,
        world -> {
          Grid grid = Grid.of(6, 4);
          Grid.Block block = grid.block(world.rank(), 2);
          int[] expected = new int[block.size()];
          Arrays.fill(expected, 5);
          for (int i = 0; i < block.count(0); i++) {
            Arrays.fill(expected, block.index(i, 0), block.index(i, block.count(1)), 1);
          }
          assertThat(accumulateFives(world.halo(grid).join(), Op.LOGICAL_OR, block.size()))
              .isEqualTo(expected);
        });
  }

  private static int[] accumulateFives(Halo halo, Op op, int itemCount) {
    int[] field = new int[itemCount];
    Arrays.fill(field, 5);
    halo.planAccumulate(op, Span.of(field).as(Datatype.UINT32)).run();
    return field;
  }
}
