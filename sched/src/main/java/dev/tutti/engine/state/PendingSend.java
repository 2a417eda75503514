package dev.tutti.engine.state;

import dev.tutti.engine.buffer.LeaseTable;
import dev.tutti.schedule.Instruction;

/** A send that could not finish at once. Pooled. */
@SuppressWarnings("NullAway.Init") // Bound each time that it leaves the pool.
public final class PendingSend {
  public Operation operation;
  public int stepIndex;
  public long byteCount;
  public long sentBytes;
  public long transferId;

  /** Set while the receiver may read the sender's memory. */
  public int lease = LeaseTable.NONE;

  public Instruction step() {
    return operation.schedule.getInstruction(stepIndex);
  }

  @SuppressWarnings("NullAway") // A pooled send must not keep the program's memory alive.
  public void unbind() {
    operation = null;
  }
}
