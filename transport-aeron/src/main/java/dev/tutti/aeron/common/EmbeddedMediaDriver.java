package dev.tutti.aeron.common;

import dev.tutti.shaded.aeron.Aeron;
import dev.tutti.shaded.aeron.driver.Configuration;
import dev.tutti.shaded.aeron.driver.MediaDriver;
import dev.tutti.shaded.aeron.driver.ThreadingMode;
import dev.tutti.shaded.aeron.logbuffer.LogBufferDescriptor;
import dev.tutti.shaded.aeron.logging.EventConfiguration;
import dev.tutti.shaded.agrona.BitUtil;
import dev.tutti.shaded.agrona.concurrent.Agent;
import dev.tutti.shaded.agrona.concurrent.NoOpLock;
import dev.tutti.shaded.agrona.concurrent.broadcast.BroadcastBufferDescriptor;
import java.nio.file.Path;
import java.time.Duration;

/** An Aeron media driver in invoker mode: a thread of its own would compete with spinning ranks. */
public final class EmbeddedMediaDriver implements AutoCloseable {
  /**
   * Aeron treats a paused process as dead, so its timeouts are disabled. The control channel
   * detects lost ranks instead.
   */
  private static final Duration NEVER = Duration.ofDays(200 * 365);

  /** Aeron's minimum for commands, counters, errors and the loss report. */
  private static final long FIXED_FILE_BYTES = (11 << 20) + (64 << 10);

  private static final int BYTES_PER_RESPONSE = 256;

  static {
    // Aeron allocates 8 MiB for its event log even if that is off. Only Tutti's copy reads this
    // name.
    System.getProperties().putIfAbsent(EventConfiguration.BUFFER_LENGTH_PROP_NAME, "64k");
  }

  private final MediaDriver driver;
  private final Agent agent;
  private final FirstErrorHandler errorHandler;

  /** Aeron first deletes {@code directory}, so it must be a new name in a private directory. */
  public EmbeddedMediaDriver(
      MediaDriver.Context context, Path directory, FirstErrorHandler errorHandler) {
    this.errorHandler = errorHandler;
    driver =
        MediaDriver.launch(
            context
                .aeronDirectoryName(directory.toString())
                .threadingMode(ThreadingMode.INVOKER)
                .errorHandler(errorHandler)
                .counterValuesBufferLength(Configuration.COUNTERS_VALUES_BUFFER_LENGTH_MIN)
                .termBufferSparseFile(false)
                .performStorageChecks(false)
                .reResolutionCheckIntervalNs(0)
                .clientLivenessTimeoutNs(NEVER.toNanos())
                .publicationUnblockTimeoutNs(NEVER.toNanos() + 1)
                .publicationConnectionTimeoutNs(NEVER.toNanos())
                .imageLivenessTimeoutNs(NEVER.toNanos()));
    // Bypass the invoker, which stops permanently if it runs on an interrupted thread.
    agent = driver.sharedAgentInvoker().agent();
  }

  /** Returns a client without a conductor thread. */
  public static Aeron connectClient(Path directory, FirstErrorHandler errorHandler) {
    return connectClient(new Aeron.Context(), directory, errorHandler);
  }

  public static Aeron connectClient(
      Aeron.Context context, Path directory, FirstErrorHandler errorHandler) {
    return Aeron.connect(
        context
            .aeronDirectoryName(directory.toString())
            .useConductorAgentInvoker(true)
            .clientLock(NoOpLock.INSTANCE)
            .errorHandler(errorHandler)
            .driverTimeoutMs(NEVER.toMillis()));
  }

  /** Holds the responses to all requests, since a client that is lapped cannot recover. */
  public static int computeResponseBufferBytes(int requestCount) {
    return BitUtil.findNextPositivePowerOfTwo(Math.max(1 << 20, requestCount * BYTES_PER_RESPONSE))
        + BroadcastBufferDescriptor.TRAILER_LENGTH;
  }

  public static long computeLogBytes(int termBytes) {
    return LogBufferDescriptor.computeLogLength(termBytes, LogBufferDescriptor.PAGE_MIN_SIZE);
  }

  /** The size of a driver's files, without its logs. */
  public static long computeFileBytes(int requestCount) {
    return FIXED_FILE_BYTES + computeResponseBufferBytes(requestCount);
  }

  /**
   * Runs one duty cycle of the sender, the receiver and the conductor, and returns the work count.
   */
  public int doWork() {
    try {
      return agent.doWork();
    } catch (Exception e) {
      errorHandler.onError(e);
      return 0;
    }
  }

  public MediaDriver.Context getContext() {
    return driver.context();
  }

  @Override
  public void close() {
    driver.close();
  }
}
