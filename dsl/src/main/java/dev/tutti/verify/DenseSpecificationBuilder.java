package dev.tutti.verify;

import dev.tutti.compile.Extent;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.CanonicalTree;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Trait;
import dev.tutti.dsl.layout.SlotLayout;
import dev.tutti.verify.model.EquivalenceMode;
import dev.tutti.verify.model.Specification;
import dev.tutti.verify.model.SymbolicValue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Builds the specification of a dense collective. */
final class DenseSpecificationBuilder {
  private record ReductionSubtree(int first, int end, int block) {}

  private final Call shape;
  private final int rankCount;
  private final List<SlotLayout> slots;
  private final Specification specification;
  private final int firstSlot;
  private final int reducer;
  private final EquivalenceMode equivalenceMode;
  private final Map<ReductionSubtree, SymbolicValue> subtrees = new HashMap<>();

  /**
   * Specifies a call of a batch, whose slots start at {@code firstSlot} of {@code specification}.
   */
  DenseSpecificationBuilder(
      Scenario scenario, Specification specification, int firstSlot, int reducer) {
    shape = scenario.shape();
    rankCount = scenario.ranks();
    slots = scenario.createSlotLayouts();
    this.specification = specification;
    this.firstSlot = firstSlot;
    this.reducer = reducer;
    if (shape.op() == null || scenario.algorithm().has(Trait.CANONICAL_TREE)) {
      equivalenceMode = EquivalenceMode.EXACT;
    } else {
      equivalenceMode =
          shape.op().isCommutative() ? EquivalenceMode.REORDER : EquivalenceMode.REGROUP;
    }
  }

  DenseSpecificationBuilder(Scenario scenario) {
    this(
        scenario,
        new Specification(scenario.ranks(), scenario.getSlotLayout(0).getSlotNames()),
        0,
        0);
  }

  Specification build() {
    specification.setElementBytes(reducer, shape.elementBytes());
    specification.setEquivalenceMode(reducer, equivalenceMode);
    if (shape.collective() == Collective.BARRIER) {
      specification.requireBarrier();
    }
    for (int rank = 0; rank < rankCount; rank++) {
      SlotLayout layout = slots.get(rank);
      for (int slot = 0; slot < layout.getSlotCount(); slot++) {
        specification.bindSlot(rank, firstSlot + slot, layout.getSlotBytes(slot));
      }
      for (int block = 0; block < layout.getInputBlockCount(); block++) {
        Extent input = layout.getInputExtent(block);
        specification.addInput(rank, firstSlot + input.slot(), input.offset(), input.bytes());
      }
      // The root of a broadcast may keep reading its buffer, so that is not an output.
      boolean isReadOnly = shape.collective() == Collective.BCAST && rank == shape.root();
      for (int block = 0; block < layout.getOutputBlockCount() && !isReadOnly; block++) {
        Extent output = layout.getOutputExtent(block);
        specification.expectOutput(
            rank,
            firstSlot + output.slot(),
            output.offset(),
            output.bytes(),
            getExpectedValue(rank, block));
      }
    }
    return specification;
  }

  private SymbolicValue getExpectedValue(int rank, int block) {
    return switch (shape.collective()) {
      case BCAST -> getInputValue(shape.root(), 0);
      case REDUCE, ALLREDUCE -> getReductionValue(0, rankCount, 0);
      case SCAN -> getReductionValue(0, rank + 1, 0);
      case EXSCAN -> getReductionValue(0, rank, 0);
      case REDUCE_SCATTER -> getReductionValue(0, rankCount, rank);
      case GATHER, GATHERV, ALLGATHER, ALLGATHERV -> getInputValue(block, 0);
      case SCATTER, SCATTERV -> getInputValue(shape.root(), rank);
      case ALLTOALL, ALLTOALLV, ALLTOALLW -> getInputValue(block, rank);
      case BARRIER, HALO, ROUTE -> throw new IllegalStateException("no blocks: " + shape);
    };
  }

  private SymbolicValue getInputValue(int sourceRank, int index) {
    Extent extent = slots.get(sourceRank).getInputExtent(index);
    return specification.getInputValue(sourceRank, firstSlot + extent.slot(), extent.offset());
  }

  private SymbolicValue getReductionValue(int first, int end, int block) {
    if (end - first == 1) {
      return getInputValue(first, block);
    }
    var subtree = new ReductionSubtree(first, end, block);
    SymbolicValue value = subtrees.get(subtree);
    if (value == null) {
      int split = CanonicalTree.split(shape.collective(), rankCount, first, end);
      value =
          getReductionValue(first, split, block)
              .reduce(getReductionValue(split, end, block), reducer);
      subtrees.put(subtree, value);
    }
    return value;
  }
}
