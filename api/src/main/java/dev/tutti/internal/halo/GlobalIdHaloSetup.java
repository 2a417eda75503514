package dev.tutti.internal.halo;

import static dev.tutti.internal.call.ArgumentChecks.invalidArgument;
import static dev.tutti.internal.call.ArgumentChecks.requireNonNull;

import dev.tutti.data.Span;
import dev.tutti.engine.call.CallSignature;
import dev.tutti.hash.Hashes;
import dev.tutti.internal.call.CallCompiler;
import dev.tutti.internal.call.CompositeOperation;
import dev.tutti.internal.route.RoutingTable;
import dev.tutti.internal.route.TargetIndex;
import java.util.BitSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Finds the owners of ghosts through a distributed directory. A hash of each global id selects its
 * directory rank, so the shards have similar sizes. Owners register their ids there, and the ranks
 * with ghosts look them up.
 */
public final class GlobalIdHaloSetup implements HaloSetup {
  private static final CallSignature SIGNATURE =
      new CallSignature(Hashes.mix(0, "halo by ids"), () -> "halo(ids, ghosts)");

  /** The items of one kind, owned or ghost, in the field's order. */
  @SuppressWarnings("ArrayRecordComponent") // Millions of ids must not be boxed.
  private record IndexedIds(long[] ids, int[] indices) {
    static IndexedIds of(long[] allIds, BitSet ghosts, boolean isGhost) {
      int count = 0;
      for (int index = 0; index < allIds.length; index++) {
        count += allIds[index] >= 0 && ghosts.get(index) == isGhost ? 1 : 0;
      }
      var entries = new IndexedIds(new long[count], new int[count]);
      for (int index = 0, n = 0; n < count; index++) {
        if (allIds[index] >= 0 && ghosts.get(index) == isGhost) {
          entries.ids[n] = allIds[index];
          entries.indices[n++] = index;
        }
      }
      return entries;
    }

    TargetIndex findDirectoryRanks(int rankCount) {
      int[] directoryRanks = new int[ids.length];
      for (int n = 0; n < ids.length; n++) {
        directoryRanks[n] = (int) Math.unsignedMultiplyHigh(Hashes.mix(0, ids[n]), rankCount);
      }
      return TargetIndex.of(directoryRanks, rankCount);
    }
  }

  private final int itemCount;
  private final IndexedIds owned;
  private final IndexedIds ghosts;

  public GlobalIdHaloSetup(long[] ids, BitSet ghosts) {
    itemCount = requireNonNull(ids, "ids").length;
    if (requireNonNull(ghosts, "ghosts").length() > itemCount) {
      throw invalidArgument(
          "ghosts marks item %d, but there are only %d ids", ghosts.length() - 1, itemCount);
    }
    this.owned = IndexedIds.of(ids, ghosts, false);
    this.ghosts = IndexedIds.of(ids, ghosts, true);
  }

  @Override
  public CallSignature getSignature() {
    return SIGNATURE;
  }

  @Override
  public void run(
      CompositeOperation<?> composite, CallCompiler compiler, Consumer<HaloTopology> then) {
    sendToDirectory(
        composite,
        compiler,
        owned,
        (routingTable, ids) -> {
          int[] indices = new int[ids.length];
          composite.run(
              routingTable.bindToTargets(compiler, Span.of(owned.indices), Span.of(indices)),
              () ->
                  lookUpGhosts(
                      composite, compiler, new DirectoryShard(routingTable, ids, indices), then));
        });
  }

  private void lookUpGhosts(
      CompositeOperation<?> composite,
      CallCompiler compiler,
      DirectoryShard shard,
      Consumer<HaloTopology> then) {
    sendToDirectory(
        composite,
        compiler,
        ghosts,
        (routingTable, ids) -> {
          long[] addresses = new long[ghosts.ids.length];
          composite.run(
              routingTable.bindFromTargets(
                  compiler, Span.of(shard.findOwners(routingTable, ids)), Span.of(addresses)),
              () -> createRegistration(addresses).registerWithOwners(composite, compiler, then));
        });
  }

  /**
   * Sends each id to its directory rank, where {@code then} gets the routing table and the received
   * ids.
   */
  private static void sendToDirectory(
      CompositeOperation<?> composite,
      CallCompiler compiler,
      IndexedIds entries,
      BiConsumer<RoutingTable, long[]> then) {
    RoutingTable.discover(
        composite,
        compiler,
        entries.findDirectoryRanks(compiler.getPlacement().size()),
        routingTable -> {
          long[] ids = new long[routingTable.receivedCount()];
          composite.run(
              routingTable.bindToTargets(compiler, Span.of(entries.ids), Span.of(ids)),
              () -> then.accept(routingTable, ids));
        });
  }

  private GhostRegistration createRegistration(long[] addresses) {
    int[] owners = new int[addresses.length];
    int[] indices = new int[addresses.length];
    for (int n = 0; n < addresses.length; n++) {
      owners[n] = (int) (addresses[n] >>> Integer.SIZE);
      indices[n] = (int) addresses[n];
    }
    var ownedItems = new BitSet(itemCount);
    for (int index : owned.indices) {
      ownedItems.set(index);
    }
    return new GhostRegistration(itemCount, () -> ownedItems, ghosts.indices, owners, indices);
  }
}
