package dev.tutti.dsl.batch;

import dev.tutti.compile.Extent;
import dev.tutti.compile.MessageRounds;
import dev.tutti.compile.RoundAnalysis;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Placement;
import dev.tutti.dsl.Trait;
import dev.tutti.dsl.access.DslAccess;
import dev.tutti.dsl.layout.SlotLayout;
import dev.tutti.schedule.Instruction;
import dev.tutti.schedule.OperandAddress;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.StagedScheduleBuilder;
import dev.tutti.schedule.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Finds the rounds of a call's messages without communicating, and fits one rank's schedule to
 * them.
 *
 * <p>A rank's own DAG does not tell how long the chain of messages behind a receive is. So each
 * rank compiles the {@link ReferenceCalls reference call} for all ranks, and finds the same rounds.
 */
public record MemberPlanner(Algorithm algorithm, Placement placement, CallScheduler scheduler) {
  /** Above this size, a regular call gains nothing from joins. */
  private static final long MAX_SHORT_CALL_BYTES = 32 << 10;

  /** Bounds the time to analyze a call; one with more steps on all ranks has no joins. */
  private static final int MAX_ANALYZED_STEPS = 1 << 18;

  /** Copying a longer message twice costs more than sending it alone. */
  private static final long MAX_SHARED_MEMORY_PART_BYTES = 1 << 10;

  private static final long MAX_NETWORK_PART_BYTES = 8 << 10;

  /** Compiles the algorithm for any rank. */
  @FunctionalInterface
  public interface CallScheduler {
    Schedule compileSchedule(Call call, int rank);
  }

  /**
   * A schedule that its rounds admit, in which every step has a size.
   *
   * @param compiledForm the descriptor that it was compiled for, whose reducers it uses
   */
  public record FittedSchedule(Call compiledForm, Schedule schedule) {}

  /** Returns the size of the longest message that a batch joins with others. */
  public static long getMaxPartBytes(Placement placement) {
    return placement.udp() ? MAX_NETWORK_PART_BYTES : MAX_SHARED_MEMORY_PART_BYTES;
  }

  /** See {@link dev.tutti.compile.BatchMember#longCallBytes}. */
  public static long getLongCallBytes(Call call) {
    long byteCount =
        ReferenceCalls.isIrregular(call.collective()) ? 0 : ReferenceCalls.getSharedBytes(call);
    return byteCount > MAX_SHORT_CALL_BYTES ? byteCount : 0;
  }

  /** Returns every rank's rounds, or nothing if no rank joins a message of {@code call}. */
  public Optional<List<MessageRounds>> analyzeRounds(Call call) {
    boolean isPredictable =
        !ReferenceCalls.isIrregular(call.collective()) || algorithm.has(Trait.IGNORES_SIZES);
    if (!isPredictable || getLongCallBytes(call) > 0) {
      return Optional.empty();
    }
    int rankCount = placement.size();
    List<Schedule> schedules = new ArrayList<>(rankCount);
    long stepCount = 0;
    for (int rank = 0; rank < rankCount; rank++) {
      Call reference = ReferenceCalls.deriveReferenceCall(call, rank, rankCount);
      schedules.add(scheduler.compileSchedule(reference, rank));
      stepCount += schedules.getLast().size();
      if (stepCount > MAX_ANALYZED_STEPS) {
        return Optional.empty();
      }
    }
    return RoundAnalysis.analyze(schedules);
  }

  /**
   * Returns {@code schedule}, which is {@code rank}'s for {@code call}, if {@code rounds} are empty
   * or admit it. Operating in place or on scattered blocks can add a dependency that they do not
   * admit; the call then runs on a packed copy.
   *
   * @param call has the layouts of an alltoallv or alltoallw
   * @throws IllegalArgumentException if the algorithm does not keep its promise
   */
  public FittedSchedule fitSchedule(Call call, int rank, Schedule schedule, MessageRounds rounds) {
    SlotLayout slots = DslAccess.getSlotLayout(call, rank, placement.size());
    if (rounds.isEmpty() || rounds.admits(schedule)) {
      return new FittedSchedule(call, resolveSizes(schedule, slots));
    }
    Call packed = ReferenceCalls.toPackedForm(call);
    Schedule packedSchedule = scheduler.compileSchedule(packed, rank);
    if (!rounds.admits(packedSchedule)) {
      throw new IllegalArgumentException(
          "%s cannot run in a batch: the messages of rank %d, or their order, depend on %s"
              .formatted(
                  algorithm,
                  rank,
                  ReferenceCalls.isIrregular(call.collective())
                      ? "the counts, although it declares IGNORES_SIZES"
                      : "more than the call, the rank and the placement"));
    }
    SlotLayout packedSlots = DslAccess.getSlotLayout(packed, rank, placement.size());
    var builder = new StagedScheduleBuilder(resolveSizes(packedSchedule, packedSlots));
    for (int block = 0; block < slots.getInputBlockCount(); block++) {
      Extent input = slots.getInputExtent(block);
      OperandAddress copy = redirectBlock(builder, packedSlots, packedSlots.getInputExtent(block));
      builder.getPrologue().addCopy(copy, input.toAddress(), input.bytes());
    }
    for (int block = 0; block < slots.getOutputBlockCount(); block++) {
      Extent output = slots.getOutputExtent(block);
      OperandAddress copy = redirectBlock(builder, packedSlots, packedSlots.getOutputExtent(block));
      // In place, the output of a scatter is a block of its input, which must not be written.
      if (call.op() != null
          || slots.getInputBlockCount() <= slots.getOutputBlockCount()
          || !call.inPlace()) {
        builder.getEpilogue().addCopy(output.toAddress(), copy, output.bytes());
      }
    }
    return new FittedSchedule(packed, builder.build());
  }

  private static OperandAddress redirectBlock(
      StagedScheduleBuilder builder, SlotLayout slots, Extent block) {
    return builder
        .redirectSlot(block.slot(), slots.getSlotBytes(block.slot()))
        .addOffset(block.offset());
  }

  private static Schedule resolveSizes(Schedule schedule, SlotLayout slots) {
    if (!slots.slotPerBlock()) {
      return schedule;
    }
    List<Step> steps = new ArrayList<>(schedule.size());
    for (int index = 0; index < schedule.size(); index++) {
      Instruction instruction = schedule.getInstruction(index);
      steps.add(
          instruction.bytes() == Step.WHOLE_SLOT
              ? instruction
                  .step()
                  .withBytes(slots.getSlotBytes(instruction.getSizingOperand().slot()))
              : instruction.step());
    }
    return new Schedule(steps, schedule.getScratchBytes());
  }
}
