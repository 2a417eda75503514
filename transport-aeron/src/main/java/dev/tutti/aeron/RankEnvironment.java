package dev.tutti.aeron;

import dev.tutti.aeron.common.InterfaceInfo;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What rank 0 tells one rank about its machine. Each count includes that rank.
 *
 * @param address the one that reaches the other hosts, or null if loopback reaches all ranks
 * @param directoryIds of the rank and of the lower ranks that may share memory with it, in rank
 *     order
 */
record RankEnvironment(
    @Nullable InterfaceInfo address,
    Map<Integer, Long> directoryIds,
    int kernelRankCount,
    int cpuSetRankCount,
    int cpuQuotaRankCount) {
  /**
   * Whether more ranks compete for some processors than there are.
   *
   * @param cpuSetSize the number of cores that the rank may run on
   * @param processorCount the same, limited by the CPU quota of its container
   */
  boolean isOversubscribed(int cpuSetSize, int processorCount) {
    return cpuSetRankCount > Math.max(cpuSetSize, processorCount)
        || cpuQuotaRankCount > processorCount;
  }

  String encode() {
    return BootstrapText.encode(out -> {
      out.writeBoolean(address != null);
      if (address != null) {
        BootstrapText.writeInterface(out, address);
      }
      out.writeInt(directoryIds.size());
      for (var entry : directoryIds.entrySet()) {
        out.writeInt(entry.getKey());
        out.writeLong(entry.getValue());
      }
      out.writeInt(kernelRankCount);
      out.writeInt(cpuSetRankCount);
      out.writeInt(cpuQuotaRankCount);
    });
  }

  static RankEnvironment decode(String encoded) {
    return BootstrapText.decode(
        0,
        encoded,
        in -> {
          InterfaceInfo address = in.readBoolean() ? BootstrapText.readInterface(in) : null;
          var directoryIds = new LinkedHashMap<Integer, Long>();
          for (int remaining = in.readInt(); remaining > 0; remaining--) {
            directoryIds.put(in.readInt(), in.readLong());
          }
          return new RankEnvironment(
              address, directoryIds, in.readInt(), in.readInt(), in.readInt());
        });
  }
}
