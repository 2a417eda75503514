package dev.tutti.data;

import dev.tutti.hash.Hashes;
import dev.tutti.kernel.BuiltinOp;
import dev.tutti.kernel.ScalarType;
import org.jspecify.annotations.Nullable;

/** An element type: one or more components, in native byte order. Compared by value. */
public final class Datatype {
  public static final Datatype INT8 = of(ScalarType.INT8);
  public static final Datatype UINT8 = of(ScalarType.UINT8);
  public static final Datatype INT16 = of(ScalarType.INT16);
  public static final Datatype UINT16 = of(ScalarType.UINT16);
  public static final Datatype INT32 = of(ScalarType.INT32);
  public static final Datatype UINT32 = of(ScalarType.UINT32);
  public static final Datatype INT64 = of(ScalarType.INT64);
  public static final Datatype UINT64 = of(ScalarType.UINT64);

  /** IEEE 754 binary16, as returned by {@link Float#floatToFloat16}. */
  public static final Datatype FLOAT16 = of(ScalarType.FLOAT16);

  /** The upper 16 bits of a {@code float}. */
  public static final Datatype BFLOAT16 = of(ScalarType.BFLOAT16);

  public static final Datatype FLOAT32 = of(ScalarType.FLOAT32);
  public static final Datatype FLOAT64 = of(ScalarType.FLOAT64);

  /** The sum of two doubles, the larger first; a substitute for C's {@code long double}. */
  public static final Datatype DOUBLE_DOUBLE = of(ScalarType.DOUBLE_DOUBLE);

  /** The kind of a component. The names and ordinals are part of fingerprints and type codes. */
  enum ComponentKind {
    NUMBER,
    LOCATED,
    OPAQUE
  }

  private final ComponentKind form;
  private final ScalarType scalar;
  private final long componentBytes;
  private final long byteSize;
  private final long fingerprint;

  private Datatype(ComponentKind form, ScalarType scalar, long componentBytes, long byteSize) {
    this.form = form;
    this.scalar = scalar;
    this.componentBytes = componentBytes;
    this.byteSize = byteSize;
    long kind = Hashes.mix(Hashes.mix(0, form.name()), scalar.name());
    fingerprint = Hashes.mix(Hashes.mix(kind, componentBytes), byteSize);
  }

  private static Datatype of(ScalarType scalar) {
    return new Datatype(ComponentKind.NUMBER, scalar, scalar.bytes(), scalar.bytes());
  }

  /** Opaque records of {@code n} bytes, which only user-defined and bitwise ops can reduce. */
  public static Datatype bytes(long n) {
    if (n < 1) {
      throw new IllegalArgumentException("Datatype.bytes(n) needs n of at least 1, but n is " + n);
    }
    return new Datatype(ComponentKind.OPAQUE, ScalarType.UINT8, n, n);
  }

  /**
   * Returns the type of {@code n} consecutive elements of this type, like {@code
   * MPI_Type_contiguous}. The built-in ops reduce it componentwise.
   */
  public Datatype times(long n) {
    long maxCount = Long.MAX_VALUE / byteSize;
    if (n < 1 || n > maxCount) {
      throw new IllegalArgumentException(
          "%s.times(n) needs n from 1 to %d, but n is %d".formatted(this, maxCount, n));
    }
    return n == 1 ? this : new Datatype(form, scalar, componentBytes, byteSize * n);
  }

  /**
   * Returns the operand type of {@link Op#MIN_LOC} and {@link Op#MAX_LOC}: 16 bytes, with a value
   * of this type at offset 0 and a {@code long} index at offset 8.
   */
  public Datatype located() {
    if (form != ComponentKind.NUMBER || components() != 1 || byteSize > BuiltinOp.INDEX_OFFSET) {
      throw new IllegalArgumentException(
          "only a single number of up to 8 bytes can be located, not " + this);
    }
    return new Datatype(
        ComponentKind.LOCATED, scalar, BuiltinOp.LOCATED_BYTES, BuiltinOp.LOCATED_BYTES);
  }

  /** The size of one element, in bytes. */
  public long byteSize() {
    return byteSize;
  }

  /** Whether the values, located or not, are floating-point numbers. */
  public boolean isFloatingPoint() {
    return scalar.isFloatingPoint();
  }

  /** A hash that is the same in every JVM. */
  long fingerprint() {
    return fingerprint;
  }

  /** Whether the meaning of the bytes depends on their order. */
  boolean hasByteOrder() {
    return form == ComponentKind.LOCATED || scalar.bytes() > 1;
  }

  ComponentKind form() {
    return form;
  }

  ScalarType scalar() {
    return scalar;
  }

  long components() {
    return byteSize / componentBytes;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Datatype that
            && fingerprint == that.fingerprint
            && form == that.form
            && scalar == that.scalar
            && componentBytes == that.componentBytes
            && byteSize == that.byteSize);
  }

  @Override
  public int hashCode() {
    return (int) fingerprint;
  }

  @Override
  public String toString() {
    return formatName(form, scalar, Long.toString(componentBytes), components());
  }

  static String formatName(
      ComponentKind form, ScalarType scalar, String componentBytes, long componentCount) {
    String component =
        switch (form) {
          case NUMBER -> scalar.name();
          case LOCATED -> "located " + scalar;
          case OPAQUE -> "bytes(" + componentBytes + ")";
        };
    return componentCount == 1 ? component : component + "×" + componentCount;
  }
}
