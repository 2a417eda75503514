package dev.tutti.verify;

import static java.util.stream.Collectors.joining;

import dev.tutti.schedule.Schedule;
import dev.tutti.verify.model.OutputRange;
import dev.tutti.verify.model.ScheduleGraph;
import dev.tutti.verify.model.Specification;
import java.util.List;
import java.util.function.Function;

/** The result of verifying a scenario. Immutable. */
public final class Verdict {
  private final List<Finding> findings;
  private final List<OutputRange> outputs;

  private Verdict(List<Finding> findings, List<OutputRange> outputs) {
    this.findings = findings;
    this.outputs = outputs;
  }

  /** All faults, grouped by cause; empty if the schedules are correct. */
  public List<Finding> findings() {
    return findings;
  }

  /** The final contents of the outputs; empty if the schedules could not be evaluated. */
  List<OutputRange> outputs() {
    return outputs;
  }

  /** Verifies {@code schedules}, which are in rank order. */
  static Verdict of(
      List<Schedule> schedules,
      Specification specification,
      Function<StepId, List<String>> locator) {
    var graph = new ScheduleGraph(schedules, specification);
    var findings = new FindingCollector(graph, locator);
    List<OutputRange> outputs = Verifier.check(graph, specification, findings);
    return new Verdict(findings.toList(), outputs);
  }

  /** Whether the schedules are correct. */
  public boolean proved() {
    return findings.isEmpty();
  }

  @Override
  public String toString() {
    return proved() ? "proved" : findings.stream().map(Finding::toString).collect(joining("\n"));
  }
}
