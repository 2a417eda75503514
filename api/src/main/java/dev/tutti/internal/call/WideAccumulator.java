package dev.tutti.internal.call;

import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.access.DataAccess;
import dev.tutti.kernel.Reducers;
import dev.tutti.kernel.ScalarType;
import dev.tutti.memory.Reducer;
import dev.tutti.schedule.OperandAddress;
import dev.tutti.schedule.StagedScheduleBuilder.LocalStage;
import dev.tutti.shaded.agrona.BitUtil;
import java.util.List;

/**
 * The FLOAT32 buffer in which 16-bit floats are summed or multiplied, so that a result is rounded
 * to 16 bits once. Sizes are those of the 16-bit data.
 */
public final class WideAccumulator {
  /** The size of a FLOAT32 value divided by that of a 16-bit one. */
  public static final int SIZE_RATIO = 2;

  private final ScalarType narrowScalar;
  private final List<Reducer> reducers;

  /** The conversions are appended to {@code reducers}, the compiled call's list. */
  public WideAccumulator(Datatype narrowType, List<Reducer> reducers) {
    narrowScalar = DataAccess.getScalar(narrowType);
    this.reducers = reducers;
  }

  /** Whether {@code op} rounds values of {@code type} to 16 bits. */
  public static boolean isRequired(Op op, Datatype type) {
    return (op == Op.SUM || op == Op.PRODUCT || op == Op.AVERAGE)
        && (consistsOf(type, Datatype.FLOAT16) || consistsOf(type, Datatype.BFLOAT16));
  }

  private static boolean consistsOf(Datatype type, Datatype component) {
    return DataAccess.encodeComponent(type) == DataAccess.encodeComponent(component);
  }

  public static Datatype widenType(Datatype narrowType) {
    return Datatype.FLOAT32.times(narrowType.byteSize() / Short.BYTES);
  }

  /** Where {@link #addWidening} expects the 16-bit values. */
  public static OperandAddress locateInput(OperandAddress buffer, long narrowBytes) {
    return buffer.addOffset(narrowBytes);
  }

  /** Adds the step that fills {@code buffer} from the values at {@link #locateInput}. */
  public void addWidening(LocalStage stage, OperandAddress buffer, long narrowBytes) {
    reducers.add(
        Reducers.createConversion(ScalarType.FLOAT32, narrowScalar, narrowBytes / Short.BYTES));
    stage.addSelfReduction(buffer, SIZE_RATIO * narrowBytes, reducers.size() - 1);
  }

  /**
   * Adds the step that divides the FLOAT32 values in {@code buffer}, unless it would change none.
   */
  void addDivision(LocalStage stage, OperandAddress buffer, long narrowBytes, float divisor) {
    if (divisor != 1) {
      reducers.add(Reducers.createDivision(ScalarType.FLOAT32, divisor));
      stage.addSelfReduction(buffer, SIZE_RATIO * narrowBytes, reducers.size() - 1);
    }
  }

  /**
   * Returns the power of two by which terms must be divided so that the sum of {@code termCount}
   * stays finite, since BFLOAT16 has the range of FLOAT32. The division changes no bit of the mean,
   * because FLOAT32 has 16 more bits for subnormal values.
   */
  int computeTermScale(int termCount) {
    return narrowScalar == ScalarType.BFLOAT16 ? BitUtil.findNextPositivePowerOfTwo(termCount) : 1;
  }

  /** Adds the step that rounds {@code buffer}, leaving the 16-bit values at its start. */
  public void addNarrowing(LocalStage stage, OperandAddress buffer, long narrowBytes) {
    reducers.add(
        Reducers.createConversion(narrowScalar, ScalarType.FLOAT32, narrowBytes / Short.BYTES));
    stage.addSelfReduction(buffer, SIZE_RATIO * narrowBytes, reducers.size() - 1);
  }
}
