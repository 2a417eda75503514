package dev.tutti.bench.programs;

/** One rank of a program. Its constructor does the set-up, which only the wall time includes. */
interface Program {
  /**
   * Runs {@code iterationCount} iterations from the initial state. Returns this rank's terms of the
   * results, which are sums over the ranks.
   */
  double[] run(int iterationCount);
}
