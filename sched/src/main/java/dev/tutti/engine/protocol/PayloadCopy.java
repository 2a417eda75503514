package dev.tutti.engine.protocol;

import dev.tutti.engine.state.Operation;
import dev.tutti.memory.MemoryOps;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.schedule.Instruction;

/** Copies part of a send's payload into a frame or a staging buffer. */
final class PayloadCopy {
  private PayloadCopy() {}

  /** Returns false if the operation has halted, or fails now. */
  static boolean tryCopy(
      MemoryRegion target,
      long targetOffset,
      Operation operation,
      Instruction step,
      long offset,
      long byteCount,
      FailureSink failureSink) {
    if (operation.halted) {
      return false;
    }
    try {
      MemoryRegion source = operation.getMemory(step.left());
      if (operation.observer != null) {
        operation.observer.onPayloadCopyStart(operation, step.index());
      }
      MemoryOps.copy(
          target, targetOffset, source, operation.getOffset(step.left()) + offset, byteCount);
      if (operation.observer != null) {
        operation.observer.onPayloadCopyEnd(operation, step.index());
      }
      return true;
    } catch (RuntimeException e) {
      failureSink.onStepFailed(operation, step, e);
      return false;
    }
  }
}
