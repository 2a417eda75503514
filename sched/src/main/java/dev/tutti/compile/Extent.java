package dev.tutti.compile;

import dev.tutti.schedule.OperandAddress;
import java.util.List;

/**
 * A byte range in a slot. In a source DAG, scratch is one sparse address space; the compiler
 * allocates only the ranges that are still used after optimization.
 */
public record Extent(int slot, long offset, long bytes) implements Comparable<Extent> {
  /** The size of an extent that covers its slot, whatever the size of the memory bound to it. */
  public static final long WHOLE_SLOT = 1L << 62;

  /** The payload of an empty message, or an absent operand. */
  public static final Extent NONE = new Extent(OperandAddress.SCRATCH_SLOT, 0, 0);

  public long end() {
    return offset + bytes;
  }

  /** Returns the address of its first byte. */
  public OperandAddress toAddress() {
    return new OperandAddress(slot, offset);
  }

  public boolean isEmpty() {
    return bytes == 0;
  }

  boolean isScratch() {
    return slot == OperandAddress.SCRATCH_SLOT;
  }

  public Extent slice(long relativeOffset, long length) {
    return new Extent(slot, offset + relativeOffset, length);
  }

  public boolean overlaps(Extent other) {
    return slot == other.slot && Math.max(offset, other.offset) < Math.min(end(), other.end());
  }

  /** Whether {@code next} starts where this ends. */
  boolean adjoins(Extent next) {
    return slot == next.slot && end() == next.offset;
  }

  /** Appends this extent to {@code extents}, merging it with the last one if they are adjacent. */
  public void appendTo(List<Extent> extents) {
    if (!extents.isEmpty() && extents.getLast().adjoins(this)) {
      Extent last = extents.removeLast();
      extents.add(last.slice(0, last.bytes + bytes));
    } else if (!isEmpty()) {
      extents.add(this);
    }
  }

  @Override
  public int compareTo(Extent other) {
    if (slot != other.slot) {
      return Integer.compare(slot, other.slot);
    }
    return offset != other.offset
        ? Long.compare(offset, other.offset)
        : Long.compare(bytes, other.bytes);
  }

  // Explicit, because linking a record's generated equals() would delay the first call.
  @Override
  public boolean equals(Object other) {
    return other instanceof Extent that
        && slot == that.slot
        && offset == that.offset
        && bytes == that.bytes;
  }

  @Override
  public int hashCode() {
    return Long.hashCode((offset * 31 + bytes) * 31 + slot);
  }
}
