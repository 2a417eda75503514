package dev.tutti.aeron;

import static dev.tutti.shaded.aeron.logbuffer.LogBufferDescriptor.TERM_MIN_LENGTH;

import dev.tutti.aeron.common.EmbeddedMediaDriver;
import dev.tutti.aeron.common.RankDirectory;
import dev.tutti.aeron.ipc.IpcChannels;
import dev.tutti.aeron.udp.UdpLimits;

/**
 * Divides a host's memory file system. Logs shrink until they leave half of it free, and spans get
 * the space that the logs will not need.
 *
 * @param ipcBytes the size of the host's driver and its logs at start-up
 * @param remotePeerCount the number of ranks on other hosts
 * @param udpFits whether the UDP drivers' files fit in it too
 * @param reservedBytes the space that spans must leave free
 */
record SharedMemoryBudget(
    int ipcTermBytes,
    long ipcBytes,
    int udpTermBytes,
    int remotePeerCount,
    boolean udpFits,
    long reservedBytes) {
  /** The smallest term that holds Aeron's largest frames. A longer one only spills the cache. */
  private static final int TERM_BYTES = 512 << 10;

  /** The limit on the total size of a rank's UDP logs, however much space is free. */
  private static final long MAX_UDP_BYTES = 64 << 20;

  /** Left for other programs. */
  private static final long SPARE_BYTES = 1 << 20;

  static SharedMemoryBudget compute(
      RankDirectory directory, int localRankCount, int remotePeerCount, int kernelRankCount) {
    long freeBytes = directory.getFreeBytes();
    int ipcLogs = localRankCount == 1 ? 0 : IpcChannels.computeLogCount(localRankCount);
    long driverBytes =
        localRankCount == 1
            ? 0
            : EmbeddedMediaDriver.computeFileBytes(IpcChannels.computeRequestCount(localRankCount));
    int ipcTerm = selectTermBytes(ipcLogs, (freeBytes - driverBytes) / 2);
    long ipcBytes = driverBytes + ipcLogs * EmbeddedMediaDriver.computeLogBytes(ipcTerm);

    int udpLogs = UdpLimits.computeLogCount(remotePeerCount);
    int udpTerm = selectTermBytes(udpLogs, MAX_UDP_BYTES);
    long udpBytes =
        udpLogs * EmbeddedMediaDriver.computeLogBytes(udpTerm)
            + UdpLimits.computeExtraDriverBytes(remotePeerCount);
    boolean udpFits =
        kernelRankCount * (EmbeddedMediaDriver.computeFileBytes(0) + udpBytes)
            <= (freeBytes - ipcBytes) / 2;
    long reserved = SPARE_BYTES + (udpFits ? kernelRankCount * udpBytes : 0);
    return new SharedMemoryBudget(ipcTerm, ipcBytes, udpTerm, remotePeerCount, udpFits, reserved);
  }

  private static int selectTermBytes(int logCount, long budgetBytes) {
    int term = TERM_BYTES;
    while (term > TERM_MIN_LENGTH
        && logCount * EmbeddedMediaDriver.computeLogBytes(term) > budgetBytes) {
      term /= 2;
    }
    return term;
  }
}
