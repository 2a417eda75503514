package dev.tutti.verify;

import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Pattern;
import dev.tutti.dsl.Pattern.Link;
import dev.tutti.dsl.Pattern.Part;
import dev.tutti.dsl.Picks;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Generates the halo or route pattern of a scenario. Ranks form a ring with chords, like the blocks
 * of a periodic grid. Adjacent ranks exchange contiguous runs, and the others index lists.
 *
 * <p>An uneven scenario covers every case: links from a rank to itself, one-way links, runs that
 * match lists and, in a halo, two fields with different item sizes.
 */
record SamplePattern(Scenario scenario) {
  /** Larger messages have wider items, so that verification time is independent of the size. */
  private static final int MAX_ITEMS = 16;

  private static final int SECOND_FIELD_BYTES = 3;

  Pattern createPattern(int rank) {
    boolean reduces = scenario.shape().op() != null;
    List<Link> links = new ArrayList<>();
    int ghostStride = 4 * getBaseItemCount() + 1;
    for (int peer : getNeighbors(rank)) {
      // All neighbours read the same owned items; each has its own ghost range after those.
      Picks sent = createIndices(getItemCount(rank, peer), 0, isContiguous(rank, peer, 0));
      Picks received =
          createIndices(
              getItemCount(peer, rank),
              ghostStride * (links.size() + 1),
              isContiguous(rank, peer, 1));
      var link = new Link(peer, createParts(0, sent), createParts(isHalo() ? 0 : 1, received));
      links.add(reduces ? link.reversed() : link);
    }
    return new Pattern(links, reduces);
  }

  List<String> getSlotNames() {
    return isHalo() ? List.of("field", "other") : List.of("in", "out");
  }

  private int[] getNeighbors(int rank) {
    int row = (int) Math.sqrt(scenario.ranks());
    return IntStream.of(-row, -1, scenario.uneven() ? 0 : 1, 1, row)
        .map(distance -> Math.floorMod(rank + distance, scenario.ranks()))
        .distinct()
        .sorted()
        .toArray();
  }

  private int getBaseItemCount() {
    return (int) Math.min(scenario.shape().count(), MAX_ITEMS);
  }

  private int getItemCount(int from, int to) {
    return scenario.uneven()
        ? (int) (getBaseItemCount() * ((2L * from + 4L * to + 3) % 5) / 2)
        : getBaseItemCount();
  }

  private boolean isContiguous(int rank, int peer, int side) {
    if (scenario.uneven()) {
      return (rank + 2 * peer + side * (rank / 3)) % 3 == 0;
    }
    int distance = Math.floorMod(peer - rank, scenario.ranks());
    return distance == 1 || distance == scenario.ranks() - 1;
  }

  private static Picks createIndices(int count, int first, boolean contiguous) {
    int[] stridedDescending =
        IntStream.range(0, count).map(i -> first + 2 * (count - 1 - i)).toArray();
    return contiguous ? Picks.run(first, count) : Picks.of(stridedDescending, first + 2 * count);
  }

  private List<Part> createParts(int slot, Picks indices) {
    if (indices.count() == 0) {
      return List.of();
    }
    long width = Math.ceilDiv(scenario.shape().count(), getBaseItemCount());
    var part = new Part(slot, width * scenario.shape().elementBytes(), indices);
    boolean twoFields = isHalo() && scenario.uneven() && getBaseItemCount() % 2 == 1;
    return twoFields ? List.of(part, new Part(1, SECOND_FIELD_BYTES, indices)) : List.of(part);
  }

  private boolean isHalo() {
    return scenario.shape().collective() == Collective.HALO;
  }
}
