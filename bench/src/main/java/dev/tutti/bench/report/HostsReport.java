package dev.tutti.bench.report;

import static dev.tutti.bench.model.HostsSubject.TUTTI_ENCRYPTED;
import static dev.tutti.bench.model.HostsSubject.TUTTI_UNENCRYPTED;
import static dev.tutti.bench.model.RatioTarget.requireAtMost;
import static dev.tutti.bench.model.RatioTarget.requireEach;
import static dev.tutti.bench.model.RatioTarget.requireMean;
import static dev.tutti.bench.report.MarkdownTable.formatNumber;
import static dev.tutti.bench.report.MarkdownTable.formatRatio;

import dev.tutti.bench.model.HostNetwork;
import dev.tutti.bench.model.HostsResult;
import dev.tutti.bench.model.HostsSubject;
import dev.tutti.bench.model.RatioTarget;
import dev.tutti.select.ByteSize;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Formats the comparison between hosts: every case, and then each target on each network. */
public final class HostsReport {
  private static final long MAX_SMALL_BYTES = 1 << 10;
  private static final long MIN_LARGE_BYTES = 64 << 10;

  private record HostsTarget(
      String name, boolean small, ToDoubleFunction<HostsResult> metric, RatioTarget target) {
    boolean covers(HostsResult result) {
      long bytes = result.benchmarkCase().bytes();
      return small ? bytes <= MAX_SMALL_BYTES : bytes >= MIN_LARGE_BYTES;
    }
  }

  private static final List<HostsTarget> TARGETS =
      List.of(
          new HostsTarget(
              "Up to 1 KiB, off",
              true,
              result -> result.getRatio(TUTTI_UNENCRYPTED),
              requireMean(2)),
          new HostsTarget(
              "Up to 1 KiB, default",
              true,
              result -> result.getRatio(TUTTI_ENCRYPTED),
              requireMean(1.5)),
          new HostsTarget(
              "From 64 KiB, off",
              false,
              result -> result.getRatio(TUTTI_UNENCRYPTED),
              requireMean(1.3).and(requireEach(1))),
          new HostsTarget(
              "From 64 KiB, default",
              false,
              result -> result.getRatio(TUTTI_ENCRYPTED),
              RatioTarget.NONE),
          new HostsTarget(
              "From 64 KiB, default ÷ (off + AES-GCM)",
              false,
              HostsResult::getEncryptionFactor,
              requireAtMost(1.15)));

  private final List<HostsResult> results;

  public HostsReport(List<HostsResult> results) {
    this.results = results;
  }

  public MarkdownTable createCaseTable() {
    var header = new ArrayList<>(List.of("Hosts × ranks", "MTU", "Collective", "Size", "Memory"));
    Stream.of(HostsSubject.values()).forEach(subject -> header.add(subject.label));
    header.addAll(List.of("AES-GCM", "Ratio, off", "Ratio, default"));
    var table = new MarkdownTable(header);
    for (HostsResult result : results) {
      var row = formatNetwork(result.network());
      row.add(result.benchmarkCase().collective().toString());
      row.add(ByteSize.format(result.benchmarkCase().bytes()));
      row.add(result.benchmarkCase().memory().name().toLowerCase(Locale.ROOT));
      for (HostsSubject subject : HostsSubject.values()) {
        row.add(formatNumber(result.getMicros(subject)));
      }
      row.add(
          result.benchmarkCase().bytes() < MIN_LARGE_BYTES ? "" : formatNumber(result.aesMicros()));
      row.add(formatRatio(result.getRatio(TUTTI_UNENCRYPTED)));
      row.add(formatRatio(result.getRatio(TUTTI_ENCRYPTED)));
      table.addRow(row);
    }
    return table;
  }

  /** {@code skipped} are the cases that were not measured, so that their targets are not met. */
  public MeansTable createTargetTable(List<HostsResult> skipped) {
    var table = new MeansTable("Hosts × ranks", "MTU", "Sizes and encryption");
    for (HostsResult result : Stream.concat(results.stream(), skipped.stream()).toList()) {
      for (HostsTarget target : TARGETS) {
        if (target.covers(result)) {
          var key = formatNetwork(result.network());
          key.add(target.name);
          table.addRatio(key, target.target, target.metric.applyAsDouble(result));
        }
      }
    }
    return table;
  }

  private static List<String> formatNetwork(HostNetwork network) {
    return new ArrayList<>(List.of(network.formatLayout(), Integer.toString(network.mtu())));
  }
}
