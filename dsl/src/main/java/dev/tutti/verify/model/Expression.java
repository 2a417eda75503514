package dev.tutti.verify.model;

/** A symbolic array of bytes: the input of a rank, or a reduction of two expressions. */
public sealed interface Expression {
  /** Returns the number of inputs that it combines, counting duplicates. */
  int operandCount();

  /** The initial contents of one slot of one rank. */
  record InputExpression(int rank, String slot) implements Expression {
    @Override
    public int operandCount() {
      return 1;
    }
  }

  /**
   * Byte i is {@code left[i] ∘ right[i + skew]}. Compared by identity, since operands are shared so
   * widely that a deep comparison could take exponential time.
   */
  final class ReductionExpression implements Expression {
    public final int reducer;
    private final Expression left;
    private final Expression right;
    private final long skew;
    private final int operands;

    ReductionExpression(int reducer, Expression left, Expression right, long skew) {
      this.reducer = reducer;
      this.left = left;
      this.right = right;
      this.skew = skew;
      operands =
          Math.clamp((long) left.operandCount() + right.operandCount(), 0, Integer.MAX_VALUE);
    }

    public SymbolicValue left(long offset) {
      return new SymbolicValue(left, offset);
    }

    public SymbolicValue right(long offset) {
      return new SymbolicValue(right, offset + skew);
    }

    @Override
    public int operandCount() {
      return operands;
    }
  }
}
