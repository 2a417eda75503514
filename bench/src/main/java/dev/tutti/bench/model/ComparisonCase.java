package dev.tutti.bench.model;

import dev.tutti.cli.measure.workload.BenchmarkCase;
import dev.tutti.dsl.Collective;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A trial of Tutti, and the reference trials with which it is compared. */
public record ComparisonCase(Trial tutti, List<Trial> references) {
  private static final Set<Collective> INCORRECT_INTEL_PLANS =
      Set.of(Collective.GATHER, Collective.SCATTER, Collective.ALLGATHER);

  static ComparisonCase of(Trial tutti, Trial template, BenchmarkSubject subject) {
    return new ComparisonCase(tutti, List.of(template.withSubject(subject)));
  }

  static ComparisonCase againstMpi(Trial tutti) {
    return againstMpi(tutti, tutti);
  }

  /** Intel MPI's persistent gather, scatter and allgather give wrong results, and are left out. */
  static ComparisonCase againstMpi(Trial tutti, Trial template) {
    BenchmarkCase call = template.benchmarkCase();
    boolean omitsIntel =
        call.mode() == BenchmarkCase.CallMode.PLANS
            && INCORRECT_INTEL_PLANS.contains(call.collective());
    return new ComparisonCase(
        tutti,
        BenchmarkSubject.MPI_LIBRARIES.stream()
            .filter(library -> !(omitsIntel && library == BenchmarkSubject.INTELMPI))
            .map(template::withSubject)
            .toList());
  }

  public List<Trial> getTrials() {
    return Stream.concat(Stream.of(tutti), references.stream()).distinct().toList();
  }
}
