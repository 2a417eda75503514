package dev.tutti.verify.model;

import dev.tutti.schedule.Instruction;
import dev.tutti.schedule.OperandAddress;

/** One of the three operands of a step. */
public enum OperandRole {
  LEFT,
  RIGHT,
  TARGET;

  public OperandAddress getAddress(Instruction step) {
    return switch (this) {
      case LEFT -> step.left();
      case RIGHT -> step.right();
      case TARGET -> step.target();
    };
  }
}
