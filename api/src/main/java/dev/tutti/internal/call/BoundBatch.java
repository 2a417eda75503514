package dev.tutti.internal.call;

import dev.tutti.dsl.layout.SlotLayout;

/** A recorded batch that has been checked and compiled. Immutable. */
public final class BoundBatch {
  final RecordedCall[] calls;
  private final BoundCall mergedCall;

  /** The slots of {@code mergedCall} are those of {@code calls}, in order. */
  BoundBatch(RecordedCall[] calls, BoundCall mergedCall) {
    this.calls = calls;
    this.mergedCall = mergedCall;
  }

  public BoundCall getMergedCall() {
    return mergedCall;
  }

  /** Such as "call2.in". */
  public String getSlotName(int slot) {
    int callIndex = 0;
    while (slot >= calls[callIndex].boundCall().slots().length) {
      slot -= calls[callIndex++].boundCall().slots().length;
    }
    return SlotLayout.getBatchSlotName(callIndex, calls[callIndex].boundCall().getSlotName(slot));
  }
}
