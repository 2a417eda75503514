package dev.tutti.internal.halo;

import static dev.tutti.internal.call.ArgumentChecks.invalidArgument;

import dev.tutti.hash.Hashes;
import dev.tutti.internal.route.RoutingTable;

/**
 * One rank's shard of the directory of {@link GlobalIdHaloSetup}. Its open-addressing table stores
 * only indices into {@link #ids}, which takes a quarter of the memory of a map from ids to owners.
 */
final class DirectoryShard {
  private static final long MAX_TABLE_LENGTH = Integer.MAX_VALUE - 7;

  private final RoutingTable routingTable;
  private final long[] ids;
  private final int[] indices;

  /** An index into {@link #ids} plus one, or 0 for an empty slot. */
  private final int[] table;

  /**
   * {@code ids} were received through {@code routingTable}; {@code indices} has each one's index at
   * its owner.
   */
  DirectoryShard(RoutingTable routingTable, long[] ids, int[] indices) {
    this.routingTable = routingTable;
    this.ids = ids;
    this.indices = indices;
    table = new int[(int) Math.min(2L * ids.length + 1, MAX_TABLE_LENGTH)];
    for (int n = 0; n < ids.length; n++) {
      int slot = findSlot(ids[n]);
      int existing = table[slot] - 1;
      if (existing >= 0) {
        throw invalidArgument(
            "id %d has two owners: item %d of rank %d, and item %d of rank %d",
            ids[n],
            indices[existing],
            routingTable.findSource(existing),
            indices[n],
            routingTable.findSource(n));
      }
      table[slot] = n + 1;
    }
  }

  /**
   * Returns, for each requested id, its owner's rank in the high 32 bits and its index there in the
   * low 32.
   */
  long[] findOwners(RoutingTable requestRouting, long[] requestedIds) {
    long[] addresses = new long[requestedIds.length];
    for (int n = 0; n < requestedIds.length; n++) {
      int found = table[findSlot(requestedIds[n])] - 1;
      if (found < 0) {
        throw invalidArgument(
            "id %d has no owner, but is a ghost on rank %d",
            requestedIds[n], requestRouting.findSource(n));
      }
      addresses[n] = (long) routingTable.findSource(found) << Integer.SIZE | indices[found];
    }
    return addresses;
  }

  /**
   * Returns the slot that holds {@code id}, or the empty slot for it. The hash seed differs from
   * the one that chose this shard.
   */
  private int findSlot(long id) {
    int slot = (int) Math.unsignedMultiplyHigh(Hashes.mix(1, id), table.length);
    while (table[slot] != 0 && ids[table[slot] - 1] != id) {
      slot = slot + 1 == table.length ? 0 : slot + 1;
    }
    return slot;
  }
}
