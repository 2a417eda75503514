package dev.tutti.schedule;

/**
 * The start address of an operand. Slots are bound to memory when an operation starts, so one
 * schedule works with any spans. The component names are part of the JSON formats.
 *
 * @param slot an index into the operation's memory regions, or one of the negative constants
 * @param offset in bytes
 */
public record OperandAddress(int slot, long offset) {
  /** The slot of the operation's scratch memory, which is uninitialized. */
  public static final int SCRATCH_SLOT = -1;

  public static final int WIRE_SLOT = -2;

  /** The message that the step sends or receives. */
  public static final OperandAddress WIRE = new OperandAddress(WIRE_SLOT, 0);

  /** An absent operand. */
  public static final OperandAddress NONE = new OperandAddress(-3, 0);

  public OperandAddress addOffset(long byteCount) {
    return new OperandAddress(slot, offset + byteCount);
  }
}
