package dev.tutti.memory;

import org.jspecify.annotations.Nullable;

/**
 * An immutable set of the objects in an array. Its table holds indices, which unlike the references
 * in an {@code IdentityHashMap} are stored without the garbage collector's write barrier.
 */
final class IdentitySet {
  private static final int SLOTS_PER_MEMBER = 4;
  private static final int MAX_SLOT_COUNT = Integer.MAX_VALUE - 8;

  private final Object[] members;

  /** One plus the index of a member, or 0; with linear probing. */
  private final int[] slots;

  private final boolean hasDuplicates;

  IdentitySet(Object[] members) {
    this.members = members;
    slots = new int[(int) Math.min((long) SLOTS_PER_MEMBER * members.length, MAX_SLOT_COUNT)];
    boolean anyOccupied = false;
    for (int index = 0; index < members.length; index++) {
      int slot = findSlot(members[index]);
      anyOccupied |= slots[slot] != 0;
      slots[slot] = index + 1;
    }
    hasDuplicates = anyOccupied;
  }

  boolean hasDuplicates() {
    return hasDuplicates;
  }

  boolean contains(@Nullable Object candidate) {
    return slots[findSlot(candidate)] != 0;
  }

  /** Returns the slot that holds {@code candidate}, or the empty one that would. */
  private int findSlot(@Nullable Object candidate) {
    long hash = Integer.toUnsignedLong(System.identityHashCode(candidate) * 0x9E3779B9);
    int slot = (int) ((hash * slots.length) >>> Integer.SIZE);
    while (slots[slot] != 0 && members[slots[slot] - 1] != candidate) {
      slot = slot + 1 == slots.length ? 0 : slot + 1;
    }
    return slot;
  }
}
