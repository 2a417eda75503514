package dev.tutti.engine.state;

import dev.tutti.schedule.Instruction;
import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.OperandAddress;
import java.util.function.LongSupplier;

/** Adds up the operations of a context and its descendants. Read it under the engine's lock. */
public final class StatisticsCollector implements OperationObserver {
  private final LongSupplier clockNs;
  private final long[] bytesSent;
  private final long[] bytesReceived;
  private long callCount;
  private long packNs;
  private long unpackNs;
  private long busyNs;
  private int pendingCount;
  private long busySinceNs;

  /** Steps that move memory run one at a time, so one start serves them all. */
  private long stepStartNs;

  public StatisticsCollector(int rankCount, LongSupplier clockNs) {
    this.clockNs = clockNs;
    bytesSent = new long[rankCount];
    bytesReceived = new long[rankCount];
  }

  /** Adds time that a call spent in a codec, outside its operations. */
  void addCodecTime(long encodeNs, long decodeNs) {
    packNs += encodeNs;
    unpackNs += decodeNs;
    busyNs += encodeNs + decodeNs;
  }

  @Override
  public void onStart(Operation operation) {
    if (!operation.context.continuesCall) {
      callCount++;
    }
    if (pendingCount++ == 0) {
      busySinceNs = clockNs.getAsLong();
    }
  }

  @Override
  public void onStepStart(Operation operation, int step) {
    if (isLocalMove(operation.schedule.getInstruction(step).kind())) {
      stepStartNs = clockNs.getAsLong();
    }
  }

  @Override
  public void onStepEnd(Operation operation, int step) {
    Opcode kind = operation.schedule.getInstruction(step).kind();
    if (isLocalMove(kind)) {
      long elapsedNs = clockNs.getAsLong() - stepStartNs;
      if (kind == Opcode.PACK
          || operation.schedule.getInstruction(step).target().slot()
              == OperandAddress.SCRATCH_SLOT) {
        packNs += elapsedNs;
      } else {
        unpackNs += elapsedNs;
      }
    } else if (kind != Opcode.JOIN) {
      int peer = operation.getPeer(operation.schedule.getInstruction(step));
      if (peer != operation.context.group.rank) {
        (kind == Opcode.SEND ? bytesSent : bytesReceived)[peer] += operation.getByteCount(step);
      }
    }
  }

  @Override
  public void onPayloadCopyStart(Operation operation, int step) {
    if (hasFusedPacking(operation, operation.schedule.getInstruction(step))) {
      stepStartNs = clockNs.getAsLong();
    }
  }

  @Override
  public void onPayloadCopyEnd(Operation operation, int step) {
    Instruction instruction = operation.schedule.getInstruction(step);
    if (hasFusedPacking(operation, instruction)) {
      long elapsedNs = clockNs.getAsLong() - stepStartNs;
      if (instruction.kind() == Opcode.SEND) {
        packNs += elapsedNs;
      } else {
        unpackNs += elapsedNs;
      }
    }
  }

  @Override
  public void onFinish(Operation operation) {
    if (--pendingCount == 0) {
      busyNs += clockNs.getAsLong() - busySinceNs;
    }
  }

  public long callCount() {
    return callCount;
  }

  /** By rank; a copy. */
  public long[] bytesSent() {
    return bytesSent.clone();
  }

  public long[] bytesReceived() {
    return bytesReceived.clone();
  }

  /** How long at least one operation was pending, and the time in codecs. */
  public long busyNs() {
    return pendingCount == 0 ? busyNs : busyNs + clockNs.getAsLong() - busySinceNs;
  }

  public long packNs() {
    return packNs;
  }

  public long unpackNs() {
    return unpackNs;
  }

  private static boolean hasFusedPacking(Operation operation, Instruction step) {
    return !operation.getMemory(step.getSizingOperand()).isContiguous();
  }

  private static boolean isLocalMove(Opcode kind) {
    return kind != Opcode.SEND && kind != Opcode.JOIN && !kind.isReceive();
  }
}
