package dev.tutti.bench.batch;

import dev.tutti.Collectives;
import java.util.function.Consumer;

/** Independent calls on fixed arrays, which a benchmark runs together in one of several ways. */
interface CallSet {
  void writeInputs(long iteration);

  /** Makes the calls, and passes the result of each to {@code results}. */
  <R> void makeCalls(Collectives<R> collectives, Consumer<R> results);

  boolean hasCorrectOutputs(long iteration);
}
