package dev.tutti.cli.measure.workload;

import static dev.tutti.data.Datatype.BFLOAT16;
import static dev.tutti.data.Datatype.DOUBLE_DOUBLE;
import static dev.tutti.data.Datatype.FLOAT16;
import static dev.tutti.data.Datatype.FLOAT32;
import static dev.tutti.data.Datatype.FLOAT64;
import static dev.tutti.data.Datatype.INT16;
import static dev.tutti.data.Datatype.INT32;
import static dev.tutti.data.Datatype.INT64;
import static dev.tutti.data.Datatype.INT8;
import static dev.tutti.data.Datatype.UINT16;
import static dev.tutti.data.Datatype.UINT32;
import static dev.tutti.data.Datatype.UINT64;
import static dev.tutti.data.Datatype.UINT8;

import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import java.util.List;
import java.util.stream.Stream;

/** A built-in type with a built-in op. */
public record ReductionCase(Datatype type, Op op) {
  private static final List<Op> ARITHMETIC_OPS = List.of(Op.SUM, Op.PRODUCT, Op.MIN, Op.MAX);
  private static final List<Op> BOOLEAN_OPS =
      List.of(Op.LOGICAL_AND, Op.LOGICAL_OR, Op.LOGICAL_XOR, Op.BIT_AND, Op.BIT_OR, Op.BIT_XOR);
  private static final List<Datatype> INTEGER_TYPES =
      List.of(INT8, UINT8, INT16, UINT16, INT32, UINT32, INT64, UINT64);

  public static final ReductionCase FLOAT64_SUM = new ReductionCase(FLOAT64, Op.SUM);

  /** The reductions for which processors have an instruction. */
  public static final List<ReductionCase> SINGLE_INSTRUCTION =
      Stream.of(
              combine(List.of(FLOAT64, FLOAT32), ARITHMETIC_OPS),
              combine(INTEGER_TYPES, ARITHMETIC_OPS),
              combine(INTEGER_TYPES, BOOLEAN_OPS))
          .flatMap(List::stream)
          .toList();

  /** The reductions that take several instructions per element. */
  public static final List<ReductionCase> MULTI_INSTRUCTION =
      Stream.of(
              combine(List.of(FLOAT16, BFLOAT16, DOUBLE_DOUBLE), ARITHMETIC_OPS),
              combine(List.of(FLOAT64.located(), INT32.located()), List.of(Op.MIN_LOC, Op.MAX_LOC)))
          .flatMap(List::stream)
          .toList();

  static ReductionCase findByName(String name) {
    return Stream.concat(SINGLE_INSTRUCTION.stream(), MULTI_INSTRUCTION.stream())
        .filter(reduction -> reduction.getName().equals(name))
        .findFirst()
        .orElseThrow();
  }

  /** Returns a name without spaces, for use as a field of a request. */
  String getName() {
    return (type + "/" + op).replace(' ', '-');
  }

  private static List<ReductionCase> combine(List<Datatype> types, List<Op> ops) {
    return types.stream()
        .flatMap(type -> ops.stream().map(op -> new ReductionCase(type, op)))
        .toList();
  }
}
