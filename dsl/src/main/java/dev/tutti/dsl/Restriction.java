package dev.tutti.dsl;

/** A precondition of an algorithm. Each depends only on values that are equal on all ranks. */
public enum Restriction {
  COMMUTATIVE_OP("a commutative op"),
  POWER_OF_TWO_RANKS("a rank count that is a power of two");

  private final String need;

  Restriction(String need) {
    this.need = need;
  }

  /** Returns the description that follows "needs" in messages. */
  public String need() {
    return need;
  }

  public boolean allows(Call call, int size) {
    return switch (this) {
      case COMMUTATIVE_OP -> call.op() == null || call.op().isCommutative();
      case POWER_OF_TWO_RANKS -> Integer.bitCount(size) == 1;
    };
  }
}
