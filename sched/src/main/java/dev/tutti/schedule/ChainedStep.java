package dev.tutti.schedule;

import java.util.List;

/**
 * A copy or a reduction in a chain: consecutive steps, each of which is the only successor of the
 * one before, and has no other predecessor. It repeats the fields of its {@link Step} without
 * indirection, since following references would take longer than moving a few numbers.
 */
public record ChainedStep(
    boolean isCopy,
    long bytes,
    int targetSlot,
    long targetOffset,
    int leftSlot,
    long leftOffset,
    int rightSlot,
    long rightOffset,
    int reducer) {
  /** Returns, at the index of each chain's first step, all of its steps. */
  static ChainedStep[][] findChains(List<Step> steps, int[] successorCounts) {
    var chains = new ChainedStep[steps.size()][];
    for (int first = 0, end; first < steps.size(); first = end) {
      end = first + 1;
      while (end < steps.size()
          && successorCounts[end - 1] == 1
          && isChainable(steps.get(end - 1))
          && isChainable(steps.get(end))
          && steps.get(end).after().equals(List.of(end - 1))) {
        end++;
      }
      if (end - first > 1) {
        chains[first] = new ChainedStep[end - first];
        for (int index = first; index < end; index++) {
          chains[first][index - first] = flattenStep(steps.get(index));
        }
      }
    }
    return chains;
  }

  private static boolean isChainable(Step step) {
    return (step.kind() == Opcode.COPY || step.kind() == Opcode.REDUCE)
        && step.bytes() != Step.WHOLE_SLOT;
  }

  private static ChainedStep flattenStep(Step step) {
    return new ChainedStep(
        step.kind() == Opcode.COPY,
        step.bytes(),
        step.target().slot(),
        step.target().offset(),
        step.left().slot(),
        step.left().offset(),
        step.right().slot(),
        step.right().offset(),
        step.reducer());
  }
}
