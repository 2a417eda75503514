package dev.tutti.verify.model;

import dev.tutti.schedule.OperandAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The precondition and postcondition of an operation: each rank's slots, the ranges that hold
 * input, and the expected value of each output range. Schedules may write only outputs and scratch.
 * Offsets and sizes are in bytes.
 */
public final class Specification implements SlotSizes {
  /** The distance between consecutive slots in a rank's virtual address space. */
  private static final long SLOT_SPACING = 1L << 48;

  public record SlotValue(int rank, int slot, long offset, long bytes, SymbolicValue value) {
    public long start() {
      return toAddress(slot, offset);
    }
  }

  private final List<String> slotNames;
  private final List<Map<Integer, Long>> slotSizes = new ArrayList<>();
  private final Map<Integer, Long> elementSizes = new HashMap<>();
  private final List<SlotValue> inputs = new ArrayList<>();
  private final List<SlotValue> outputs = new ArrayList<>();
  private final Map<Integer, EquivalenceMode> equivalenceModes = new HashMap<>();
  private boolean requiresBarrier;

  /**
   * Creates empty slots. {@code slotNames} are distinct, indexed by slot, and appear in findings.
   */
  public Specification(int rankCount, List<String> slotNames) {
    this.slotNames = List.copyOf(slotNames);
    for (int rank = 0; rank < rankCount; rank++) {
      slotSizes.add(new HashMap<>());
    }
  }

  /** Sets the size of a slot. Slots never overlap. */
  public void bindSlot(int rank, int slot, long bytes) {
    if (bytes > SLOT_SPACING) {
      throw new IllegalArgumentException(
          "cannot verify a span of " + bytes + " B: the limit is 2^48");
    }
    slotSizes.get(rank).put(slot, bytes);
  }

  /** Declares that the range is initialized when the operation starts. */
  public void addInput(int rank, int slot, long offset, long bytes) {
    inputs.add(new SlotValue(rank, slot, offset, bytes, getInputValue(rank, slot, offset)));
  }

  /** Returns the initial value at that location. */
  public SymbolicValue getInputValue(int rank, int slot, long offset) {
    return new SymbolicValue(new Expression.InputExpression(rank, slotNames.get(slot)), offset);
  }

  /** Declares that the range must hold {@code value} when the operation ends. */
  public void expectOutput(int rank, int slot, long offset, long bytes, SymbolicValue value) {
    outputs.add(new SlotValue(rank, slot, offset, bytes, value));
  }

  /** Sets how the results of {@code reducer} may differ from the expected ones. */
  public void setEquivalenceMode(int reducer, EquivalenceMode mode) {
    equivalenceModes.put(reducer, mode);
  }

  /**
   * Declares that {@code reducer} works on whole elements of this size, aligned to the slot's
   * start.
   */
  public void setElementBytes(int reducer, long bytes) {
    elementSizes.put(reducer, bytes);
  }

  /** No rank may finish before all have started. */
  public void requireBarrier() {
    requiresBarrier = true;
  }

  public List<SlotValue> getInputs() {
    return inputs;
  }

  public List<SlotValue> getOutputs() {
    return outputs;
  }

  /** The default is {@code EXACT}. */
  public EquivalenceMode getEquivalenceMode(int reducer) {
    return equivalenceModes.getOrDefault(reducer, EquivalenceMode.EXACT);
  }

  public boolean requiresBarrier() {
    return requiresBarrier;
  }

  public int getRankCount() {
    return slotSizes.size();
  }

  @Override
  public long bytes(int rank, int slot) {
    return slotSizes.get(rank).getOrDefault(slot, 0L);
  }

  public long getElementBytes(int reducer) {
    return elementSizes.getOrDefault(reducer, 1L);
  }

  /** Returns a virtual address; two locations of a rank alias if their addresses are equal. */
  static long toAddress(int slot, long offset) {
    return slot * SLOT_SPACING + offset;
  }

  public String getSlotName(int slot) {
    if (slot == OperandAddress.SCRATCH_SLOT) {
      return "scratch";
    }
    return slot >= 0 && slot < slotNames.size() ? slotNames.get(slot) : "slot " + slot;
  }

  /** Formats a range, such as {@code out[8..16)}. */
  public String describeRange(int slot, long offset, long bytes) {
    return getSlotName(slot) + "[" + offset + ".." + (offset + bytes) + ")";
  }
}
