package dev.tutti.verify;

import static java.util.stream.Collectors.groupingBy;

import dev.tutti.verify.model.OutputRange;
import dev.tutti.verify.model.ScheduleGraph;
import dev.tutti.verify.model.Specification;
import java.util.List;

/**
 * Proves that all ranks' compiled schedules satisfy a specification, for all inputs and
 * interleavings. Without data races, every execution order gives the same values, so evaluating one
 * order suffices.
 */
final class Verifier {
  private Verifier() {}

  /** Returns the outputs, or an empty list if the schedules cannot be evaluated. */
  static List<OutputRange> check(
      ScheduleGraph graph, Specification specification, FindingCollector findings) {
    if (graph.ranks() != specification.getRankCount()) {
      throw new IllegalArgumentException(
          graph.ranks()
              + " schedules for a specification of "
              + specification.getRankCount()
              + " ranks");
    }

    int[] partners = MessageMatchChecker.matchMessages(graph, findings);
    int[] order =
        findings.hasFindings()
            ? new int[0]
            : DeadlockChecker.computeExecutionOrder(graph, partners, findings);
    var outputsByRank =
        specification.getOutputs().stream().collect(groupingBy(Specification.SlotValue::rank));
    for (int rank = 0; rank < graph.ranks(); rank++) {
      new RaceChecker(graph, specification, findings, rank)
          .check(outputsByRank.getOrDefault(rank, List.of()));
    }
    if (findings.hasFindings()) {
      return List.of();
    }
    if (specification.requiresBarrier()) {
      BarrierChecker.check(graph, partners, order, findings);
    }
    var executor = new SymbolicExecutor(graph, specification, findings, partners);
    var checker = new OutputChecker(graph, specification, executor.run(order));
    List<OutputRange> outputs = checker.compareOutputs();
    // An uninitialized read is the cause of the wrong outputs, and has been reported.
    if (!executor.hasReadUninitializedMemory()) {
      checker.reportWrongOutputs(findings, partners);
    }
    return outputs;
  }
}
