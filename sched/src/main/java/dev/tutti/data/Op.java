package dev.tutti.data;

import dev.tutti.data.Datatype.ComponentKind;
import dev.tutti.hash.Hashes;
import dev.tutti.kernel.BuiltinOp;
import dev.tutti.kernel.Reducers;
import dev.tutti.kernel.ScalarType;
import dev.tutti.memory.Reducer;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An associative reduction operator, like {@code MPI_Op}. Thread-safe.
 *
 * <p>Integer arithmetic wraps on overflow, as in Java. Floating-point arithmetic rounds to nearest
 * even, MIN and MAX follow {@link Math#min} and {@link Math#max}, and a NaN result is always Java's
 * canonical NaN. 16-bit floats are summed and multiplied in FLOAT32, and rounded to 16 bits once.
 *
 * <p>The logical and bitwise ops take integers. The logical ops treat any non-zero value as true,
 * and return 1 or 0, even for a single operand. MIN_LOC and MAX_LOC take {@linkplain
 * Datatype#located located} values, and select the lowest index among equal values.
 */
public final class Op {
  public static final Op SUM = new Op(BuiltinOp.SUM);
  public static final Op PRODUCT = new Op(BuiltinOp.PRODUCT);
  public static final Op MIN = new Op(BuiltinOp.MIN);
  public static final Op MAX = new Op(BuiltinOp.MAX);

  /**
   * The sum of floating-point values divided by the rank count, for {@code reduce}, {@code
   * allReduce} and {@code reduceScatter}. The mean of finite 16-bit floats is finite.
   */
  public static final Op AVERAGE = new Op("AVERAGE", true, BuiltinOp.SUM, null);

  public static final Op LOGICAL_AND = new Op(BuiltinOp.LOGICAL_AND);
  public static final Op LOGICAL_OR = new Op(BuiltinOp.LOGICAL_OR);
  public static final Op LOGICAL_XOR = new Op(BuiltinOp.LOGICAL_XOR);
  public static final Op BIT_AND = new Op(BuiltinOp.BIT_AND);
  public static final Op BIT_OR = new Op(BuiltinOp.BIT_OR);
  public static final Op BIT_XOR = new Op(BuiltinOp.BIT_XOR);
  public static final Op MIN_LOC = new Op(BuiltinOp.MIN_LOC);
  public static final Op MAX_LOC = new Op(BuiltinOp.MAX_LOC);

  /** The function of a user-defined op. */
  @FunctionalInterface
  public interface Kernel {
    /**
     * Stores {@code left ∘ right} in {@code right}, for each of {@code count} elements. Both
     * segments contain exactly those elements and are aligned for the type; {@code left} is
     * read-only. Tutti owns them, and they are valid only during this call. A span may be reduced
     * in several calls, on any thread that makes progress on the operation, so a kernel must not
     * block or communicate.
     */
    void apply(MemorySegment left, MemorySegment right, long count);
  }

  private final String name;
  private final boolean commutative;
  private final long fingerprint;
  private final @Nullable BuiltinOp operator;
  private final @Nullable Kernel kernel;

  /** By scalar type. Reducers have only final state, so unsynchronized publication is safe. */
  private final @Nullable Reducer[] reducers = new @Nullable Reducer[ScalarType.values().length];

  private Op(BuiltinOp operator) {
    this(operator.name(), true, operator, null);
  }

  private Op(
      String name, boolean commutative, @Nullable BuiltinOp operator, @Nullable Kernel kernel) {
    this.name = Objects.requireNonNull(name, "name");
    this.commutative = commutative;
    this.operator = operator;
    this.kernel = kernel;
    fingerprint = Hashes.mix(Hashes.mix(0, name), kernel == null ? 0 : commutative ? 1 : 2);
  }

  /** Creates a commutative op. Ranks identify it by {@code name}, which must be the same on all. */
  public static Op commutative(String name, Kernel kernel) {
    return new Op(name, true, null, Objects.requireNonNull(kernel, "kernel"));
  }

  /**
   * Creates a non-commutative op: like {@link #commutative}, but {@code left} always comes from
   * lower ranks than {@code right}.
   */
  public static Op ordered(String name, Kernel kernel) {
    return new Op(name, false, null, Objects.requireNonNull(kernel, "kernel"));
  }

  public String name() {
    return name;
  }

  public boolean isCommutative() {
    return commutative;
  }

  public boolean isBuiltIn() {
    return operator != null;
  }

  /** Whether it is {@link #LOGICAL_AND}, {@link #LOGICAL_OR} or {@link #LOGICAL_XOR}. */
  public boolean isLogical() {
    return this == LOGICAL_AND || this == LOGICAL_OR || this == LOGICAL_XOR;
  }

  /** A hash that is the same in every JVM. */
  long fingerprint() {
    return fingerprint;
  }

  /**
   * This op on that type; for {@link #AVERAGE}, the sum.
   *
   * @throws IllegalArgumentException if the two do not go together
   */
  Reducer reducer(Datatype type) {
    if (operator == null) {
      return getUserOpReducer(type.byteSize());
    }
    if (!accepts(operator, type)) {
      throw new IllegalArgumentException(
          "op %s cannot reduce %s: it requires %s"
              .formatted(name, type, describeOperands(operator)));
    }
    Reducer reducer = reducers[type.scalar().ordinal()];
    return reducer != null ? reducer : getBuiltInReducer(operator, type.scalar());
  }

  private synchronized Reducer getBuiltInReducer(BuiltinOp operator, ScalarType scalar) {
    Reducer reducer = reducers[scalar.ordinal()];
    if (reducer == null) {
      reducer = Reducers.create(operator, scalar);
      reducers[scalar.ordinal()] = reducer;
    }
    return reducer;
  }

  /** These reducers are cheap to create, so different element sizes may evict each other. */
  private Reducer getUserOpReducer(long elementBytes) {
    int slot = (int) (elementBytes % reducers.length);
    Reducer reducer = reducers[slot];
    if (reducer == null || reducer.unitBytes() != elementBytes) {
      reducer = new UserOpReducer(Objects.requireNonNull(kernel), elementBytes);
      reducers[slot] = reducer;
    }
    return reducer;
  }

  private boolean accepts(BuiltinOp operator, Datatype type) {
    if (this == AVERAGE) {
      return type.form() == ComponentKind.NUMBER && type.isFloatingPoint();
    }
    if (type.form() == ComponentKind.NUMBER) {
      return operator.isArithmetic() || !(operator.isLocating() || type.isFloatingPoint());
    }
    return type.form() == ComponentKind.LOCATED ? operator.isLocating() : operator.isBitwise();
  }

  private String describeOperands(BuiltinOp operator) {
    if (this == AVERAGE) {
      return "a floating-point type";
    }
    if (operator.isLocating()) {
      return "located values, such as FLOAT64.located()";
    }
    return operator.isArithmetic() ? "a numeric type" : "an integer type";
  }

  @Override
  public String toString() {
    return name;
  }
}
