package dev.tutti.kernel;

import dev.tutti.memory.StorageType;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** Maps scalar types and built-in ops to the Vector API's species and operators. */
@SuppressWarnings("unchecked") // One loop handles every lane type, as Number.
final class VectorApiMapping {
  private VectorApiMapping() {}

  /** The species to load and store: the JIT intrinsifies only an array's element type. */
  static VectorSpecies<Number> getSpecies(StorageType storage, ScalarType scalar) {
    return getSpecies(
        switch (storage) {
          case NATIVE -> scalar;
          case DOUBLES -> ScalarType.FLOAT64;
          case LONGS -> ScalarType.INT64;
          case FLOATS -> ScalarType.FLOAT32;
          case INTS -> ScalarType.INT32;
          case BYTES -> ScalarType.INT8;
          case SHORTS, CHARS -> ScalarType.INT16;
        });
  }

  /** Returns the species for arithmetic. An {@code int} lane holds two 16-bit floats. */
  static VectorSpecies<Number> getSpecies(ScalarType scalar) {
    Class<?> lane =
        switch (scalar) {
          case INT8, UINT8 -> byte.class;
          case INT16, UINT16 -> short.class;
          case INT32, UINT32, FLOAT16, BFLOAT16 -> int.class;
          case INT64, UINT64 -> long.class;
          case FLOAT32 -> float.class;
          case FLOAT64, DOUBLE_DOUBLE -> double.class;
        };
    return VectorSpecies.ofPreferred((Class<Number>) lane);
  }

  /** Maps a logical op to the bitwise operator, whose operands must be normalized to 1 or 0. */
  static VectorOperators.Binary getOperation(BuiltinOp operator, ScalarType scalar) {
    return switch (operator) {
      case SUM -> VectorOperators.ADD;
      case PRODUCT -> VectorOperators.MUL;
      case MIN, MIN_LOC -> scalar.isUnsigned() ? VectorOperators.UMIN : VectorOperators.MIN;
      case MAX, MAX_LOC -> scalar.isUnsigned() ? VectorOperators.UMAX : VectorOperators.MAX;
      case BIT_AND, LOGICAL_AND -> VectorOperators.AND;
      case BIT_OR, LOGICAL_OR -> VectorOperators.OR;
      case BIT_XOR, LOGICAL_XOR -> VectorOperators.XOR;
    };
  }
}
