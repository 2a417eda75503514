package dev.tutti.schedule;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One rank's compiled program for an operation. Immutable. Steps are in topological order, and
 * among ready steps a lower index has higher priority.
 */
public final class Schedule {
  private final Instruction[] instructions;
  private final Instruction[] roots;
  private final ReceiveIndex receiveIndex;
  private final long scratchBytes;
  private final long messageBytes;
  private final IntFunction<String> stepLabels;

  /** Links {@code steps}, which must be in topological order. */
  public Schedule(List<Step> steps, long scratchBytes) {
    this(steps, scratchBytes, _ -> "");
  }

  /** {@code stepLabels} maps a step's index to its {@link #getStepLabel label}. */
  public Schedule(List<Step> steps, long scratchBytes, IntFunction<String> stepLabels) {
    this.stepLabels = stepLabels;
    int size = steps.size();
    int[] successorCounts = new int[size];
    for (int index = 0; index < size; index++) {
      for (int earlier : steps.get(index).after()) {
        successorCounts[Objects.checkIndex(earlier, index)]++;
      }
    }
    ChainedStep[][] chains = ChainedStep.findChains(steps, successorCounts);
    instructions = new Instruction[size];
    List<Instruction> rootList = new ArrayList<>();
    int[] linkedCounts = new int[size];
    long byteCount = 0;
    for (int index = 0; index < size; index++) {
      Step step = steps.get(index);
      var successors = new Instruction[successorCounts[index]];
      var instruction =
          new Instruction(index, step, step.after().size(), successors, chains[index]);
      instructions[index] = instruction;
      byteCount += step.kind().isMessage() ? Math.max(0, step.bytes()) : 0;
      for (int earlier : step.after()) {
        instructions[earlier].successors()[linkedCounts[earlier]++] = instruction;
      }
      if (step.after().isEmpty() && !step.kind().isReceive()) {
        rootList.add(instruction);
      }
    }
    roots = rootList.toArray(new Instruction[0]);
    receiveIndex = new ReceiveIndex(instructions);
    this.scratchBytes = scratchBytes;
    messageBytes = byteCount;
  }

  /** Returns the steps that the engine executes, for verification and visualization. */
  public List<Step> getSteps() {
    List<Step> steps = new ArrayList<>(size());
    for (Instruction instruction : instructions) {
      steps.add(instruction.step());
    }
    return steps;
  }

  public int size() {
    return instructions.length;
  }

  public long getScratchBytes() {
    return scratchBytes;
  }

  /** Returns the total size of the sends and receives whose size is fixed. */
  public long getMessageBytes() {
    return messageBytes;
  }

  public Instruction getInstruction(int step) {
    return instructions[step];
  }

  /**
   * Names the call of a batch that a step belongs to, such as "call 2: barrier()", or the calls of
   * a joined message, such as "calls 1-3, 5". Outside a batch it is "".
   */
  public String getStepLabel(int step) {
    return stepLabels.apply(step);
  }

  /** Returns the steps that depend on no step or message, in index order. Not a copy. */
  public Instruction[] getRoots() {
    return roots;
  }

  /** Returns the step that receives message {@code ordinal} from {@code peer}, or null. */
  public @Nullable Instruction findReceive(int peer, int ordinal) {
    return receiveIndex.find(peer, ordinal);
  }
}
