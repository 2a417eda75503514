package dev.tutti.aeron.common;

import java.util.Arrays;

/** Which ranks share memory. */
public final class HostTopology {
  /**
   * Each rank of a host maps the log of every other, and the host's shared memory is divided among
   * them.
   */
  public static final int MAX_LOCAL_RANK_COUNT = 256;

  private final int[] hostIndices;
  private final boolean oversubscribed;

  /** {@code leaders} holds, for each rank, the lowest rank whose files it can see. */
  public HostTopology(int[] leaders, boolean oversubscribed) {
    this.hostIndices = new int[leaders.length];
    this.oversubscribed = oversubscribed;
    int hostCount = 0;
    int[] rankCountsByLeader = new int[leaders.length];
    for (int rank = 0; rank < leaders.length; rank++) {
      int leader = leaders[rank];
      if (leaders[leader] != leader) {
        throw new TransportException(
            "rank %d can see the files of rank %d, but not those of rank %d on the same host."
                    .formatted(rank, leader, leaders[leader])
                + " Run all ranks as one user, or set --transport udp.");
      }
      if (++rankCountsByLeader[leader] > MAX_LOCAL_RANK_COUNT) {
        throw new TransportException(
            "A host runs at most %d ranks, but the host of rank %d has more, such as rank %d"
                .formatted(MAX_LOCAL_RANK_COUNT, leader, rank));
      }
      hostIndices[rank] = leader == rank ? hostCount++ : hostIndices[leader];
    }
  }

  public int getRankCount() {
    return hostIndices.length;
  }

  public int getHostIndex(int rank) {
    return hostIndices[rank];
  }

  public boolean areOnSameHost(int rank, int other) {
    return hostIndices[rank] == hostIndices[other];
  }

  public boolean oversubscribed() {
    return oversubscribed;
  }

  /** The ranks on the host of {@code rank}, including itself, in ascending order. */
  public int[] getLocalRanks(int rank) {
    int[] ranks = new int[getRankCount()];
    int count = 0;
    for (int other = 0; other < getRankCount(); other++) {
      if (areOnSameHost(rank, other)) {
        ranks[count++] = other;
      }
    }
    return Arrays.copyOf(ranks, count);
  }
}
