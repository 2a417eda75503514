package dev.tutti.bench.model;

import dev.tutti.cli.measure.workload.BenchmarkCase;
import dev.tutti.cli.measure.workload.BenchmarkCase.BufferKind;
import dev.tutti.cli.measure.workload.BenchmarkCase.CallPattern;
import dev.tutti.dsl.Collective;
import dev.tutti.select.ByteSize;
import java.util.Locale;
import java.util.StringJoiner;

/** One quantity that can be measured for one subject. */
public record Trial(
    BenchmarkSubject subject,
    LinkType link,
    int rankCount,
    Quantity quantity,
    BenchmarkCase benchmarkCase) {
  public enum Quantity {
    MICROSECONDS,
    START_TO_EXIT_SECONDS,
    /** The proportional set size, after the case has run. */
    MIB_PER_RANK
  }

  static Trial of(LinkType link, int rankCount, BenchmarkCase benchmarkCase) {
    return new Trial(BenchmarkSubject.TUTTI, link, rankCount, Quantity.MICROSECONDS, benchmarkCase);
  }

  Trial withCase(BenchmarkCase other) {
    return new Trial(subject, link, rankCount, quantity, other);
  }

  Trial withQuantity(Quantity other) {
    return new Trial(subject, link, rankCount, other, benchmarkCase);
  }

  /** Other subjects have one kind of memory, so one trial is the reference for both of Tutti's. */
  Trial withSubject(BenchmarkSubject other) {
    return new Trial(other, link, rankCount, quantity, benchmarkCase.withMemory(BufferKind.ARRAYS));
  }

  /** Returns whether the trial is measured in a warm job instead of a new one. */
  public boolean isWarm() {
    return quantity == Quantity.MICROSECONDS && benchmarkCase.pattern() != CallPattern.FIRST;
  }

  public String formatLabel() {
    var parts = new StringJoiner(", ");
    if (quantity == Quantity.MICROSECONDS) {
      parts.add(
          benchmarkCase.collective()
              + (benchmarkCase.collective() == Collective.BARRIER
                  ? ""
                  : " " + ByteSize.format(benchmarkCase.bytes())));
      parts.add((benchmarkCase.mode() + " on " + benchmarkCase.memory()).toLowerCase(Locale.ROOT));
    }
    if (!benchmarkCase.detail().isEmpty()) {
      parts.add(benchmarkCase.detail());
    }
    if (rankCount != 2 || quantity != Quantity.MICROSECONDS) {
      parts.add(rankCount + " ranks");
    }
    return parts.toString();
  }
}
