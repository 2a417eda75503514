package dev.tutti.bench.jmh;

import org.openjdk.jmh.annotations.Param;

/** An exchange of non-contiguous data, described by views or packed by the program. */
@SuppressWarnings("NullAway.Init")
public class ViewBenchmark extends AbstractJobBenchmark {
  @Param({"column-1000", "faces-64", "transposition-64", "rows-16384"})
  String exchange;

  @Param({"described", "packed"})
  String variant;

  public ViewBenchmark() {
    super(WorkloadFamily.VIEW);
  }

  @Override
  String formatRequest() {
    return variant + " " + exchange.replace('-', ' ');
  }
}
