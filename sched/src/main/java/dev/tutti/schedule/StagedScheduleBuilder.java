package dev.tutti.schedule;

import dev.tutti.memory.IndexedItems;
import dev.tutti.shaded.agrona.BitUtil;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Surrounds a compiled schedule with a prologue and an epilogue of local steps, and redirects its
 * slots to scratch. Its messages are unchanged, so this works for any algorithm.
 */
public final class StagedScheduleBuilder {
  /** Local steps that run sequentially. */
  public static final class LocalStage {
    private final List<Step> steps = new ArrayList<>();

    private LocalStage() {}

    public void addCopy(OperandAddress target, OperandAddress source, long byteCount) {
      addStep(Opcode.COPY, byteCount, target, source, OperandAddress.NONE, 0, null);
    }

    /** {@code operand = operand ∘ operand}. */
    public void addSelfReduction(OperandAddress operand, long byteCount, int reducerIndex) {
      addStep(Opcode.REDUCE, byteCount, operand, operand, operand, reducerIndex, null);
    }

    public void addPack(OperandAddress buffer, OperandAddress field, IndexedItems items) {
      addStep(Opcode.PACK, countBytes(items), buffer, field, OperandAddress.NONE, 0, items);
    }

    public void addUnpack(OperandAddress field, OperandAddress buffer, IndexedItems items) {
      addStep(Opcode.UNPACK, countBytes(items), field, buffer, OperandAddress.NONE, 0, items);
    }

    private void addStep(
        Opcode kind,
        long byteCount,
        OperandAddress target,
        OperandAddress left,
        OperandAddress right,
        int reducerIndex,
        @Nullable IndexedItems items) {
      if (byteCount > 0) {
        steps.add(
            new Step(
                kind,
                -1,
                0,
                byteCount,
                target,
                left,
                right,
                reducerIndex,
                items,
                Step.UNGATED,
                List.of()));
      }
    }

    private static long countBytes(IndexedItems items) {
      return items.indices().length * items.itemBytes();
    }
  }

  private final Schedule body;
  private final LocalStage prologue = new LocalStage();
  private final LocalStage epilogue = new LocalStage();
  private final Map<Integer, OperandAddress> redirectedSlots = new HashMap<>();
  private long scratchBytes;

  public StagedScheduleBuilder(Schedule body) {
    this.body = body;
    scratchBytes = body.getScratchBytes();
  }

  /** Runs before every step of the body. */
  public LocalStage getPrologue() {
    return prologue;
  }

  /** Runs after every step of the body. */
  public LocalStage getEpilogue() {
    return epilogue;
  }

  /** Allocates scratch memory that the body does not use. */
  public OperandAddress allocateScratch(long byteCount) {
    long offset = BitUtil.align(scratchBytes, (long) BitUtil.CACHE_LINE_LENGTH);
    scratchBytes = Math.addExact(offset, byteCount);
    return new OperandAddress(OperandAddress.SCRATCH_SLOT, offset);
  }

  /** Makes the body use new scratch of {@code byteCount} bytes instead of {@code slot}. */
  public OperandAddress redirectSlot(int slot, long byteCount) {
    return redirectedSlots.computeIfAbsent(slot, _ -> allocateScratch(byteCount));
  }

  public Schedule build() {
    List<Step> steps = new ArrayList<>();
    appendStage(steps, prologue, List.of());
    int shift = steps.size();
    List<Integer> prologueEnd = shift == 0 ? List.of() : List.of(shift - 1);
    for (Step step : body.getSteps()) {
      List<Integer> dependencies = step.after().stream().map(index -> index + shift).toList();
      steps.add(
          copyStep(
              step,
              redirectOperand(step.target()),
              redirectOperand(step.left()),
              redirectOperand(step.right()),
              step.gate() == Step.UNGATED ? Step.UNGATED : step.gate() + shift,
              dependencies.isEmpty() ? prologueEnd : dependencies));
    }
    appendStage(steps, epilogue, findLeaves(steps));
    return new Schedule(steps, scratchBytes);
  }

  private OperandAddress redirectOperand(OperandAddress operand) {
    OperandAddress scratch = redirectedSlots.get(operand.slot());
    return scratch == null ? operand : scratch.addOffset(operand.offset());
  }

  private static void appendStage(List<Step> steps, LocalStage stage, List<Integer> dependencies) {
    for (Step step : stage.steps) {
      steps.add(
          copyStep(step, step.target(), step.left(), step.right(), Step.UNGATED, dependencies));
      dependencies = List.of(steps.size() - 1);
    }
  }

  /** Returns the indices of the steps that have no successor. */
  private static List<Integer> findLeaves(List<Step> steps) {
    var leaves = new BitSet();
    leaves.set(0, steps.size());
    steps.forEach(step -> step.after().forEach(leaves::clear));
    return leaves.stream().boxed().toList();
  }

  private static Step copyStep(
      Step step,
      OperandAddress target,
      OperandAddress left,
      OperandAddress right,
      int gate,
      List<Integer> dependencies) {
    return new Step(
        step.kind(),
        step.peer(),
        step.ordinal(),
        step.bytes(),
        target,
        left,
        right,
        step.reducer(),
        step.items(),
        gate,
        dependencies);
  }
}
