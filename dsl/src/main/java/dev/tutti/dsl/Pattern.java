package dev.tutti.dsl;

import java.util.List;

/**
 * The communication pattern of one rank in a halo or route: everything that its schedule depends
 * on, and none of its memory. No item is both sent and received, and none is received twice unless
 * it is reduced.
 *
 * @param links in ascending order of peer rank; may include this rank
 * @param reduces whether received items are reduced into the field, in link order, by the reducer
 *     whose index equals their slot
 */
public record Pattern(List<Link> links, boolean reduces) {
  /**
   * The message to one peer and the message from it. Each sent part has the size of the peer's
   * corresponding received part. A direction without parts has no message.
   */
  public record Link(int peer, List<Part> sent, List<Part> received) {
    public Link reversed() {
      return new Link(peer, received, sent);
    }
  }

  /** A selection of items from the field that is bound to {@code slot}. */
  public record Part(int slot, long itemBytes, Picks picks) {
    /** Returns a part that covers a whole slot of size {@code bytes}. */
    public static Part whole(int slot, long bytes) {
      return new Part(slot, 1, Picks.run(0, bytes));
    }

    public static long bytesOf(List<Part> parts) {
      long bytes = 0;
      for (Part part : parts) {
        bytes += part.bytes();
      }
      return bytes;
    }

    public long bytes() {
      return picks.count() * itemBytes;
    }

    /**
     * Returns the items' memory if they are contiguous, otherwise the field that {@link #items}
     * indexes.
     */
    public Region region(Rank me) {
      return me.slot(slot, reach()).slice(offset(), reach() - offset());
    }

    /** Returns the index list; valid only if the items are not contiguous. */
    public Items items() {
      return new Items(picks.items(itemBytes));
    }

    /** Returns the minimum size of the slot in bytes. */
    public long reach() {
      return picks.limit() * itemBytes;
    }

    private long offset() {
      return picks.first() * itemBytes;
    }
  }
}
