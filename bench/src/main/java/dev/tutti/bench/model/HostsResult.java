package dev.tutti.bench.model;

import dev.tutti.cli.measure.workload.BenchmarkCase;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The times of one case between hosts, in microseconds. One that failed is NaN.
 *
 * @param aesMicros the time to encrypt and decrypt the bytes that must cross, on all cores in use
 */
public record HostsResult(
    HostNetwork network,
    BenchmarkCase benchmarkCase,
    Map<HostsSubject, Double> microsBySubject,
    double aesMicros) {
  /** Returns the result of a case that was not measured. */
  public static HostsResult createSkipped(HostNetwork network, BenchmarkCase benchmarkCase) {
    Map<HostsSubject, Double> micros = new EnumMap<>(HostsSubject.class);
    for (HostsSubject subject : HostsSubject.values()) {
      micros.put(subject, Double.NaN);
    }
    return new HostsResult(network, benchmarkCase, micros, Double.NaN);
  }

  /** Combines the rounds of one case into the median time of each subject. */
  public static HostsResult computeMedian(List<HostsResult> rounds) {
    HostsResult first = rounds.getFirst();
    Map<HostsSubject, Double> medians = new EnumMap<>(HostsSubject.class);
    for (HostsSubject subject : first.microsBySubject.keySet()) {
      List<Double> micros = rounds.stream().map(round -> round.getMicros(subject)).toList();
      medians.put(subject, SampleStatistics.computeMedian(micros));
    }
    return new HostsResult(first.network, first.benchmarkCase, medians, first.aesMicros);
  }

  public double getMicros(HostsSubject subject) {
    return Objects.requireNonNull(microsBySubject.get(subject));
  }

  /** The fastest MPI library's time, divided by that of {@code tutti}. */
  public double getRatio(HostsSubject tutti) {
    List<Double> mpiMicros =
        microsBySubject.keySet().stream()
            .filter(subject -> !subject.isTutti())
            .map(this::getMicros)
            .toList();
    return SampleStatistics.findMin(mpiMicros) / getMicros(tutti);
  }

  /** The encrypted time, divided by the sum of the unencrypted time and AES-GCM's. */
  public double getEncryptionFactor() {
    return getMicros(HostsSubject.TUTTI_ENCRYPTED)
        / (getMicros(HostsSubject.TUTTI_UNENCRYPTED) + aesMicros);
  }
}
