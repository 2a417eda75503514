package dev.tutti.dsl;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One region per rank. Block numbers are taken modulo the rank count. */
public final class Blocks {
  private final int size;
  private final int ownRank;

  /**
   * If not null, the blocks are even parts of this region, so {@link #range} takes constant time.
   */
  private final @Nullable Region whole;

  private final List<Region> blockList;

  Blocks(Region whole, int size, int ownRank) {
    this.size = size;
    this.ownRank = ownRank;
    this.whole = whole;
    blockList = List.of();
  }

  Blocks(List<Region> blockList, int ownRank) {
    size = blockList.size();
    this.ownRank = ownRank;
    whole = null;
    this.blockList = blockList;
  }

  /** Returns the block of {@code rank}. */
  public Region of(int rank) {
    int block = Math.floorMod(rank, size);
    return whole == null ? blockList.get(block) : whole.part(block, size);
  }

  /** Returns the block of {@code peer}. */
  public Region of(Peer peer) {
    return of(peer.rank());
  }

  /**
   * Returns a block relative to this rank: {@code at(0)} is its own, {@code at(-1)} the previous
   * rank's.
   */
  public Region at(int distance) {
    return of(ownRank + distance);
  }

  /** Returns the blocks of {@code count} consecutive ranks as one region. */
  public Region range(int firstRank, int count) {
    if (count < 0 || count > size) {
      throw new IllegalArgumentException(
          "count is %d, but must be from 0 to the block count %d".formatted(count, size));
    }
    int first = Math.floorMod(firstRank, size);
    int wrapped = count - (size - first);
    if (wrapped > 0) {
      return Region.join(List.of(range(first, count - wrapped), range(0, wrapped)));
    }
    return whole == null
        ? Region.join(blockList.subList(first, first + count))
        : whole.parts(first, first + count, size);
  }

  /** Returns all blocks, in rank order, as one region. */
  public Region all() {
    return size == 1 ? of(0) : range(0, size);
  }

  /**
   * Splits {@code region}, whose size equals these blocks' total, into blocks of the same sizes.
   */
  Blocks over(Region region) {
    if (whole != null) {
      return new Blocks(region, size, ownRank);
    }
    List<Region> blocks = new ArrayList<>(size);
    long first = 0;
    for (Region block : blockList) {
      blocks.add(region.slice(first, block.count()));
      first += block.count();
    }
    return new Blocks(blocks, ownRank);
  }
}
