package dev.tutti.internal.call;

import dev.tutti.compile.Extent;
import dev.tutti.data.Op;
import dev.tutti.data.access.DataAccess;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Placement;
import dev.tutti.dsl.access.DslAccess;
import dev.tutti.dsl.layout.SlotLayout;
import dev.tutti.engine.call.CallSignature;
import dev.tutti.engine.call.CompiledCall;
import dev.tutti.kernel.Reducers;
import dev.tutti.memory.Reducer;
import dev.tutti.schedule.OperandAddress;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.StagedScheduleBuilder;
import java.util.ArrayList;
import java.util.List;

/** Compiles a dense call: its algorithm's schedule, and the local steps that its op adds. */
record DenseCallCompiler(Algorithm algorithm, int rank, Placement placement) {
  CompiledCall compileCall(Call call, CallSignature signature) {
    Op op = call.op();
    if (op == null) {
      return new CompiledCall(signature, compileSchedule(call));
    }
    if (op == Op.AVERAGE) {
      return compileAverage(call, signature);
    }
    // Two operands are rounded only once in any case.
    if (placement.size() > 2 && WideAccumulator.isRequired(op, call.type())) {
      return compileWidened(call, op, signature);
    }
    Reducer reducer = DataAccess.getReducer(op, call.type());
    Schedule schedule = compileSchedule(call);
    if (!op.isLogical() || !hasSingleOperand(call.collective())) {
      return new CompiledCall(signature, schedule, reducer);
    }
    // The algorithm only copies a single operand; x OR x turns it into 1 or 0.
    var builder = new StagedScheduleBuilder(schedule);
    Extent output = createSlots(call).getOutputExtent(0);
    builder.getEpilogue().addSelfReduction(output.toAddress(), output.bytes(), 1);
    return new CompiledCall(
        signature, builder.build(), reducer, DataAccess.getReducer(Op.LOGICAL_OR, call.type()));
  }

  /** Runs the algorithm as a sum, and divides its result. */
  private CompiledCall compileAverage(Call call, CallSignature signature) {
    if (call.collective() == Collective.SCAN || call.collective() == Collective.EXSCAN) {
      throw ArgumentChecks.createAverageError();
    }
    Reducer sum = DataAccess.getReducer(Op.AVERAGE, call.type());
    if (placement.size() > 1 && WideAccumulator.isRequired(Op.AVERAGE, call.type())) {
      return compileWidened(call, Op.AVERAGE, signature);
    }
    var builder = new StagedScheduleBuilder(compileSchedule(call));
    SlotLayout slots = createSlots(call);
    if (placement.size() > 1 && slots.getOutputBlockCount() > 0) {
      Extent output = slots.getOutputExtent(0);
      builder.getEpilogue().addSelfReduction(output.toAddress(), output.bytes(), 1);
    }
    Reducer division = Reducers.createDivision(DataAccess.getScalar(call.type()), placement.size());
    return new CompiledCall(signature, builder.build(), sum, division);
  }

  /** Runs the algorithm on a FLOAT32 copy of the input, and rounds its result. */
  private CompiledCall compileWidened(Call call, Op op, CallSignature signature) {
    // In place saves a buffer, but a reduce-scatter's input blocks may overlap.
    boolean inPlace = call.inPlace() || call.collective() != Collective.REDUCE_SCATTER;
    var wideCall =
        new Call(
            call.collective(),
            WideAccumulator.widenType(call.type()),
            call.count(),
            op,
            call.root(),
            inPlace,
            call.from(),
            call.to());
    SlotLayout slots = createSlots(call);
    SlotLayout wideSlots = createSlots(wideCall);
    var builder = new StagedScheduleBuilder(compileSchedule(wideCall));
    List<Reducer> reducers = new ArrayList<>(List.of(DataAccess.getReducer(op, wideCall.type())));
    var accumulator = new WideAccumulator(call.type(), reducers);

    int wideInputSlot = wideSlots.getInputExtent(0).slot();
    long wideInputBytes = wideSlots.getSlotBytes(wideInputSlot);
    long inputBytes = wideInputBytes / WideAccumulator.SIZE_RATIO;
    OperandAddress wideInput = builder.redirectSlot(wideInputSlot, wideInputBytes);
    var input = new OperandAddress(slots.getInputExtent(0).slot(), 0);
    var prologue = builder.getPrologue();
    prologue.addCopy(WideAccumulator.locateInput(wideInput, inputBytes), input, inputBytes);
    accumulator.addWidening(prologue, wideInput, inputBytes);
    int divisor = op == Op.AVERAGE ? placement.size() : 1;
    float termScale = accumulator.computeTermScale(divisor);
    accumulator.addDivision(prologue, wideInput, inputBytes, termScale);

    if (slots.getOutputBlockCount() > 0) {
      Extent output = slots.getOutputExtent(0);
      Extent wideOutput = wideSlots.getOutputExtent(0);
      OperandAddress result =
          builder
              .redirectSlot(wideOutput.slot(), wideSlots.getSlotBytes(wideOutput.slot()))
              .addOffset(wideOutput.offset());
      accumulator.addDivision(builder.getEpilogue(), result, output.bytes(), divisor / termScale);
      accumulator.addNarrowing(builder.getEpilogue(), result, output.bytes());
      builder.getEpilogue().addCopy(output.toAddress(), result, output.bytes());
    }
    return new CompiledCall(signature, builder.build(), reducers.toArray(Reducer[]::new));
  }

  /** Whether this rank's result comes from one rank's input. */
  private boolean hasSingleOperand(Collective collective) {
    return switch (collective) {
      case SCAN -> rank == 0;
      case EXSCAN -> rank == 1;
      default -> placement.size() == 1;
    };
  }

  private Schedule compileSchedule(Call call) {
    return DslAccess.compile(algorithm, call, rank, placement).schedule();
  }

  private SlotLayout createSlots(Call call) {
    return DslAccess.getSlotLayout(call, rank, placement.size());
  }
}
