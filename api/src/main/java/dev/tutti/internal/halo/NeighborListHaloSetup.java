package dev.tutti.internal.halo;

import static dev.tutti.internal.call.ArgumentChecks.invalidArgument;
import static dev.tutti.internal.call.ArgumentChecks.requireNonNull;

import dev.tutti.Halo.Neighbour;
import dev.tutti.data.Span;
import dev.tutti.dsl.Picks;
import dev.tutti.engine.call.CallSignature;
import dev.tutti.hash.Hashes;
import dev.tutti.internal.call.ArgumentChecks;
import dev.tutti.internal.call.CallCompiler;
import dev.tutti.internal.call.CompositeOperation;
import dev.tutti.internal.halo.HaloTopology.PeerBoundary;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Builds the topology from explicit lists, and checks them against each neighbour's lists: by
 * length, and item by item if there are global ids.
 */
public final class NeighborListHaloSetup implements HaloSetup {
  private final HaloTopology topology;
  private final long @Nullable [] ids;

  public NeighborListHaloSetup(int itemCount, List<Neighbour> neighbours, int rankCount) {
    this(itemCount, neighbours, rankCount, null);
  }

  public NeighborListHaloSetup(long[] ids, List<Neighbour> neighbours, int rankCount) {
    this(requireNonNull(ids, "ids").length, neighbours, rankCount, ids.clone());
  }

  private NeighborListHaloSetup(
      int itemCount, List<Neighbour> neighbours, int rankCount, long @Nullable [] ids) {
    if (itemCount < 0) {
      throw invalidArgument("items is %d, but must not be negative", itemCount);
    }
    List<PeerBoundary> boundaries = new ArrayList<>();
    var listed = new BitSet();
    for (Neighbour neighbour : requireNonNull(neighbours, "neighbours")) {
      int peer = requireNonNull(neighbour, "a neighbour").rank();
      ArgumentChecks.requireRank(peer, "a neighbour's rank", rankCount);
      if (listed.get(peer)) {
        throw invalidArgument("rank %d is listed as a neighbour twice", peer);
      }
      listed.set(peer);
      boundaries.add(
          new PeerBoundary(
              peer,
              copyIndices(neighbour.shared(), "shared", peer, itemCount),
              copyIndices(neighbour.ghosts(), "ghosts", peer, itemCount)));
    }
    boundaries.sort(Comparator.comparingInt(PeerBoundary::peer));
    BitSet ownedItems = requireUniqueOwners(boundaries);
    ownedItems.flip(0, itemCount);
    topology = new HaloTopology(itemCount, boundaries, () -> ownedItems);
    this.ids = ids;
  }

  private static Picks copyIndices(int[] list, String name, int peer, int itemCount) {
    int[] copy = requireNonNull(list, name + " for rank " + peer).clone();
    for (int n = 0; n < copy.length; n++) {
      if (copy[n] < 0 || copy[n] >= itemCount) {
        throw invalidArgument(
            "%s[%d] for rank %d is %d, but there are %d items", name, n, peer, copy[n], itemCount);
      }
    }
    return Picks.of(copy, itemCount);
  }

  /** Throws if a ghost is listed twice or is also shared. Returns the set of ghosts. */
  private static BitSet requireUniqueOwners(List<PeerBoundary> boundaries) {
    var ghosts = new BitSet();
    for (PeerBoundary boundary : boundaries) {
      for (int n = 0; n < boundary.ghosts().count(); n++) {
        int item = (int) boundary.ghosts().get(n);
        if (ghosts.get(item)) {
          throw invalidArgument(
              "item %d is listed as a ghost twice, the second time for rank %d",
              item, boundary.peer());
        }
        ghosts.set(item);
      }
    }
    for (PeerBoundary boundary : boundaries) {
      for (int n = 0; n < boundary.shared().count(); n++) {
        if (ghosts.get((int) boundary.shared().get(n))) {
          throw invalidArgument(
              "item %d is a ghost, but is also shared with rank %d",
              boundary.shared().get(n), boundary.peer());
        }
      }
    }
    return ghosts;
  }

  @Override
  public CallSignature getSignature() {
    String call = ids == null ? "halo(items, neighbours)" : "halo(ids, neighbours)";
    return new CallSignature(Hashes.mix(0, call), () -> call);
  }

  @Override
  public void run(
      CompositeOperation<?> composite, CallCompiler compiler, Consumer<HaloTopology> then) {
    long[] shared = new long[compiler.getPlacement().size()];
    long[] remoteCounts = new long[shared.length];
    topology.boundaries().forEach(boundary -> shared[boundary.peer()] = boundary.shared().count());
    Runnable finish =
        () -> composite.run(compiler.getInternalCalls().barrier(), () -> then.accept(topology));
    composite.run(
        compiler.getInternalCalls().allToAll(Span.of(shared), Span.of(remoteCounts)),
        () -> {
          compareLengths(remoteCounts, compiler.getRank());
          if (ids == null) {
            finish.run();
          } else {
            compareIds(composite, compiler, ids, finish);
          }
        });
  }

  private void compareLengths(long[] remoteCounts, int rank) {
    long[] expected = new long[remoteCounts.length];
    topology
        .boundaries()
        .forEach(boundary -> expected[boundary.peer()] = boundary.ghosts().count());
    for (int peer = 0; peer < remoteCounts.length; peer++) {
      if (remoteCounts[peer] != expected[peer]) {
        throw invalidArgument(
            "the lists disagree: rank %d shares %d items with rank %d, which lists %d ghosts of it",
            peer, remoteCounts[peer], rank, expected[peer]);
      }
    }
  }

  /** Synchronizes a copy of the ids, which changes none of them if the lists agree. */
  private void compareIds(
      CompositeOperation<?> composite, CallCompiler compiler, long[] localIds, Runnable then) {
    long[] remoteIds = localIds.clone();
    composite.run(
        new HaloFieldBinder(topology, compiler.withoutOverrides().getHaloCompiler())
            .bind(null, Span.of(remoteIds)),
        () -> {
          for (PeerBoundary boundary : topology.boundaries()) {
            for (int n = 0; n < boundary.ghosts().count(); n++) {
              int item = (int) boundary.ghosts().get(n);
              if (localIds[item] != remoteIds[item]) {
                throw invalidArgument(
                    "the lists disagree at index %d: rank %d shares id %d with rank %d, whose ghost has id %d",
                    n, boundary.peer(), remoteIds[item], compiler.getRank(), localIds[item]);
              }
            }
          }
          then.run();
        });
  }
}
