package dev.tutti.cli.measure.workload;

/** The code that a benchmark measures. All ranks pass the same iterations, from 0 in each batch. */
public interface Workload {
  /** Writes the input, makes the call, waits for it and checks the output. */
  void runIteration(long iteration);
}
