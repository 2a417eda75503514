package dev.tutti.bench.model;

import dev.tutti.cli.measure.workload.BenchmarkCase;

/**
 * The namespace hosts of {@code tests/cluster/hosts} on which a job runs.
 *
 * @param shaping the parameters of {@code tc tbf} for each port of the switch, or empty
 */
public record HostNetwork(int hostCount, int ranksPerHost, int mtu, String shaping) {
  private static final int MAX_HOST_COUNT = 3;

  /** {@code layout} is the hosts and the ranks on each, as in {@code 3x2}. */
  public static HostNetwork parse(String layout, int mtu) {
    if (!layout.matches("[2-" + MAX_HOST_COUNT + "]x[1-9]\\d?")) {
      throw new IllegalArgumentException(
          "--layout takes HOSTSxRANKS with 2 to %d hosts, such as 3x2, not %s"
              .formatted(MAX_HOST_COUNT, layout));
    }
    String[] counts = layout.split("x", 2);
    return new HostNetwork(Integer.parseInt(counts[0]), Integer.parseInt(counts[1]), mtu, "");
  }

  public int getRankCount() {
    return hostCount * ranksPerHost;
  }

  /** The fewest bytes that any algorithm moves between hosts in one call. */
  public long countMinCrossingBytes(BenchmarkCase call) {
    long otherHostCount = hostCount - 1L;
    long blockCount =
        switch (call.collective()) {
          case BCAST, REDUCE, SCAN, EXSCAN -> otherHostCount;
          case ALLREDUCE -> 2 * otherHostCount;
          case GATHER, GATHERV, SCATTER, SCATTERV -> otherHostCount * ranksPerHost;
          case ALLGATHER, ALLGATHERV, REDUCE_SCATTER -> otherHostCount * getRankCount();
          default -> otherHostCount * ranksPerHost * getRankCount();
        };
    return blockCount * call.bytes();
  }

  public String formatLayout() {
    return hostCount + " × " + ranksPerHost;
  }
}
