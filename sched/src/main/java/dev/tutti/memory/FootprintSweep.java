package dev.tutti.memory;

import dev.tutti.memory.Overlaps.Overlap;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One search for overlaps. It splits regions into footprints, sweeps those of each array in address
 * order, and compares their shapes where their bounds intersect. That decides for contiguous and
 * regular regions without visiting their runs; the others are left to a {@link RunTable}.
 */
final class FootprintSweep {
  /** Listing a run costs about as much as this many comparisons of shapes. */
  private static final int COMPARISONS_PER_RUN = 2;

  private static final int FREE_COMPARISON_COUNT = 1024;

  private record Footprint(int owner, long address, StridedShape shape, boolean exact) {}

  private final MemoryRegion[] regions;
  private final IntPredicate isWritten;
  private final boolean findsRepeats;

  /** In order of first use, so that the same arguments give the same error. */
  private final List<List<Footprint>> groups = new ArrayList<>();

  private final IdentityHashMap<@Nullable Object, List<Footprint>> groupsByBase;
  private final BitSet undecidedRegions = new BitSet();
  private double comparisonBudget = FREE_COMPARISON_COUNT;

  /** If {@code findsRepeats}, a region may overlap itself. */
  FootprintSweep(MemoryRegion[] regions, IntPredicate isWritten, boolean findsRepeats) {
    this.regions = regions;
    this.isWritten = isWritten;
    this.findsRepeats = findsRepeats;
    groupsByBase = new IdentityHashMap<>(regions.length);
  }

  static boolean hasRepeats(MemoryRegion region) {
    return new FootprintSweep(new MemoryRegion[] {region}, _ -> true, true).findOverlap() != null;
  }

  @Nullable Overlap findOverlap() {
    for (int index = 0; index < regions.length; index++) {
      int owner = index;
      if (regions[owner].bytes() > 0) {
        regions[owner].forEachFootprint(
            0,
            regions[owner].bytes(),
            true,
            (base, address, shape, exact) ->
                addFootprint(base, new Footprint(owner, address, shape, exact)));
      }
    }
    for (List<Footprint> group : groups) {
      Overlap overlap = group.size() > 1 || findsRepeats ? sweep(group) : null;
      if (overlap != null) {
        return overlap;
      }
    }
    return undecidedRegions.isEmpty()
        ? null
        : RunTable.findOverlap(regions, undecidedRegions, isWritten, findsRepeats);
  }

  private void addFootprint(@Nullable Object base, Footprint footprint) {
    List<Footprint> group = groupsByBase.get(base);
    if (group == null) {
      group = new ArrayList<>(2);
      groupsByBase.put(base, group);
      groups.add(group);
    }
    group.add(footprint);
    StridedShape shape = footprint.shape;
    comparisonBudget += COMPARISONS_PER_RUN * (double) shape.bytes() / shape.getRunBytes();
  }

  private @Nullable Overlap sweep(List<Footprint> group) {
    group.sort(Comparator.comparingLong(Footprint::address));
    List<Footprint> active = new ArrayList<>();
    for (Footprint next : group) {
      if (findsRepeats && !next.exact) {
        undecidedRegions.set(next.owner);
      } else if (findsRepeats && next.shape.hasRepeats()) {
        return Overlap.of(next.owner, next.owner);
      }
      active.removeIf(earlier -> earlier.address + earlier.shape.extent() <= next.address);
      comparisonBudget -= active.size();
      if (comparisonBudget < 0) {
        group.forEach(footprint -> undecidedRegions.set(footprint.owner));
        return null;
      }
      for (Footprint earlier : active) {
        if (mayConflict(earlier, next)) {
          if (earlier.exact && next.exact) {
            return Overlap.of(earlier.owner, next.owner);
          }
          undecidedRegions.set(earlier.owner);
          undecidedRegions.set(next.owner);
        }
      }
      active.add(next);
    }
    return null;
  }

  private boolean mayConflict(Footprint one, Footprint other) {
    return (findsRepeats || one.owner != other.owner)
        && (isWritten.test(one.owner) || isWritten.test(other.owner))
        && one.shape.intersects(other.shape, other.address - one.address);
  }
}
