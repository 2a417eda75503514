package dev.tutti.internal.halo;

import dev.tutti.data.Datatype;
import dev.tutti.dsl.Picks;
import dev.tutti.internal.call.WideAccumulator;
import dev.tutti.internal.halo.HaloTopology.PeerBoundary;
import dev.tutti.memory.IndexedItems;
import dev.tutti.memory.Reducer;
import dev.tutti.schedule.OperandAddress;
import dev.tutti.schedule.StagedScheduleBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The FLOAT32 copy in which a field of 16-bit floats is accumulated. It holds only the shared items
 * and then the ghosts, so its cost does not depend on the size of the field.
 */
final class WidenedField {
  /** Indices in the field: distinct, and in ascending order. */
  private final int[] sharedIndices;

  /** The field index of each item of the copy. */
  private final int[] copiedIndices;

  private final List<PeerBoundary> boundaries = new ArrayList<>();

  WidenedField(HaloTopology topology) {
    sharedIndices =
        topology.boundaries().stream()
            .flatMapToInt(boundary -> streamIndices(boundary.shared()))
            .sorted()
            .distinct()
            .toArray();
    IntStream ghostIndices =
        topology.boundaries().stream().flatMapToInt(boundary -> streamIndices(boundary.ghosts()));
    copiedIndices = IntStream.concat(Arrays.stream(sharedIndices), ghostIndices).toArray();
    long firstGhost = sharedIndices.length;
    for (PeerBoundary boundary : topology.boundaries()) {
      int[] shared =
          streamIndices(boundary.shared())
              .map(index -> Arrays.binarySearch(sharedIndices, index))
              .toArray();
      Picks ghosts = Picks.run(firstGhost, boundary.ghosts().count());
      boundaries.add(
          new PeerBoundary(boundary.peer(), Picks.of(shared, sharedIndices.length), ghosts));
      firstGhost = ghosts.limit();
    }
  }

  /** The topology's boundaries, with indices into the copy. */
  List<PeerBoundary> getBoundaries() {
    return boundaries;
  }

  /**
   * Adds the steps that fill the copy of {@code slot} and round it back, and redirects the slot to
   * the copy.
   */
  void addConversions(
      StagedScheduleBuilder builder, int slot, Datatype type, List<Reducer> reducers) {
    var accumulator = new WideAccumulator(type, reducers);
    var field = new OperandAddress(slot, 0);
    long copiedBytes = copiedIndices.length * type.byteSize();
    OperandAddress copy = builder.redirectSlot(slot, WideAccumulator.SIZE_RATIO * copiedBytes);
    var prologue = builder.getPrologue();
    prologue.addPack(
        WideAccumulator.locateInput(copy, copiedBytes),
        field,
        new IndexedItems(copiedIndices, type.byteSize()).coalesceRuns());
    accumulator.addWidening(prologue, copy, copiedBytes);
    var epilogue = builder.getEpilogue();
    accumulator.addNarrowing(epilogue, copy, sharedIndices.length * type.byteSize());
    epilogue.addUnpack(
        field, copy, new IndexedItems(sharedIndices, type.byteSize()).coalesceRuns());
  }

  private static IntStream streamIndices(Picks indices) {
    return IntStream.range(0, (int) indices.count()).map(n -> (int) indices.get(n));
  }
}
