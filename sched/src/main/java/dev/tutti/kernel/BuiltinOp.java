package dev.tutti.kernel;

/** The built-in ops. */
public enum BuiltinOp {
  SUM,
  PRODUCT,
  MIN,
  MAX,
  LOGICAL_AND,
  LOGICAL_OR,
  LOGICAL_XOR,
  BIT_AND,
  BIT_OR,
  BIT_XOR,
  MIN_LOC,
  MAX_LOC;

  /** The size of a MIN_LOC or MAX_LOC element: a padded value, then a {@code long} index. */
  public static final int LOCATED_BYTES = 16;

  public static final int INDEX_OFFSET = 8;

  public boolean isArithmetic() {
    return this == SUM || this == PRODUCT || this == MIN || this == MAX;
  }

  public boolean isBitwise() {
    return this == BIT_AND || this == BIT_OR || this == BIT_XOR;
  }

  public boolean isLocating() {
    return this == MIN_LOC || this == MAX_LOC;
  }
}
