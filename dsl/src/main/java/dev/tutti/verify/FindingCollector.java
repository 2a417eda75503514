package dev.tutti.verify;

import dev.tutti.schedule.Opcode;
import dev.tutti.verify.Finding.Fault;
import dev.tutti.verify.model.ScheduleGraph;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Groups faults by cause, since one error in an algorithm usually repeats on every rank. */
final class FindingCollector {
  private record FaultCause(Fault fault, @Nullable Opcode opcode, List<String> locations) {}

  private static final class FaultGroup {
    final String text;
    final Set<Integer> ranks = new LinkedHashSet<>();
    final Set<StepId> steps = new LinkedHashSet<>();
    long count;

    FaultGroup(String text) {
      this.text = text;
    }
  }

  private final ScheduleGraph graph;
  private final Function<StepId, List<String>> locator;
  private final Map<FaultCause, FaultGroup> groups = new LinkedHashMap<>();

  /** {@code locator} returns the source lines that wrote a step. */
  FindingCollector(ScheduleGraph graph, Function<StepId, List<String>> locator) {
    this.graph = graph;
    this.locator = locator;
  }

  /** Adds a fault whose message describes the first vertex, followed by {@code text}. */
  void add(Fault fault, String text, int... vertices) {
    add(fault, () -> text, vertices);
  }

  /** {@code text} is evaluated only for the first fault of its cause. */
  void add(Fault fault, Supplier<String> text, int... vertices) {
    List<StepId> steps =
        Arrays.stream(vertices)
            .mapToObj(vertex -> new StepId(graph.rank(vertex), graph.step(vertex)))
            .toList();
    List<String> locations =
        steps.stream().flatMap(step -> locator.apply(step).stream()).distinct().toList();
    FaultGroup group =
        count(
            new FaultCause(fault, graph.kind(vertices[0]), locations),
            () -> graph.describe(vertices[0]) + " " + text.get());
    group.steps.addAll(steps);
    steps.forEach(step -> group.ranks.add(step.rank()));
  }

  /** Adds a fault that no step has, such as an output that is never written. */
  void addWithoutStep(Fault fault, List<Integer> ranks, Supplier<String> text) {
    count(new FaultCause(fault, null, List.of()), text).ranks.addAll(ranks);
  }

  private FaultGroup count(FaultCause cause, Supplier<String> text) {
    FaultGroup group = groups.computeIfAbsent(cause, _ -> new FaultGroup(text.get()));
    group.count++;
    return group;
  }

  boolean hasFindings() {
    return !groups.isEmpty();
  }

  List<Finding> toList() {
    return groups.entrySet().stream()
        .map(entry -> toFinding(entry.getKey(), entry.getValue()))
        .toList();
  }

  private static Finding toFinding(FaultCause cause, FaultGroup group) {
    return new Finding(
        cause.fault,
        List.copyOf(group.ranks),
        List.copyOf(group.steps),
        group.text,
        group.count,
        cause.locations);
  }
}
