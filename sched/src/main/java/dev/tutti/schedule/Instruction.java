package dev.tutti.schedule;

import dev.tutti.memory.IndexedItems;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Step} linked for execution, with its index and its outgoing edges.
 *
 * @param dependencyCount the number of predecessors
 * @param successors the instructions that depend on this one, in index order
 * @param chain if a chain starts here, its steps, which the engine runs in one loop
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never written once it is built.
public record Instruction(
    int index,
    Step step,
    int dependencyCount,
    Instruction[] successors,
    ChainedStep @Nullable [] chain) {
  public Opcode kind() {
    return step.kind();
  }

  public int peer() {
    return step.peer();
  }

  public int ordinal() {
    return step.ordinal();
  }

  public long bytes() {
    return step.bytes();
  }

  public OperandAddress target() {
    return step.target();
  }

  public OperandAddress left() {
    return step.left();
  }

  public OperandAddress right() {
    return step.right();
  }

  public int reducer() {
    return step.reducer();
  }

  public @Nullable IndexedItems items() {
    return step.items();
  }

  public int gate() {
    return step.gate();
  }

  /** Returns the operand whose slot determines the size of a {@link Step#WHOLE_SLOT} step. */
  public OperandAddress getSizingOperand() {
    return kind().isReceive() ? target() : left();
  }
}
