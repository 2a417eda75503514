package dev.tutti.aeron.udp;

import dev.tutti.aeron.common.EmbeddedMediaDriver;
import dev.tutti.aeron.common.FirstErrorHandler;
import dev.tutti.aeron.common.RankDirectory;
import dev.tutti.shaded.agrona.CloseHelper;
import java.util.ArrayList;
import java.util.List;

/**
 * A rank's drivers. A duty cycle visits every log of its driver, so a rank with many active peers
 * spreads their logs over several drivers, which also keeps each within Aeron's 8,192 counters.
 */
final class UdpDriverPool implements AutoCloseable {
  private static final int MAX_LOGS_PER_DRIVER = 256;

  private final UdpPeers peers;
  private final RankDirectory directory;
  private final UdpLimits limits;
  private final UdpDriver.DriverOutput output;
  private final FirstErrorHandler errorHandler;
  private final UninterruptibleExecutor executor;

  /** The first stays open until the pool closes. */
  private final List<UdpDriver> drivers = new ArrayList<>();

  UdpDriverPool(
      UdpPeers peers,
      RankDirectory directory,
      UdpLimits limits,
      UdpDriver.DriverOutput output,
      FirstErrorHandler errorHandler) {
    this.peers = peers;
    this.directory = directory;
    this.limits = limits;
    this.output = output;
    this.errorHandler = errorHandler;
    executor = new UninterruptibleExecutor(errorHandler);
    drivers.add(createDriver());
  }

  /** The size of the drivers beyond the first that {@code logCount} logs need, without the logs. */
  static long computeExtraFileBytes(int logCount) {
    return Math.max(0, logCount - 1)
        / MAX_LOGS_PER_DRIVER
        * EmbeddedMediaDriver.computeFileBytes(0);
  }

  private UdpDriver createDriver() {
    return new UdpDriver(peers, directory, limits, output, executor, errorHandler);
  }

  /** Returns the driver for a new log. After an error, which is recorded, it opens no log. */
  UdpDriver selectDriver() {
    for (UdpDriver driver : drivers) {
      if (driver.getLogCount() < MAX_LOGS_PER_DRIVER) {
        return driver;
      }
    }
    UdpDriver created = executor.call(this::createDriver);
    if (created != null) {
      drivers.add(created);
    }
    return drivers.getLast();
  }

  void closeEmptyDrivers() {
    for (int i = drivers.size() - 1; i > 0; i--) {
      if (drivers.get(i).getLogCount() == 0) {
        executor.run(drivers.remove(i)::close);
      }
    }
  }

  /** Counts those of the open drivers. */
  long countRetransmissions() {
    return drivers.stream().mapToLong(UdpDriver::countRetransmissions).sum();
  }

  @Override
  public void close() {
    CloseHelper.closeAll(drivers);
  }
}
