package dev.tutti.algorithms.pattern;

import dev.tutti.dsl.Pattern.Link;
import dev.tutti.dsl.Pattern.Part;
import dev.tutti.dsl.Rank;
import dev.tutti.dsl.Region;
import java.util.List;

/** Packs and unpacks the parts of a halo or route message, between their fields and one buffer. */
public final class MessagePacking {
  private MessagePacking() {}

  /** Returns the parts as one contiguous region, packing them unless they are a single run. */
  public static Region prepareSendRegion(Rank me, List<Part> parts) {
    return isContiguous(parts)
        ? parts.getFirst().region(me)
        : pack(me, parts, allocateBuffer(me, parts));
  }

  /** Whether the message can be received directly into its field, without unpacking. */
  public static boolean canReceiveDirectly(Rank me, Link link) {
    return isContiguous(link.received()) && !me.pattern().reduces();
  }

  public static Region allocateBuffer(Rank me, List<Part> parts) {
    return me.scratch(Part.bytesOf(parts));
  }

  /** Returns the buffer. */
  public static Region pack(Rank me, List<Part> parts, Region buffer) {
    long offset = 0;
    for (Part part : parts) {
      Region slice = buffer.slice(offset, part.bytes());
      offset += part.bytes();
      if (part.picks().isRun()) {
        me.copy(part.region(me), slice);
      } else {
        me.pack(part.region(me), part.items().coalesceRuns(), slice).disjoint();
      }
    }
    return buffer;
  }

  /** Reductions are applied in the order in which they are recorded; other parts in any order. */
  public static void unpack(Rank me, Region buffer, List<Part> parts) {
    boolean reduces = me.pattern().reduces();
    long offset = 0;
    for (Part part : parts) {
      Region slice = buffer.slice(offset, part.bytes());
      offset += part.bytes();
      Region field = part.region(me);
      if (reduces && part.picks().isRun()) {
        me.reduce(field, slice, field, part.slot());
      } else if (reduces) {
        me.unpackAndReduce(slice, field, part.items(), part.slot());
      } else if (part.picks().isRun()) {
        me.copy(slice, field);
      } else {
        me.unpack(slice, field, part.items().coalesceRuns()).disjoint();
      }
    }
  }

  private static boolean isContiguous(List<Part> parts) {
    return parts.size() == 1 && parts.getFirst().picks().isRun();
  }
}
