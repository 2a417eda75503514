package dev.tutti.verify.model;

import dev.tutti.verify.model.Expression.InputExpression;
import dev.tutti.verify.model.Expression.ReductionExpression;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The value of a byte range in terms of the inputs; its length is stored by the holder. {@link
 * Specification#getInputValue} creates the leaves. It prints as {@code (r0.in[8] + r1.in[8])}, with
 * offsets in bytes and {@code +} for any op.
 */
public final class SymbolicValue {
  /** The contents of memory that nothing has written. */
  public static final SymbolicValue UNINITIALIZED =
      new SymbolicValue(new InputExpression(-1, "uninitialized"), 0);

  private static final int MAX_PRINTED_CHARS = 600;

  public final Expression expression;
  public final long offset;

  SymbolicValue(Expression expression, long offset) {
    this.expression = expression;
    this.offset = offset;
  }

  /** Returns the value that starts {@code bytes} later. */
  public SymbolicValue skipBytes(long bytes) {
    return bytes == 0 ? this : new SymbolicValue(expression, offset + bytes);
  }

  /** {@code this ∘ right}, by one of the operation's reducers. */
  public SymbolicValue reduce(SymbolicValue right, int reducer) {
    return new SymbolicValue(
        new ReductionExpression(reducer, expression, right.expression, right.offset - offset),
        offset);
  }

  @Override
  public String toString() {
    var text = new StringBuilder();
    Deque<Object> pending = new ArrayDeque<>();
    pending.push(this);
    while (!pending.isEmpty() && text.length() < MAX_PRINTED_CHARS) {
      Object next = pending.pop();
      if (!(next instanceof SymbolicValue value)) {
        text.append(next);
        continue;
      }
      switch (value.expression) {
        case InputExpression input when input.rank() < 0 -> text.append("nothing");
        case InputExpression input ->
            text.append("r" + input.rank() + "." + input.slot() + "[" + value.offset + "]");
        case ReductionExpression reduction -> {
          text.append('(');
          pending.push(")");
          pending.push(reduction.right(value.offset));
          pending.push(reduction.reducer == 0 ? " + " : " +" + reduction.reducer + " ");
          pending.push(reduction.left(value.offset));
        }
      }
    }
    return pending.isEmpty() ? text.toString() : text + " ...";
  }
}
