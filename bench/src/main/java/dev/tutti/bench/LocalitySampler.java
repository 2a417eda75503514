package dev.tutti.bench;

import dev.tutti.bench.model.CoreLocality;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/**
 * Measures the trials of a case in one core locality. A sample is set aside if the locality changed
 * during it, and is reused by later cases that have the same trial.
 */
final class LocalitySampler<T> {
  /** A value for each trial of a case. */
  record CaseSamples<T>(CoreLocality locality, Map<T, Double> values) {
    double getValue(T trial) {
      return Objects.requireNonNull(values.get(trial));
    }
  }

  static final int MAX_ATTEMPTS_PER_TRIAL = 3;

  private final ToDoubleFunction<T> timer;
  private final Supplier<CoreLocality> localityProbe;
  private final Map<CoreLocality, Map<T, Double>> samples = new EnumMap<>(CoreLocality.class);
  private final Map<T, Double> latestSamples = new HashMap<>();
  private CoreLocality locality;

  LocalitySampler(ToDoubleFunction<T> timer, Supplier<CoreLocality> localityProbe) {
    this.timer = timer;
    this.localityProbe = localityProbe;
    locality = localityProbe.get();
  }

  static LocalitySampler<JobRequest> create(WarmJobPool jobs, double seconds) {
    return new LocalitySampler<>(
        request -> jobs.measureMicros(request, seconds), LocalitySampler::probeLocality);
  }

  static CoreLocality probeLocality() {
    String latencyMicros = Checkout.runCommand(List.of(SubjectCommands.PEERS_SCRIPT, "floor"));
    return CoreLocality.classifyLatency(Double.parseDouble(latencyMicros));
  }

  /** If the locality keeps changing, returns each trial's latest sample, labelled {@code MIXED}. */
  CaseSamples<T> sampleCase(List<T> trials) {
    for (int remainingAttempts = MAX_ATTEMPTS_PER_TRIAL * trials.size();
        remainingAttempts > 0 && findCompleteSamples(trials).isEmpty();
        remainingAttempts--) {
      measureMissingTrial(trials);
    }
    return findCompleteSamples(trials)
        .orElseGet(() -> {
          trials.forEach(trial -> latestSamples.computeIfAbsent(trial, timer::applyAsDouble));
          return new CaseSamples<>(CoreLocality.MIXED, Map.copyOf(latestSamples));
        });
  }

  private void measureMissingTrial(List<T> trials) {
    CoreLocality localityBefore = locality;
    Map<T, Double> values = samples.computeIfAbsent(localityBefore, _ -> new HashMap<>());
    T trial =
        trials.stream()
            .filter(candidate -> !values.containsKey(candidate))
            .findFirst()
            .orElseThrow();
    double value = timer.applyAsDouble(trial);
    latestSamples.put(trial, value);
    locality = localityProbe.get();
    if (locality == localityBefore) {
      values.put(trial, value);
    }
  }

  private Optional<CaseSamples<T>> findCompleteSamples(List<T> trials) {
    return samples.entrySet().stream()
        .filter(entry -> entry.getValue().keySet().containsAll(trials))
        .map(entry -> new CaseSamples<>(entry.getKey(), entry.getValue()))
        .findFirst();
  }
}
