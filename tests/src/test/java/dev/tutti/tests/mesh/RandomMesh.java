package dev.tutti.tests.mesh;

import dev.tutti.Communicator;
import dev.tutti.Halo;
import dev.tutti.Halo.Neighbour;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** The items of all ranks: the sequential reference for halos. */
final class RandomMesh {
  record MeshItem(long id, boolean ghost) {}

  record ItemLocation(int rank, int index) {}

  private final List<List<MeshItem>> items = new ArrayList<>();
  private final Map<Long, ItemLocation> owners = new HashMap<>();

  /**
   * Ghosts may repeat or have a local owner. About half of the meshes have runs of consecutive
   * items.
   */
  RandomMesh(int rankCount, long seed) {
    var random = new Random(seed);
    boolean isContiguous = random.nextBoolean();
    int maxItemCount = seed % 5 == 0 ? 6000 : 12;
    List<Long> ids = new ArrayList<>();
    for (int rank = 0; rank < rankCount; rank++) {
      items.add(new ArrayList<>());
      for (int remaining = random.nextInt(4) == 0 ? 0 : random.nextInt(maxItemCount);
          remaining > 0;
          remaining--) {
        ids.add(
            ids.isEmpty() ? 0 : isContiguous ? ids.size() : random.nextLong(Long.MAX_VALUE) + 1);
        items.get(rank).add(new MeshItem(ids.getLast(), false));
      }
    }
    for (int rank = 0; rank < rankCount; rank++) {
      List<MeshItem> localItems = items.get(rank);
      int start = random.nextInt(maxItemCount * rankCount);
      for (int n = 0, count = ids.isEmpty() ? 0 : random.nextInt(maxItemCount); n < count; n++) {
        localItems.add(
            new MeshItem(
                ids.get(isContiguous ? (start + n) % ids.size() : random.nextInt(ids.size())),
                true));
      }
      if (!isContiguous) {
        localItems.addAll(
            List.of(
                new MeshItem(-1, true),
                new MeshItem(-1, false),
                new MeshItem(Long.MIN_VALUE, false)));
        Collections.shuffle(localItems, random);
      }
      for (int index = 0; index < localItems.size(); index++) {
        if (!localItems.get(index).ghost) {
          owners.put(localItems.get(index).id, new ItemLocation(rank, index));
        }
      }
    }
  }

  int getItemCount(int rank) {
    return items.get(rank).size();
  }

  boolean isGhost(int rank, int index) {
    MeshItem item = items.get(rank).get(index);
    return item.ghost && item.id >= 0;
  }

  /** Returns the owner of a ghost, and otherwise the item itself. */
  ItemLocation findOwner(int rank, int index) {
    return isGhost(rank, index)
        ? owners.get(items.get(rank).get(index).id)
        : new ItemLocation(rank, index);
  }

  /** Returns the ghosts in accumulation order. */
  List<ItemLocation> findGhostsOwnedBy(int owner) {
    List<ItemLocation> ghosts = new ArrayList<>();
    for (int rank = 0; rank < items.size(); rank++) {
      for (int index = 0; index < getItemCount(rank); index++) {
        if (isGhost(rank, index) && findOwner(rank, index).rank == owner) {
          ghosts.add(new ItemLocation(rank, index));
        }
      }
    }
    return ghosts;
  }

  /** Creates the halo with one of the three overloads that take a mesh. */
  Halo createHalo(Communicator world, int overloadIndex) {
    int rank = world.rank();
    long[] ids = items.get(rank).stream().mapToLong(MeshItem::id).toArray();
    var ghosts = new BitSet();
    IntStream.range(0, ids.length)
        .forEach(index -> ghosts.set(index, items.get(rank).get(index).ghost));
    List<Neighbour> neighbours = new ArrayList<>();
    for (int peer = world.size() - 1; peer >= 0; peer--) {
      int other = peer;
      int[] shared =
          findGhostIndices(other, rank).map(index -> findOwner(other, index).index).toArray();
      neighbours.add(new Neighbour(other, shared, findGhostIndices(rank, other).toArray()));
    }
    var pending =
        switch (overloadIndex % 3) {
          case 0 -> world.halo(ids, ghosts);
          case 1 -> world.halo(ids.length, neighbours);
          default -> world.halo(ids, neighbours);
        };
    // The call must have copied its arguments.
    Arrays.fill(ids, 7);
    ghosts.clear();
    neighbours.forEach(neighbour -> Arrays.fill(neighbour.shared(), -1));
    return pending.join();
  }

  private IntStream findGhostIndices(int rank, int owner) {
    return IntStream.range(0, getItemCount(rank))
        .filter(index -> isGhost(rank, index) && findOwner(rank, index).rank == owner);
  }
}
