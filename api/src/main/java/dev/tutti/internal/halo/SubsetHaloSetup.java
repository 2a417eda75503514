package dev.tutti.internal.halo;

import static dev.tutti.internal.call.ArgumentChecks.invalidArgument;
import static dev.tutti.internal.call.ArgumentChecks.requireNonNull;

import dev.tutti.dsl.Picks;
import dev.tutti.engine.call.CallSignature;
import dev.tutti.hash.Hashes;
import dev.tutti.internal.call.CallCompiler;
import dev.tutti.internal.call.CompositeOperation;
import dev.tutti.internal.halo.HaloTopology.PeerBoundary;
import java.util.BitSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Selects some of a halo's ghosts, and sends their owners the positions of those in the parent's
 * lists.
 */
final class SubsetHaloSetup implements HaloSetup {
  private static final CallSignature SIGNATURE =
      new CallSignature(Hashes.mix(0, "subset"), () -> "subset(items)");

  private final HaloTopology parent;
  private final int[] ghosts;
  private final int[] owners;
  private final int[] listIndices;

  SubsetHaloSetup(HaloTopology parent, BitSet items) {
    if (requireNonNull(items, "items").length() > parent.itemCount()) {
      throw invalidArgument(
          "items marks item %d, but the halo has only %d", items.length() - 1, parent.itemCount());
    }
    this.parent = parent;
    var keptGhosts = IntStream.builder();
    var keptOwners = IntStream.builder();
    var keptListIndices = IntStream.builder();
    for (PeerBoundary boundary : parent.boundaries()) {
      for (int n = 0; n < boundary.ghosts().count(); n++) {
        int item = (int) boundary.ghosts().get(n);
        if (items.get(item)) {
          keptGhosts.add(item);
          keptOwners.add(boundary.peer());
          keptListIndices.add(n);
        }
      }
    }
    ghosts = keptGhosts.build().toArray();
    owners = keptOwners.build().toArray();
    listIndices = keptListIndices.build().toArray();
  }

  @Override
  public CallSignature getSignature() {
    return SIGNATURE;
  }

  @Override
  public void run(
      CompositeOperation<?> composite, CallCompiler compiler, Consumer<HaloTopology> then) {
    Picks[] shared = new Picks[compiler.getPlacement().size()];
    parent.boundaries().forEach(boundary -> shared[boundary.peer()] = boundary.shared());
    new GhostRegistration(parent.itemCount(), parent.ownedItems(), ghosts, owners, listIndices)
        .registerWithOwners(
            composite, compiler, (peer, listIndex) -> (int) shared[peer].get(listIndex), then);
  }
}
