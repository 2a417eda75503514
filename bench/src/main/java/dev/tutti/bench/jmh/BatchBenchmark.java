package dev.tutti.bench.jmh;

import org.openjdk.jmh.annotations.Param;

/** Several calls as a batch, which is a future or a plan, or as separate nonblocking calls. */
@SuppressWarnings("NullAway.Init")
public class BatchBenchmark extends AbstractJobBenchmark {
  @Param({"mixed", "tensors"})
  String calls;

  @Param({"future", "plan", "nonblocking"})
  String method;

  public BatchBenchmark() {
    super(WorkloadFamily.BATCH);
  }

  @Override
  String formatRequest() {
    return calls + " " + method;
  }
}
