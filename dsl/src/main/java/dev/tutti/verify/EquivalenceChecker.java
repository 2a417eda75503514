package dev.tutti.verify;

import dev.tutti.verify.Finding.Fault;
import dev.tutti.verify.model.EquivalenceMode;
import dev.tutti.verify.model.Expression;
import dev.tutti.verify.model.Expression.InputExpression;
import dev.tutti.verify.model.Expression.ReductionExpression;
import dev.tutti.verify.model.SymbolicValue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Compares symbolic values with the expected ones, under an {@link EquivalenceMode}. */
final class EquivalenceChecker {
  private record ExpressionPair(Expression actual, Expression expected, long skew) {}

  private record InputOperand(int rank, String slot, long offset) {}

  private static final Comparator<InputOperand> BY_SOURCE =
      Comparator.comparingInt(InputOperand::rank)
          .thenComparing(InputOperand::slot)
          .thenComparingLong(InputOperand::offset);

  /** A value in prefix notation, split into its operands and the reducers between them. */
  private static final class PrefixForm {
    static final int OPERAND = -1;

    final List<InputOperand> operands = new ArrayList<>();
    final List<Integer> tokens = new ArrayList<>();

    PrefixForm(SymbolicValue root) {
      Deque<SymbolicValue> pending = new ArrayDeque<>(List.of(root));
      for (SymbolicValue value; (value = pending.poll()) != null; ) {
        switch (value.expression) {
          case InputExpression input -> {
            operands.add(new InputOperand(input.rank(), input.slot(), value.offset));
            tokens.add(OPERAND);
          }
          case ReductionExpression reduction -> {
            tokens.add(reduction.reducer);
            pending.push(reduction.right(value.offset));
            pending.push(reduction.left(value.offset));
          }
        }
      }
    }

    /** Returns whether {@code part} is a subtree whose first operand has {@code operandIndex}. */
    boolean hasSubtree(PrefixForm part, int operandIndex) {
      int position = -1;
      for (int seen = 0; seen <= operandIndex; ) {
        seen += tokens.get(++position) == OPERAND ? 1 : 0;
      }
      int start = position - part.tokens.indexOf(OPERAND);
      int end = start + part.tokens.size();
      return start >= 0 && end <= tokens.size() && tokens.subList(start, end).equals(part.tokens);
    }

    /** Returns whether this has every operand of {@code part}, at some common offset. */
    boolean hasOperands(PrefixForm part) {
      InputOperand first = part.operands.getFirst();
      long shift =
          operands.contains(first)
              ? 0
              : operands.stream()
                  .filter(operand -> operand.rank == first.rank && operand.slot.equals(first.slot))
                  .mapToLong(operand -> operand.offset - first.offset)
                  .findFirst()
                  .orElse(0);
      Map<InputOperand, Integer> counts = new HashMap<>();
      operands.forEach(operand -> counts.merge(operand, 1, Integer::sum));
      for (InputOperand operand : part.operands) {
        var shifted = new InputOperand(operand.rank, operand.slot, operand.offset + shift);
        if (counts.merge(shifted, -1, Integer::sum) < 0) {
          return false;
        }
      }
      return true;
    }

    List<InputOperand> sortOperands() {
      return operands.stream().sorted(BY_SOURCE).toList();
    }
  }

  private final IntFunction<EquivalenceMode> modesByReducer;

  /** Memoizes comparisons, since many ranks hold copies of the same reduction. */
  private final Map<ExpressionPair, Optional<Fault>> differences = new HashMap<>();

  EquivalenceChecker(IntFunction<EquivalenceMode> modesByReducer) {
    this.modesByReducer = modesByReducer;
  }

  /** Returns the kind of difference, or null if the values are equivalent. */
  @Nullable Fault findDifference(SymbolicValue actual, SymbolicValue expected) {
    if (actual.expression.operandCount() != expected.expression.operandCount()) {
      return Fault.WRONG_RESULT;
    }
    if (actual.expression instanceof InputExpression input) {
      boolean same = input.equals(expected.expression) && actual.offset == expected.offset;
      return same ? null : Fault.WRONG_RESULT;
    }
    var pair =
        new ExpressionPair(actual.expression, expected.expression, actual.offset - expected.offset);
    return differences
        .computeIfAbsent(
            pair,
            _ ->
                Optional.ofNullable(
                    findDifference(new PrefixForm(actual), new PrefixForm(expected))))
        .orElse(null);
  }

  /**
   * Returns a test of whether a value is free of {@code fault}, so that it could be an intermediate
   * result of {@code expected}. An input always passes.
   */
  static Predicate<SymbolicValue> createPartTest(SymbolicValue expected, Fault fault) {
    var whole = new PrefixForm(expected);
    return value -> {
      int operandCount = value.expression.operandCount();
      if (operandCount == 1 || operandCount > whole.operands.size()) {
        return operandCount == 1;
      }
      var part = new PrefixForm(value);
      if (fault == Fault.WRONG_RESULT) {
        return whole.hasOperands(part);
      }
      int index = Collections.indexOfSubList(whole.operands, part.operands);
      return index >= 0 && (fault == Fault.WRONG_ORDER || whole.hasSubtree(part, index));
    };
  }

  private @Nullable Fault findDifference(PrefixForm actual, PrefixForm expected) {
    Set<Integer> reducers = new HashSet<>(expected.tokens);
    if (!reducers.equals(new HashSet<>(actual.tokens))) {
      return Fault.WRONG_RESULT;
    }
    // Associativity does not hold across two different ops.
    EquivalenceMode allowed =
        reducers.size() > 2
            ? EquivalenceMode.EXACT
            : modesByReducer.apply(expected.tokens.getFirst());
    if (actual.operands.equals(expected.operands)) {
      return allowed != EquivalenceMode.EXACT || actual.tokens.equals(expected.tokens)
          ? null
          : Fault.WRONG_TREE;
    }
    if (!actual.sortOperands().equals(expected.sortOperands())) {
      return Fault.WRONG_RESULT;
    }
    return allowed == EquivalenceMode.REORDER ? null : Fault.WRONG_ORDER;
  }
}
