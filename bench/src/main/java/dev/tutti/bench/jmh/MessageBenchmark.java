package dev.tutti.bench.jmh;

import org.openjdk.jmh.annotations.Param;

/** A round trip of point-to-point messages, or a collective on a {@code double[]} as an object. */
@SuppressWarnings("NullAway.Init")
public class MessageBenchmark extends AbstractJobBenchmark {
  @Param({"ping-pong", "broadcast", "all-gather"})
  String exchange;

  @Param({"8", "65536"})
  int bytes;

  public MessageBenchmark() {
    super(WorkloadFamily.MESSAGE);
  }

  @Override
  String formatRequest() {
    if (exchange.equals("ping-pong") && ranks != 2) {
      throw new IllegalArgumentException("ping-pong needs ranks=2, but ranks=" + ranks);
    }
    return exchange + " " + bytes;
  }
}
