package dev.tutti.bench.model;

import dev.tutti.bench.model.Trial.Quantity;
import dev.tutti.cli.measure.workload.BenchmarkCase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The samples of each trial and core locality, and their CSV format. */
public final class SampleStore {
  private static final String FORMAT_VERSION = "1";
  private static final String CSV_HEADER =
      "format,library,link,ranks,quantity,cores,value,pattern,collective,mode,bytes,memory,detail";
  private static final String FAILED_VALUE = "FAILED";
  private static final int FIRST_CASE_COLUMN = 7;

  private record SampleKey(Trial trial, CoreLocality locality) {}

  private final Map<SampleKey, List<Double>> samples = new LinkedHashMap<>();

  public void addSample(Trial trial, CoreLocality locality, double value) {
    samples.computeIfAbsent(new SampleKey(trial, locality), _ -> new ArrayList<>()).add(value);
  }

  public void addAll(SampleStore other) {
    other.samples.forEach(
        (key, values) -> values.forEach(value -> addSample(key.trial, key.locality, value)));
  }

  public boolean hasSample(Trial trial, CoreLocality locality) {
    return samples.containsKey(new SampleKey(trial, locality));
  }

  /**
   * Returns a result for each locality in which all trials of {@code comparison} were measured. A
   * result of mixed localities is returned only if there is no other.
   */
  public List<ComparisonResult> getResults(ComparisonCase comparison) {
    List<CoreLocality> localities =
        Stream.of(CoreLocality.values())
            .filter(locality ->
                comparison.getTrials().stream().allMatch(trial -> hasSample(trial, locality)))
            .toList();
    return localities.stream()
        .filter(locality -> locality != CoreLocality.MIXED || localities.size() == 1)
        .map(locality ->
            new ComparisonResult(
                comparison,
                locality,
                computeMedian(comparison.tutti(), locality),
                comparison.references().stream()
                    .map(reference -> computeMedian(reference, locality))
                    .toList()))
        .toList();
  }

  public void writeCsv(Path file) throws IOException {
    var lines = new ArrayList<>(List.of(CSV_HEADER));
    samples.forEach((key, values) -> values.forEach(value -> lines.add(formatRow(key, value))));
    Files.write(file, lines);
  }

  public static SampleStore readCsv(Path file) throws IOException {
    var store = new SampleStore();
    List<String> lines = Files.readAllLines(file);
    for (int i = 1; i < lines.size(); i++) {
      try {
        if (!lines.get(i).isBlank()) {
          store.parseRow(lines.get(i).strip());
        }
      } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
        throw new IOException("%s, line %d: %s".formatted(file, i + 1, e.getMessage()), e);
      }
    }
    return store;
  }

  private void parseRow(String line) {
    String[] fields = line.toUpperCase(Locale.ROOT).split(",", -1);
    if (!fields[0].equals(FORMAT_VERSION)) {
      throw new IllegalArgumentException(
          "unsupported format version " + fields[0] + ", expected " + FORMAT_VERSION);
    }
    var trial =
        new Trial(
            BenchmarkSubject.valueOf(fields[1]),
            LinkType.valueOf(fields[2]),
            Integer.parseInt(fields[3]),
            Quantity.valueOf(fields[4]),
            BenchmarkCase.parse(
                line.split(",", FIRST_CASE_COLUMN + 1)[FIRST_CASE_COLUMN].replace(',', ' ')));
    double value = fields[6].equals(FAILED_VALUE) ? Double.NaN : Double.parseDouble(fields[6]);
    addSample(trial, CoreLocality.valueOf(fields[5]), value);
  }

  private static String formatRow(SampleKey key, double value) {
    Trial trial = key.trial;
    String prefix =
        String.format(
            Locale.ROOT,
            "%s,%s,%s,%d,%s,%s,%s,",
            FORMAT_VERSION,
            trial.subject(),
            trial.link(),
            trial.rankCount(),
            trial.quantity(),
            key.locality,
            Double.isNaN(value) ? FAILED_VALUE : String.format(Locale.ROOT, "%.4f", value));
    return prefix.toLowerCase(Locale.ROOT) + trial.benchmarkCase().toString().replace(' ', ',');
  }

  private double computeMedian(Trial trial, CoreLocality locality) {
    return SampleStatistics.computeMedian(
        Objects.requireNonNull(samples.get(new SampleKey(trial, locality))));
  }
}
