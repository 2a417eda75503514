package dev.tutti.dsl;

import dev.tutti.memory.IndexedItems;

/** The index list that {@link Rank#pack} and {@link Rank#unpack} take. Immutable. */
public final class Items {
  private final IndexedItems indexedItems;

  Items(IndexedItems indexedItems) {
    this.indexedItems = indexedItems;
  }

  /** The same items, prepared so that long runs of adjacent ones are copied at once. */
  public Items coalesceRuns() {
    return new Items(indexedItems.coalesceRuns());
  }

  IndexedItems getIndexedItems() {
    return indexedItems;
  }
}
