package dev.tutti.engine.protocol;

import dev.tutti.engine.state.Operation;
import dev.tutti.memory.IndexedItems;
import dev.tutti.memory.MemoryOps;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.memory.Reducer;
import dev.tutti.schedule.ChainedStep;
import dev.tutti.schedule.Instruction;
import dev.tutti.schedule.Opcode;
import java.util.Objects;

/** Runs each step of a schedule once its dependencies have ended, without recursion. */
public final class ScheduleExecutor {
  private final StepTracker steps;
  private final MessageSender sender;
  private final PayloadReceiver payloadReceiver;
  private final FailureSink failureSink;

  public ScheduleExecutor(
      StepTracker steps,
      MessageSender sender,
      PayloadReceiver payloadReceiver,
      FailureSink failureSink) {
    this.steps = steps;
    this.sender = sender;
    this.payloadReceiver = payloadReceiver;
    this.failureSink = failureSink;
  }

  /** Runs the steps that have no dependency, and all that they make ready. */
  public void start(Operation operation) {
    // An empty schedule has no step whose end would finish it.
    steps.finishIfDone(operation);
    // The roots are sorted by priority already, so they are merged with the queue, not added to it.
    for (Instruction root : operation.schedule.getRoots()) {
      while (steps.hasReadyStep() && steps.peekStepIndex() < root.index()) {
        runFirstReadyStep();
      }
      runStep(operation, root);
    }
    runReadySteps();
  }

  /** Call it after anything that may have ended a send or a receive. */
  public void runReadySteps() {
    while (steps.hasReadyStep()) {
      runFirstReadyStep();
    }
  }

  private void runFirstReadyStep() {
    Operation operation = steps.peekOperation();
    Instruction step = operation.schedule.getInstruction(steps.peekStepIndex());
    steps.removeFirst();
    runStep(operation, step);
  }

  private void runStep(Operation operation, Instruction step) {
    if (operation.halted) {
      return;
    }
    Opcode kind = step.kind();
    if (kind.isReceive()) {
      payloadReceiver.advance(Objects.requireNonNull(operation.getMessage(step.index())));
      return;
    }
    operation.notifyStepStart(step);
    if (kind == Opcode.SEND) {
      sender.send(operation, step);
      return;
    }
    ChainedStep[] chain = step.chain();
    if (chain != null && operation.observer == null) {
      runChain(operation, step.index(), chain);
      return;
    }
    if (kind != Opcode.JOIN) {
      runLocalStep(operation, step);
    }
    steps.endStep(operation, step);
  }

  /** Only the last step of a chain can make another step ready. */
  private void runChain(Operation operation, int firstIndex, ChainedStep[] chain) {
    MemoryRegion[] slots = operation.slots;
    Reducer[] reducers = operation.call.reducers;
    long scratchAddress = operation.scratchAddress;
    int index = 0;
    try {
      for (; index < chain.length; index++) {
        runChainedStep(chain[index], slots, scratchAddress, reducers);
      }
    } catch (RuntimeException | Error e) {
      failureSink.onStepFailed(operation, operation.schedule.getInstruction(firstIndex + index), e);
      return;
    }
    int lastIndex = firstIndex + chain.length - 1;
    operation.endChainedSteps(firstIndex, lastIndex);
    steps.endStep(operation, operation.schedule.getInstruction(lastIndex));
  }

  private static void runChainedStep(
      ChainedStep step, MemoryRegion[] slots, long scratchAddress, Reducer[] reducers) {
    MemoryRegion target = step.targetSlot() < 0 ? MemoryRegion.NATIVE : slots[step.targetSlot()];
    long targetOffset = step.targetOffset() + (step.targetSlot() < 0 ? scratchAddress : 0);
    MemoryRegion left = step.leftSlot() < 0 ? MemoryRegion.NATIVE : slots[step.leftSlot()];
    long leftOffset = step.leftOffset() + (step.leftSlot() < 0 ? scratchAddress : 0);
    if (step.isCopy()) {
      MemoryOps.copy(target, targetOffset, left, leftOffset, step.bytes());
    } else {
      MemoryRegion right = step.rightSlot() < 0 ? MemoryRegion.NATIVE : slots[step.rightSlot()];
      long rightOffset = step.rightOffset() + (step.rightSlot() < 0 ? scratchAddress : 0);
      MemoryOps.reduce(
          reducers[step.reducer()],
          target,
          targetOffset,
          left,
          leftOffset,
          right,
          rightOffset,
          step.bytes());
    }
  }

  private void runLocalStep(Operation operation, Instruction step) {
    MemoryRegion target = operation.getMemory(step.target());
    long targetOffset = operation.getOffset(step.target());
    MemoryRegion left = operation.getMemory(step.left());
    long leftOffset = operation.getOffset(step.left());
    try {
      switch (step.kind()) {
        case COPY ->
            MemoryOps.copy(target, targetOffset, left, leftOffset, operation.getByteCount(step));
        case REDUCE ->
            MemoryOps.reduce(
                operation.getReducer(step),
                target,
                targetOffset,
                left,
                leftOffset,
                operation.getMemory(step.right()),
                operation.getOffset(step.right()),
                operation.getByteCount(step));
        case PACK -> MemoryOps.pack(target, targetOffset, left, leftOffset, getItems(step));
        case UNPACK -> MemoryOps.unpack(target, targetOffset, left, leftOffset, getItems(step));
        case UNPACK_REDUCE ->
            MemoryOps.unpackReduce(
                operation.getReducer(step), target, targetOffset, left, leftOffset, getItems(step));
        default -> throw new AssertionError(step.kind());
      }
    } catch (RuntimeException | Error e) {
      failureSink.onStepFailed(operation, step, e);
    }
  }

  private static IndexedItems getItems(Instruction step) {
    return Objects.requireNonNull(step.items());
  }
}
