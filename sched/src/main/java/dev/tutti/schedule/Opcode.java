package dev.tutti.schedule;

/** The operation of a step. Sinks, fences and multicasts are lowered to these. */
public enum Opcode {
  /** Sends {@code left}. Completes when that memory may be reused. */
  SEND,
  /** Stores a message in {@code target}. */
  RECEIVE,
  /** {@code target = left ∘ right}, where one operand is a message: {@link OperandAddress#WIRE}. */
  RECEIVE_REDUCE,
  /** {@code target = left}; they do not overlap. */
  COPY,
  /** {@code target = left ∘ right}; the target is one of the operands or overlaps neither. */
  REDUCE,
  /** {@code target[i] = left[index[i]]}. */
  PACK,
  /** {@code target[index[i]] = left[i]}. */
  UNPACK,
  /** {@code target[index[i]] = target[index[i]] ∘ left[i]}, in ascending order of i. */
  UNPACK_REDUCE,
  /** Transfers no data, and completes when its predecessors have. */
  JOIN;

  public boolean isMessage() {
    return this == SEND || isReceive();
  }

  public boolean isReceive() {
    return this == RECEIVE || this == RECEIVE_REDUCE;
  }
}
