package dev.tutti.internal.call;

import dev.tutti.dsl.Pattern;
import dev.tutti.dsl.Pattern.Link;
import dev.tutti.dsl.Pattern.Part;
import dev.tutti.dsl.access.DslAccess;
import dev.tutti.memory.IndexedItems;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.memory.Views;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Fuses the packing of a halo's or route's messages into their sends and receives. Each message
 * that would be packed gets a slot of its own, after those of the fields, which is bound to a view
 * of its items. The algorithm then sees only contiguous messages.
 *
 * <p>The compiler does not know that these slots alias the fields. That is safe because no item is
 * both sent and received, or received twice. Items that are reduced may be, so they are not fused.
 */
public final class MessageViews {
  /** A run of a field's bytes if {@code items} is null. */
  private record MessagePart(int slot, long offset, long bytes, @Nullable IndexedItems items) {
    static MessagePart of(Part part) {
      return new MessagePart(
          part.slot(),
          part.picks().first() * part.itemBytes(),
          part.bytes(),
          part.picks().isRun() ? null : DslAccess.getIndexedItems(part.items()).coalesceRuns());
    }

    MemoryRegion select(MemoryRegion[] fields) {
      return items == null
          ? fields[slot].slice(offset, bytes)
          : Views.selectItems(fields[slot], items);
    }
  }

  private final int fieldCount;
  private final List<List<MessagePart>> messages = new ArrayList<>();
  private final Pattern pattern;

  /** Unless {@code fuses}, the pattern and the slots stay as they are. */
  MessageViews(Pattern source, int fieldCount, int rank, boolean fuses) {
    this.fieldCount = fieldCount;
    List<Link> links = new ArrayList<>(source.links().size());
    for (Link link : source.links()) {
      boolean fusesReceive = fuses && !source.reduces();
      boolean fusesSend = fusesReceive || (fuses && link.peer() != rank);
      links.add(
          new Link(
              link.peer(),
              fusesSend ? addMessage(link.sent()) : link.sent(),
              fusesReceive ? addMessage(link.received()) : link.received()));
    }
    pattern = new Pattern(links, source.reduces());
  }

  /** The pattern to compile. */
  Pattern getPattern() {
    return pattern;
  }

  /** Returns the memory for all slots of the pattern. */
  MemoryRegion[] bindSlots(MemoryRegion[] fields) {
    MemoryRegion[] slots = Arrays.copyOf(fields, fieldCount + messages.size());
    for (int n = 0; n < messages.size(); n++) {
      slots[fieldCount + n] = selectMessage(messages.get(n), fields);
    }
    return slots;
  }

  private static MemoryRegion selectMessage(List<MessagePart> message, MemoryRegion[] fields) {
    if (message.size() == 1) {
      return message.getFirst().select(fields);
    }
    List<MemoryRegion> parts = new ArrayList<>(message.size());
    for (MessagePart part : message) {
      parts.add(part.select(fields));
    }
    return Views.concat(parts);
  }

  /** Returns the parts that replace {@code parts} in the pattern. */
  private List<Part> addMessage(List<Part> parts) {
    if (parts.isEmpty() || (parts.size() == 1 && parts.getFirst().picks().isRun())) {
      return parts;
    }
    List<MessagePart> message = new ArrayList<>(parts.size());
    for (Part part : parts) {
      message.add(MessagePart.of(part));
    }
    messages.add(message);
    return List.of(Part.whole(fieldCount + messages.size() - 1, Part.bytesOf(parts)));
  }
}
