package dev.tutti.verify;

import dev.tutti.verify.Finding.Fault;
import dev.tutti.verify.model.Expression.InputExpression;
import dev.tutti.verify.model.Expression.ReductionExpression;
import dev.tutti.verify.model.OutputRange;
import dev.tutti.verify.model.Provenance;
import dev.tutti.verify.model.SymbolicValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Follows the provenance of a wrong output back to the first step whose value is wrong. */
final class FaultLocalizer {
  /** A step, and the value that it produces. */
  record WrongStep(Provenance step, SymbolicValue value) {}

  private final Set<Provenance> wrongWriters;
  private final BiPredicate<Integer, SymbolicValue> rankHoldsInput;

  /** Many outputs are copies of one wrong value. */
  private final Map<Provenance, WrongStep> resultByWriter = new HashMap<>();

  /**
   * Creates a localizer for one execution.
   *
   * @param wrongWriters the last writers of all wrong outputs
   * @param rankHoldsInput whether a rank's final memory contains an input value
   */
  FaultLocalizer(Set<Provenance> wrongWriters, BiPredicate<Integer, SymbolicValue> rankHoldsInput) {
    this.wrongWriters = wrongWriters;
    this.rankHoldsInput = rankHoldsInput;
  }

  /** Some step must have written {@code output}. */
  WrongStep findFirstWrongStep(OutputRange output, Fault fault) {
    List<Provenance> writers = new ArrayList<>();
    Provenance node = output.provenance();
    for (; node.sources().size() == 1; node = node.sources().getFirst()) {
      if (resultByWriter.containsKey(node)) {
        break;
      }
      if (wrongWriters.contains(node)) {
        writers.add(node);
      }
    }
    WrongStep result = resultByWriter.get(node);
    SymbolicValue expected = output.expected().value();
    if (result == null) {
      result = findWrongReduction(new WrongStep(node, output.value()), expected, fault);
      if (result != null || (wrongWriters.contains(node) && !node.sources().isEmpty())) {
        writers.add(node);
      }
    }
    if (result == null) {
      result = new WrongStep(findWrongMove(writers.getLast(), expected), output.value());
    }
    for (Provenance writer : writers) {
      resultByWriter.put(writer, result);
    }
    return result;
  }

  /** Returns a reduction whose operands could be parts of {@code expected}, but its result not. */
  private static @Nullable WrongStep findWrongReduction(
      WrongStep root, SymbolicValue expected, Fault fault) {
    var isPart = EquivalenceChecker.createPartTest(expected, fault);
    if (isPart.test(root.value)) {
      return null;
    }
    WrongStep current = root;
    while (current.value.expression instanceof ReductionExpression reduction) {
      SymbolicValue left = reduction.left(current.value.offset);
      SymbolicValue right = reduction.right(current.value.offset);
      boolean isLeftWrong = !isPart.test(left);
      if (!isLeftWrong && isPart.test(right)) {
        break;
      }
      Provenance source = current.step.sources().get(isLeftWrong ? 0 : 1);
      while (source.sources().size() == 1) {
        source = source.sources().getFirst();
      }
      current = new WrongStep(source, isLeftWrong ? left : right);
    }
    return current;
  }

  /**
   * A value that is only misplaced may have passed through scratch, where nothing is expected. The
   * error is on the last rank that had the expected value and forwarded another.
   */
  private Provenance findWrongMove(Provenance firstWriter, SymbolicValue expected) {
    if (expected.expression instanceof InputExpression) {
      for (Provenance node = firstWriter;
          node.sources().size() == 1;
          node = node.sources().getFirst()) {
        if (rankHoldsInput.test(node.rank(), expected)) {
          return node;
        }
      }
    }
    return firstWriter;
  }
}
