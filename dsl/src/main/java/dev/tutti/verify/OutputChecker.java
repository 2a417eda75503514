package dev.tutti.verify;

import static java.util.stream.Collectors.groupingBy;

import dev.tutti.verify.FaultLocalizer.WrongStep;
import dev.tutti.verify.Finding.Fault;
import dev.tutti.verify.SymbolicExecutor.MemoryContent;
import dev.tutti.verify.model.Expression;
import dev.tutti.verify.model.IntervalMap;
import dev.tutti.verify.model.IntervalMap.LabeledInterval;
import dev.tutti.verify.model.OutputRange;
import dev.tutti.verify.model.Provenance;
import dev.tutti.verify.model.RankRanges;
import dev.tutti.verify.model.ScheduleGraph;
import dev.tutti.verify.model.Specification;
import dev.tutti.verify.model.Specification.SlotValue;
import dev.tutti.verify.model.SymbolicValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/** Compares the ranks' final memory with the specification. */
final class OutputChecker {
  private record WrongOutput(OutputRange range, Fault fault) {}

  private record AffectedOutputs(Fault fault, SymbolicValue stepValue, List<OutputRange> ranges) {}

  private record HeldValue(SymbolicValue value, long bytes) {}

  private final ScheduleGraph graph;
  private final Specification specification;
  private final List<IntervalMap<MemoryContent>> memories;
  private final List<OutputRange> outputs = new ArrayList<>();
  private final List<WrongOutput> wrongOutputs = new ArrayList<>();
  private final Map<Integer, Map<Expression, List<HeldValue>>> heldValuesByRank = new HashMap<>();

  OutputChecker(
      ScheduleGraph graph, Specification specification, List<IntervalMap<MemoryContent>> memories) {
    this.graph = graph;
    this.specification = specification;
    this.memories = memories;
  }

  List<OutputRange> compareOutputs() {
    var checker = new EquivalenceChecker(specification::getEquivalenceMode);
    for (SlotValue part : specification.getOutputs()) {
      long start = part.start();
      for (var range : memories.get(part.rank()).get(start, start + part.bytes())) {
        long skippedBytes = range.start() - start;
        var expected =
            new SlotValue(
                part.rank(),
                part.slot(),
                part.offset() + skippedBytes,
                range.bytes(),
                part.value().skipBytes(skippedBytes));
        MemoryContent content = MemoryContent.of(part.rank(), range);
        SymbolicValue actual = content.getValueAt(range.start());
        Fault fault = checker.findDifference(actual, expected.value());
        outputs.add(new OutputRange(expected, actual, content.provenance(), fault == null));
        if (fault != null) {
          wrongOutputs.add(new WrongOutput(outputs.getLast(), fault));
        }
      }
    }
    return Collections.unmodifiableList(outputs);
  }

  /** Reports each step that introduces a wrong value once, however many outputs it reaches. */
  void reportWrongOutputs(FindingCollector findings, int[] partners) {
    Set<Provenance> writers = new HashSet<>();
    wrongOutputs.forEach(output -> writers.add(output.range.provenance()));
    var localizer = new FaultLocalizer(writers, this::holdsValue);
    Map<Integer, AffectedOutputs> affectedByVertex = new TreeMap<>();
    for (WrongOutput output : wrongOutputs) {
      int rank = output.range.expected().rank();
      if (output.range.provenance().stepIndex() == Provenance.NO_STEP) {
        findings.addWithoutStep(
            Fault.WRONG_RESULT,
            List.of(rank),
            () -> "rank " + rank + " never writes " + describeOutput(output.range));
      } else {
        WrongStep first = localizer.findFirstWrongStep(output.range, output.fault);
        affectedByVertex
            .computeIfAbsent(
                graph.vertex(first.step().rank(), first.step().stepIndex()),
                _ -> new AffectedOutputs(output.fault, first.value(), new ArrayList<>()))
            .ranges
            .add(output.range);
      }
    }
    affectedByVertex.forEach((vertex, affected) -> {
      // Either end of a message may name the wrong block.
      boolean marksPartner =
          affected.fault == Fault.WRONG_RESULT && partners[vertex] != ScheduleGraph.NONE;
      findings.add(
          affected.fault,
          () -> describeFault(affected),
          marksPartner ? new int[] {vertex, partners[vertex]} : new int[] {vertex});
    });
  }

  private String describeFault(AffectedOutputs affected) {
    OutputRange first = affected.ranges.getFirst();
    return "is the first step %s: %s\n  it reaches the output of %s; on rank %d, %s"
        .formatted(
            switch (affected.fault) {
              case WRONG_ORDER -> "with operands out of order";
              case WRONG_TREE -> "with operands grouped in another tree";
              default -> "with the wrong data";
            },
            affected.stepValue,
            RankRanges.format(affected.ranges.stream().map(r -> r.expected().rank()).toList()),
            first.expected().rank(),
            describeOutput(first));
  }

  private String describeOutput(OutputRange output) {
    SlotValue expected = output.expected();
    return specification.describeRange(expected.slot(), expected.offset(), expected.bytes())
        + ":\n  holds    "
        + output.value()
        + "\n  expected "
        + expected.value();
  }

  private boolean holdsValue(int rank, SymbolicValue value) {
    return heldValuesByRank
        .computeIfAbsent(rank, this::indexHeldValues)
        .getOrDefault(value.expression, List.of())
        .stream()
        .anyMatch(held ->
            held.value.offset <= value.offset && value.offset < held.value.offset + held.bytes);
  }

  private Map<Expression, List<HeldValue>> indexHeldValues(int rank) {
    return memories.get(rank).get(Long.MIN_VALUE, Long.MAX_VALUE).stream()
        .filter(range -> range.label() != null)
        .map(OutputChecker::toHeldValue)
        .collect(groupingBy(held -> held.value.expression));
  }

  private static HeldValue toHeldValue(LabeledInterval<MemoryContent> range) {
    return new HeldValue(
        Objects.requireNonNull(range.label()).getValueAt(range.start()), range.bytes());
  }
}
