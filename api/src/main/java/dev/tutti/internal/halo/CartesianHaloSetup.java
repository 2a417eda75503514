package dev.tutti.internal.halo;

import dev.tutti.Grid;
import dev.tutti.engine.call.CallSignature;
import dev.tutti.hash.Hashes;
import dev.tutti.internal.call.CallCompiler;
import dev.tutti.internal.call.CompositeOperation;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Computes the owner of each ghost cell of a grid block, without visiting the owned cells. */
public final class CartesianHaloSetup implements HaloSetup {
  private final List<Grid.Axis> axes;
  private final boolean corners;
  private final String description;
  private final Grid.Block block;
  private final IntStream.Builder indices = IntStream.builder();
  private final IntStream.Builder owners = IntStream.builder();
  private final IntStream.Builder indicesAtOwners = IntStream.builder();

  public CartesianHaloSetup(Grid grid, int rank, int rankCount) {
    axes = grid.axes(rankCount);
    corners = grid.hasCorners();
    description = grid.toString(); // Differs for any two grids that differ.
    block = grid.block(rank, rankCount);
  }

  @Override
  public CallSignature getSignature() {
    String call = "halo(" + description + ")";
    return new CallSignature(Hashes.mix(0, call), () -> call);
  }

  @Override
  public void run(
      CompositeOperation<?> composite, CallCompiler compiler, Consumer<HaloTopology> then) {
    if (IntStream.range(0, axes.size()).allMatch(axis -> block.count(axis) > 0)) {
      visitAxis(0, 0, 0, 0, 0);
    }
    new GhostRegistration(
            block.size(),
            supplyOwnedCells(axes, block),
            indices.build().toArray(),
            owners.build().toArray(),
            indicesAtOwners.build().toArray())
        .registerWithOwners(composite, compiler, then);
  }

  /** Static, so that a halo does not retain this set-up's index lists. */
  private static Supplier<BitSet> supplyOwnedCells(List<Grid.Axis> axes, Grid.Block block) {
    return () -> {
      var cells = new BitSet();
      markOwnedCells(cells, axes, block, 0, 0);
      return cells;
    };
  }

  /** {@code outerIndex} is the row-major index over the axes before {@code depth}. */
  private static void markOwnedCells(
      BitSet cells, List<Grid.Axis> axes, Grid.Block block, int depth, int outerIndex) {
    Grid.Axis axis = axes.get(depth);
    int first = outerIndex * addGhosts(block.count(depth), axis) + axis.ghostWidth();
    int end = first + block.count(depth);
    if (depth == axes.size() - 1) {
      cells.set(first, end);
      return;
    }
    for (int index = first; index < end; index++) {
      markOwnedCells(cells, axes, block, depth + 1, index);
    }
  }

  /**
   * Iterates over the axis {@code depth}. The indices and {@code owner} are row-major sums over the
   * earlier axes.
   *
   * @param outsideAxisCount the number of earlier axes on which the cell is outside the block
   */
  private void visitAxis(int depth, int outsideAxisCount, int index, int owner, int indexAtOwner) {
    if (depth == axes.size()) {
      indices.add(index);
      owners.add(owner);
      indicesAtOwners.add(indexAtOwner);
      return;
    }
    Grid.Axis axis = axes.get(depth);
    int count = block.count(depth);
    int margin = corners || outsideAxisCount == 0 ? axis.ghostWidth() : 0;
    boolean skipsOwned = depth == axes.size() - 1 && outsideAxisCount == 0;
    for (int coordinate = -margin; coordinate < count + margin; coordinate++) {
      if (coordinate == 0 && skipsOwned) {
        coordinate = count - 1;
        continue;
      }
      long position = (long) block.first(depth) + coordinate;
      if (axis.periodic() || (position >= 0 && position < axis.cellCount())) {
        int cell = Math.floorMod(position, axis.cellCount());
        int ownerPart = axis.findPart(cell);
        visitAxis(
            depth + 1,
            coordinate < 0 || coordinate >= count ? outsideAxisCount + 1 : outsideAxisCount,
            index * addGhosts(count, axis) + axis.ghostWidth() + coordinate,
            owner * axis.partCount() + ownerPart,
            indexAtOwner * addGhosts(axis.count(ownerPart), axis)
                + axis.ghostWidth()
                + cell
                - axis.first(ownerPart));
      }
    }
  }

  private static int addGhosts(int cellCount, Grid.Axis axis) {
    return cellCount + 2 * axis.ghostWidth();
  }
}
