package dev.tutti.aeron.udp;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Closes the logs of idle channels, so that memory and the cost of a duty cycle follow the active
 * peers. A channel remembers its position and reopens its log there. The two ends of a stream
 * therefore close their logs independently, without any message.
 */
final class LogCache {
  /** Exceeded only while this many logs all hold frames that are unconfirmed or unread. */
  static final int MAX_LOG_COUNT = 1024;

  /** The first logs never close, so that a small job never waits for one to reopen. */
  static final int RETAINED_LOG_COUNT = 16;

  static final long SCAN_INTERVAL_NS = 1_000_000_000;

  /** A log is idle once its position has not changed in this many scans. */
  static final int IDLE_SCAN_COUNT = 5;

  /** Bounds the pause that closing causes, and the commands in the driver's queues. */
  private static final int MAX_CLOSED_AT_ONCE = 64;

  private final UdpDriverPool drivers;
  private final List<CachedLog> logs = new ArrayList<>();
  private long lastScanNs;
  private boolean hasIdleLogs;

  /** One direction of the traffic with a peer. */
  interface LogOwner {
    long getPosition();

    /** The driver of the open log. */
    UdpDriver getDriver();

    /** Whether the log holds no frame that is still needed. */
    boolean canCloseLog();

    /** Forgets the log, and returns the resource that frees it. */
    AutoCloseable detachLog();
  }

  private static final class CachedLog {
    final LogOwner owner;
    long scannedPosition = -1;
    int idleScanCount;

    CachedLog(LogOwner owner) {
      this.owner = owner;
    }
  }

  LogCache(UdpDriverPool drivers) {
    this.drivers = drivers;
  }

  int getLogCount() {
    return logs.size();
  }

  boolean isFull() {
    return logs.size() >= MAX_LOG_COUNT;
  }

  /** Records that {@code owner} has opened its log. */
  void addLog(LogOwner owner) {
    logs.add(new CachedLog(owner));
  }

  /** Makes room for a new log if necessary, and returns the driver in which to open it. */
  UdpDriver reserveLog() {
    if (isFull()) {
      closeLogs(0);
    }
    return drivers.selectDriver();
  }

  void closeIdleLogs(long nowNs) {
    if (logs.size() <= RETAINED_LOG_COUNT) {
      return;
    }
    if (Math.abs(nowNs - lastScanNs) >= SCAN_INTERVAL_NS) {
      lastScanNs = nowNs;
      hasIdleLogs = true;
      for (CachedLog log : logs) {
        long position = log.owner.getPosition();
        log.idleScanCount = position == log.scannedPosition ? log.idleScanCount + 1 : 0;
        log.scannedPosition = position;
      }
    }
    if (hasIdleLogs) {
      hasIdleLogs = closeLogs(IDLE_SCAN_COUNT) == MAX_CLOSED_AT_ONCE;
    }
  }

  /**
   * Closes the longest idle first, and among equals the newest: an all-to-all that cycles through
   * more logs than fit would miss every time if the oldest were closed. Returns the number closed.
   */
  private int closeLogs(int minIdleScanCount) {
    List<CachedLog> closing =
        logs.subList(RETAINED_LOG_COUNT, logs.size()).reversed().stream()
            .filter(log -> getIdleScanCount(log) >= minIdleScanCount && log.owner.canCloseLog())
            .sorted(Comparator.comparingInt(LogCache::getIdleScanCount).reversed())
            .limit(MAX_CLOSED_AT_ONCE)
            .toList();
    if (!closing.isEmpty()) {
      logs.removeAll(new HashSet<>(closing));
      closing.stream()
          .map(log -> log.owner)
          .collect(Collectors.groupingBy(LogOwner::getDriver))
          .forEach((driver, owners) ->
              driver.closeLogs(owners.stream().map(LogOwner::detachLog).toList()));
      drivers.closeEmptyDrivers();
    }
    return closing.size();
  }

  private static int getIdleScanCount(CachedLog log) {
    return log.owner.getPosition() == log.scannedPosition ? log.idleScanCount : 0;
  }
}
