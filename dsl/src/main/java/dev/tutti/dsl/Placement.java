package dev.tutti.dsl;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The assignment of a communicator's ranks to hosts, identical on every rank. Hosts are numbered
 * from 0, in the order of their lowest ranks.
 */
public final class Placement {
  /**
   * An arbitrary placement: {@code ranks} is grouped by host, and {@code starts} indexes the
   * groups.
   */
  @SuppressWarnings("ArrayRecordComponent") // Private, and never compared.
  private record HostTable(int[] hostOf, int[] starts, int[] ranks) {}

  private final int size;
  private final int ranksPerHost;
  private final @Nullable HostTable table;
  private final boolean crowded;
  private final boolean udp;

  private Placement(
      int size, int ranksPerHost, @Nullable HostTable table, boolean crowded, boolean udp) {
    if (size < 1 || ranksPerHost < 1) {
      throw new IllegalArgumentException(
          "a job needs at least one rank, and at least one per host: size=%d, ranksPerHost=%d"
              .formatted(size, ranksPerHost));
    }
    this.size = size;
    this.ranksPerHost = ranksPerHost;
    this.table = table;
    this.crowded = crowded;
    this.udp = udp;
  }

  /** All ranks share a host, and each has a core. */
  public static Placement oneHost(int size) {
    return blocks(size, size);
  }

  /**
   * Assigns {@code ranksPerHost} consecutive ranks to each host; the last may have fewer. Uses
   * constant space.
   */
  public static Placement blocks(int size, int ranksPerHost) {
    return new Placement(size, Math.min(size, ranksPerHost), null, false, ranksPerHost < size);
  }

  /** Ranks with equal labels share a host. */
  public static Placement of(int... hostLabels) {
    Map<Integer, Integer> numbers = new HashMap<>();
    int[] hostOf = new int[hostLabels.length];
    int[] starts = new int[hostOf.length + 1];
    for (int rank = 0; rank < hostOf.length; rank++) {
      hostOf[rank] = numbers.getOrDefault(hostLabels[rank], numbers.size());
      numbers.put(hostLabels[rank], hostOf[rank]);
      starts[hostOf[rank] + 1]++;
    }
    starts = Arrays.copyOf(starts, numbers.size() + 1);
    for (int host = 0; host < numbers.size(); host++) {
      starts[host + 1] += starts[host];
    }
    int[] next = starts.clone();
    int[] ranks = new int[hostOf.length];
    for (int rank = 0; rank < hostOf.length; rank++) {
      ranks[next[hostOf[rank]]++] = rank;
    }
    var table = new HostTable(hostOf, starts, ranks);
    return new Placement(hostOf.length, 1, table, false, numbers.size() > 1);
  }

  public Placement withCrowded(boolean nowCrowded) {
    return new Placement(size, ranksPerHost, table, nowCrowded, udp);
  }

  public Placement withUdp(boolean nowUdp) {
    return new Placement(size, ranksPerHost, table, crowded, nowUdp);
  }

  public int size() {
    return size;
  }

  /** Whether some host is oversubscribed, that is, has more ranks than cores. */
  public boolean crowded() {
    return crowded;
  }

  /** Whether some ranks communicate over UDP; by default, whether there are several hosts. */
  public boolean udp() {
    return udp;
  }

  public int hosts() {
    return table == null ? Math.ceilDiv(size, ranksPerHost) : table.starts.length - 1;
  }

  public int hostOf(int rank) {
    return table == null ? rank / ranksPerHost : table.hostOf[rank];
  }

  /** Returns the number of ranks on {@code host}. */
  public int ranksOn(int host) {
    return table == null
        ? Math.min(ranksPerHost, size - host * ranksPerHost)
        : table.starts[host + 1] - table.starts[host];
  }

  /** Returns the rank at {@code index} among the host's ranks, in ascending order. */
  public int rankOn(int host, int index) {
    return table == null ? host * ranksPerHost + index : table.ranks[table.starts[host] + index];
  }

  /** Returns the number of lower ranks on the same host as {@code rank}. */
  public int indexOnHost(int rank) {
    if (table == null) {
      return rank % ranksPerHost;
    }
    int first = table.starts[hostOf(rank)];
    return Arrays.binarySearch(table.ranks, first, table.starts[hostOf(rank) + 1], rank) - first;
  }
}
