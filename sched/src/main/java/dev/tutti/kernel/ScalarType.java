package dev.tutti.kernel;

/** The numeric types. Their names and ordinals are part of fingerprints and type codes. */
public enum ScalarType {
  INT8(1),
  UINT8(1),
  INT16(2),
  UINT16(2),
  INT32(4),
  UINT32(4),
  INT64(8),
  UINT64(8),
  FLOAT16(2),
  BFLOAT16(2),
  FLOAT32(4),
  FLOAT64(8),
  DOUBLE_DOUBLE(16);

  /** The width of a scalar type's code in a message header, with how it forms a component. */
  public static final int TYPE_CODE_BITS = 6;

  private final int bytes;

  ScalarType(int bytes) {
    this.bytes = bytes;
  }

  public int bytes() {
    return bytes;
  }

  public boolean isFloatingPoint() {
    return ordinal() >= FLOAT16.ordinal();
  }

  boolean is16BitFloat() {
    return this == FLOAT16 || this == BFLOAT16;
  }

  boolean isUnsigned() {
    return this == UINT8 || this == UINT16 || this == UINT32 || this == UINT64;
  }

  /** Returns the mask that undoes the sign extension of a loaded word, for an unsigned type. */
  long getValueMask() {
    return isUnsigned() ? -1L >>> (Long.SIZE - Byte.SIZE * bytes) : -1L;
  }

  /** For DOUBLE_DOUBLE, returns the accessor of one part. */
  WordAccessor getAccessor() {
    return switch (bytes) {
      case 1 -> WordAccessor.BYTE;
      case 2 -> WordAccessor.SHORT;
      case 4 -> WordAccessor.INT;
      default -> WordAccessor.LONG;
    };
  }

  /** Defined only for a floating-point type. */
  FloatFormat getFloatFormat() {
    return switch (this) {
      case FLOAT16 -> FloatFormat.FLOAT16;
      case BFLOAT16 -> FloatFormat.BFLOAT16;
      case FLOAT32 -> FloatFormat.FLOAT32;
      default -> FloatFormat.FLOAT64;
    };
  }
}
