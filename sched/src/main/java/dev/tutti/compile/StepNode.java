package dev.tutti.compile;

import dev.tutti.compile.DagVertex.MessageId;
import org.jspecify.annotations.Nullable;

/** A step in a {@link StepGraph}, before it has its index. */
final class StepNode {
  final IrNode node;
  final MessageId message;

  /** Orders the ready steps of equal priority. */
  int programIndex;

  @Nullable StepNode gate;
  boolean feedsSend;
  int stepIndex;

  StepNode(IrNode node, MessageId message, int programIndex) {
    this.node = node;
    this.message = message;
    this.programIndex = programIndex;
  }
}
