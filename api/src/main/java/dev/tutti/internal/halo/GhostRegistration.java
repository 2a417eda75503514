package dev.tutti.internal.halo;

import dev.tutti.data.Span;
import dev.tutti.dsl.Picks;
import dev.tutti.internal.call.CallCompiler;
import dev.tutti.internal.call.CompositeOperation;
import dev.tutti.internal.halo.HaloTopology.PeerBoundary;
import dev.tutti.internal.route.PeerRoute;
import dev.tutti.internal.route.RoutingTable;
import dev.tutti.internal.route.TargetIndex;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/** Sends a rank's ghosts to their owners, which then know the items that they share. */
final class GhostRegistration {
  private final int itemCount;
  private final Supplier<BitSet> ownedItems;
  private final int[] indices;
  private final int[] owners;
  private final int[] indicesAtOwners;

  /** The arrays have an entry for each ghost. */
  GhostRegistration(
      int itemCount,
      Supplier<BitSet> ownedItems,
      int[] indices,
      int[] owners,
      int[] indicesAtOwners) {
    this.itemCount = itemCount;
    this.ownedItems = ownedItems;
    this.indices = indices;
    this.owners = owners;
    this.indicesAtOwners = indicesAtOwners;
  }

  /**
   * Sends each ghost's index at its owner to that owner, and passes the topology to {@code then}.
   */
  void registerWithOwners(
      CompositeOperation<?> composite, CallCompiler compiler, Consumer<HaloTopology> then) {
    registerWithOwners(composite, compiler, (_, index) -> index, then);
  }

  /**
   * As above, where the owner computes an item's index as {@code indexOf(sourceRank, sentValue)}.
   */
  void registerWithOwners(
      CompositeOperation<?> composite,
      CallCompiler compiler,
      IntBinaryOperator indexOf,
      Consumer<HaloTopology> then) {
    RoutingTable.discover(
        composite,
        compiler,
        TargetIndex.of(owners, compiler.getPlacement().size()),
        routingTable -> {
          int[] requested = new int[routingTable.receivedCount()];
          composite.run(
              routingTable.bindToTargets(compiler, Span.of(indicesAtOwners), Span.of(requested)),
              () -> then.accept(createTopology(routingTable, requested, indexOf)));
        });
  }

  private HaloTopology createTopology(
      RoutingTable routingTable, int[] requested, IntBinaryOperator indexOf) {
    List<PeerBoundary> boundaries = new ArrayList<>();
    for (PeerRoute peerRoute : routingTable.peerRoutes()) {
      Picks shared =
          mapIndices(peerRoute.received(), n -> indexOf.applyAsInt(peerRoute.peer(), requested[n]));
      boundaries.add(
          new PeerBoundary(
              peerRoute.peer(), shared, mapIndices(peerRoute.elements(), n -> indices[n])));
    }
    return new HaloTopology(itemCount, boundaries, ownedItems);
  }

  private Picks mapIndices(Picks positions, IntUnaryOperator item) {
    int[] selected = new int[(int) positions.count()];
    for (int n = 0; n < selected.length; n++) {
      selected[n] = item.applyAsInt((int) positions.get(n));
    }
    return Picks.of(selected, itemCount);
  }
}
