package dev.tutti.engine.state;

import dev.tutti.engine.call.CompiledCall;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.schedule.Instruction;
import org.jspecify.annotations.Nullable;

/** An operation that matches by its sequence number in its context. */
public final class CollectiveOperation extends Operation {
  public CollectiveOperation(
      MatchContext context,
      CompiledCall call,
      MemoryRegion[] slots,
      long timeoutNs,
      @Nullable CompletionListener listener) {
    super(context, call, slots, timeoutNs, listener);
  }

  @Override
  int getPeer(Instruction step) {
    return step.peer();
  }

  @Override
  public String describeAtStep(Instruction step) {
    String label = schedule.getStepLabel(step.index());
    return describeCall() + (label.isEmpty() ? "" : ", in its " + label);
  }

  /**
   * Such as "communicator world, call 42: barrier()". A batch also names its first pending call.
   */
  @Override
  public String toString() {
    for (int step = 0; step < schedule.size(); step++) {
      if (!hasEnded(step)) {
        return describeAtStep(schedule.getInstruction(step));
      }
    }
    return describeCall();
  }

  private String describeCall() {
    return context.describeCall(sequence) + ": " + call.signature;
  }
}
