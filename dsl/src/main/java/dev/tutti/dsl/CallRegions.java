package dev.tutti.dsl;

import dev.tutti.compile.Dag;
import dev.tutti.compile.DagVertex;
import dev.tutti.compile.Extent;
import dev.tutti.dsl.layout.SlotLayout;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A call's input and output as regions.
 *
 * <p>In an in-place call, the algorithm's input is a copy that is recorded before any other step,
 * so no algorithm needs an in-place case. The compiler keeps only the parts of the copy whose
 * originals are overwritten before they are read.
 */
final class CallRegions {
  private final Dag.Builder dag;
  private final Call call;
  private final SlotLayout slots;
  private final boolean wholeSlots;
  private final long elementBytes;
  private @Nullable Blocks input;
  private @Nullable Blocks output;

  CallRegions(Dag.Builder dag, Call call, SlotLayout slots, boolean wholeSlots) {
    this.dag = dag;
    this.call = call;
    this.slots = slots;
    this.wholeSlots = wholeSlots;
    elementBytes = call.elementBytes();
    if (slots.inPlace() && call.collective() != Collective.BCAST) {
      input = copyToScratch(createBlocks(true));
    }
  }

  /** Returns a single block, unless the collective has one input block per rank. */
  Blocks getInput() {
    if (input == null) {
      input = call.collective() == Collective.BCAST ? getOutput() : createBlocks(true);
    }
    return input;
  }

  Blocks getOutput() {
    if (output == null) {
      output = createBlocks(false);
    }
    return output;
  }

  Blocks getInputBlocks() {
    requireSplit(slots.input().split(), "input");
    return getInput();
  }

  Blocks getOutputBlocks() {
    requireSplit(slots.output().split(), "output");
    return getOutput();
  }

  Region allocateScratch(long count) {
    if (count < 0) {
      throw new IllegalArgumentException(
          "scratch count is " + count + ", but must not be negative");
    }
    return new Region(
        dag.allocateScratch(Math.multiplyExact(count, elementBytes)), elementBytes, false);
  }

  private void requireSplit(boolean split, String side) {
    if (!split) {
      throw new IllegalArgumentException(
          "the %s of %s has no block for each rank: use %1$s(), and split(...) to divide it"
              .formatted(side, call.collective()));
    }
  }

  private Blocks createBlocks(boolean isInput) {

    SlotLayout.BlockSet blockSet = isInput ? slots.input() : slots.output();
    boolean split = blockSet.split();
    int count = split ? slots.size() : 1;
    int ownBlock = split ? slots.rank() : 0;
    if (!blockSet.present()) {
      if (call.collective() == Collective.GATHERV || call.collective() == Collective.SCATTERV) {
        throw new IllegalArgumentException(
            "only the root of %s knows all its blocks".formatted(call.collective()));
      }
      return new Blocks(allocateScratch(Math.multiplyExact(call.count(), count)), count, ownBlock);
    }
    boolean even = call.from() == null && call.to() == null && !call.collective().slotPerBlock();
    if (even) {
      Extent first = getExtent(isInput, 0);
      Extent all = first.slice(0, Math.multiplyExact(first.bytes(), count));
      return new Blocks(new Region(all, elementBytes, isInput), count, ownBlock);
    }
    List<Region> blockList = new ArrayList<>(count);
    for (int block = 0; block < count; block++) {
      blockList.add(new Region(getExtent(isInput, block), elementBytes, isInput));
    }
    return new Blocks(blockList, ownBlock);
  }

  private Extent getExtent(boolean isInput, int block) {
    if (wholeSlots) {
      return new Extent(isInput ? block : slots.size() + block, 0, Extent.WHOLE_SLOT);
    }
    return isInput ? slots.getInputExtent(block) : slots.getOutputExtent(block);
  }

  private Blocks copyToScratch(Blocks original) {
    Region all = original.all();
    Extent copy = dag.allocateScratch(all.bytes());
    long copiedBytes = 0;
    for (Extent extent : all.extents()) {
      dag.addLocal(
          DagVertex.VertexType.COPY,
          copy.slice(copiedBytes, extent.bytes()),
          extent,
          Extent.NONE,
          0,
          null);
      copiedBytes += extent.bytes();
    }
    return original.over(new Region(copy, elementBytes, true));
  }
}
