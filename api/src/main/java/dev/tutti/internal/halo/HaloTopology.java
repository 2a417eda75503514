package dev.tutti.internal.halo;

import dev.tutti.dsl.Picks;
import java.util.BitSet;
import java.util.List;
import java.util.function.Supplier;

/**
 * One rank's part of a halo. No ghost is also shared, and none is listed twice.
 *
 * @param itemCount the number of elements in each field
 * @param boundaries in ascending order of rank; those with no shared items and no ghosts are
 *     removed
 * @param ownedItems the items that this rank owns, shared or not; computed on demand
 */
record HaloTopology(int itemCount, List<PeerBoundary> boundaries, Supplier<BitSet> ownedItems) {
  /**
   * Entry n of {@code shared} corresponds to entry n of the peer's {@code ghosts} for this rank.
   */
  record PeerBoundary(int peer, Picks shared, Picks ghosts) {
    boolean isEmpty() {
      return shared.count() == 0 && ghosts.count() == 0;
    }
  }

  HaloTopology {
    boundaries = boundaries.stream().filter(boundary -> !boundary.isEmpty()).toList();
  }
}
