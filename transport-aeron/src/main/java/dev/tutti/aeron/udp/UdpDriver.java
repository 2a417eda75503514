package dev.tutti.aeron.udp;

import static java.util.Objects.requireNonNull;

import dev.tutti.aeron.common.EmbeddedMediaDriver;
import dev.tutti.aeron.common.FirstErrorHandler;
import dev.tutti.aeron.common.RankDirectory;
import dev.tutti.shaded.aeron.Aeron;
import dev.tutti.shaded.aeron.ChannelUriStringBuilder;
import dev.tutti.shaded.aeron.CncFileDescriptor;
import dev.tutti.shaded.aeron.CommonContext;
import dev.tutti.shaded.aeron.ExclusivePublication;
import dev.tutti.shaded.aeron.Image;
import dev.tutti.shaded.aeron.Subscription;
import dev.tutti.shaded.aeron.driver.MediaDriver;
import dev.tutti.shaded.aeron.driver.reports.LossReportUtil;
import dev.tutti.shaded.aeron.driver.status.SystemCounterDescriptor;
import dev.tutti.shaded.aeron.protocol.DataHeaderFlyweight;
import dev.tutti.shaded.aeron.protocol.SetupFlyweight;
import dev.tutti.shaded.agrona.CloseHelper;
import dev.tutti.shaded.agrona.DirectBuffer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An Aeron driver and client, which keep the logs, detect loss, retransmit and advance the windows.
 * They have no socket. A duty cycle visits every open log, so one runs only when a window must
 * advance, a frame is lost, or a log opens or closes.
 */
final class UdpDriver implements AutoCloseable {
  // A NAK is sent almost at once, and repeated whenever the sender would act on it again.
  private static final long NAK_DELAY_NS = 10_000;
  private static final long NAK_RETRY_RATIO = 50;
  private static final long RETRANSMIT_LINGER_NS = 300_000;

  /** A closed log passes through up to five states, and each lasts until a timer of up to 1 s. */
  private static final int CLOSING_STEP_COUNT = 6;

  private static final long CLOSING_STEP_NS = 1_100_000_000;

  private static final AtomicLong NEXT_ID = new AtomicLong();

  /** Stands for every peer, since the endpoints use no address. */
  private static final InetSocketAddress UNUSED_ADDRESS =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 1);

  private final UdpPeers peers;
  private final RankDirectory directory;
  private final Path driverDirectory;
  private final UninterruptibleExecutor executor;
  private final FirstErrorHandler errorHandler;
  private final AeronFrameEncoder encoder;
  private final EmbeddedMediaDriver driver;
  private final Aeron client;

  private @Nullable UdpSendEndpoint sendEndpoint;
  private @Nullable UdpReceiveEndpoint receiveEndpoint;
  private long clockOffsetNs;
  private int logCount;

  /** Receives the frames that the driver sends. It must not call the driver. */
  interface DriverOutput {
    /** Consecutive frames of one term, which may exceed a datagram. */
    void onRetransmission(ByteBuffer frames);

    /** A status message or a NAK. */
    void onFeedback(ByteBuffer frame);
  }

  UdpDriver(
      UdpPeers peers,
      RankDirectory directory,
      UdpLimits limits,
      DriverOutput output,
      UninterruptibleExecutor executor,
      FirstErrorHandler errorHandler) {
    this.peers = peers;
    this.directory = directory;
    this.executor = executor;
    this.errorHandler = errorHandler;
    encoder = new AeronFrameEncoder(peers);
    driverDirectory = directory.getPath().resolve("udp-" + NEXT_ID.getAndIncrement());
    directory.requireSpace(EmbeddedMediaDriver.computeFileBytes(0));
    driver = new EmbeddedMediaDriver(createContext(limits, output), driverDirectory, errorHandler);
    try {
      var context = new Aeron.Context().nanoClock(this::readClock).resourceLingerDurationNs(0);
      client = EmbeddedMediaDriver.connectClient(context, driverDirectory, errorHandler);
    } catch (RuntimeException e) {
      driver.close();
      throw e;
    }
    RankDirectory.delete(driverDirectory.resolve(CncFileDescriptor.CNC_FILE));
    RankDirectory.delete(driverDirectory.resolve(LossReportUtil.LOSS_REPORT_FILE_NAME));
  }

  int getLogCount() {
    return logCount;
  }

  private MediaDriver.Context createContext(UdpLimits limits, DriverOutput output) {
    return new MediaDriver.Context()
        .nanoClock(this::readClock)
        .socketRcvbufLength(limits.socketBytes())
        .socketSndbufLength(limits.socketBytes())
        .mtuLength(limits.datagramBytes())
        .initialWindowLength(limits.windowBytes())
        .sendToStatusMessagePollRatio(1)
        .nakUnicastDelayNs(NAK_DELAY_NS)
        .nakUnicastRetryDelayRatio(NAK_RETRY_RATIO)
        .retransmitUnicastDelayNs(0)
        .retransmitUnicastLingerNs(RETRANSMIT_LINGER_NS)
        .counterFreeToReuseTimeoutNs(0)
        .receiveChannelEndpointSupplier((channel, dispatcher, indicator, context) ->
            receiveEndpoint =
                new UdpReceiveEndpoint(channel, dispatcher, indicator, context, output::onFeedback))
        .sendChannelEndpointSupplier((channel, indicator, context) ->
            sendEndpoint =
                new UdpSendEndpoint(channel, indicator, context, output::onRetransmission));
  }

  private long readClock() {
    return System.nanoTime() + clockOffsetNs;
  }

  /** Opens the log of the stream to {@code peer}, from {@code position}. Null on failure. */
  @Nullable ExclusivePublication openPublication(int peer, long position) {
    var parameters = peers.getParameters(peer);
    String channel =
        createChannel(peers.getRank(), peer)
            // The driver scans this much of the log in a duty cycle.
            .mtu(
                UdpLimits.computeMaxMtu(
                    parameters.termBytes(), driver.getContext().socketSndbufLength()))
            .linger(0L)
            .initialPosition(position, 0, parameters.termBytes())
            .build();
    return createLog(
        peer,
        "publications",
        () -> {
          long request = client.asyncAddExclusivePublication(channel, peers.getStreamId());
          return awaitResponse(() -> client.getExclusivePublication(request));
        });
  }

  /** Opens the log of the stream from {@code peer}, from {@code position}. Null on failure. */
  @Nullable Image openImage(int peer, long position) {
    String channel = createChannel(peer, peers.getRank()).rejoin(false).build();
    return createLog(
        peer,
        "images",
        () -> {
          long request = client.asyncAddSubscription(channel, peers.getStreamId());
          Subscription subscription = awaitResponse(() -> client.getSubscription(request));
          runUntilIdle();
          SetupFlyweight setup = encoder.encodeSetup(peer, position);
          requireNonNull(receiveEndpoint)
              .onSetupMessage(setup, setup, setup.capacity(), UNUSED_ADDRESS, 0);
          return awaitResponse(() -> {
            client.conductorAgentInvoker().invoke();
            return subscription.hasNoImages() ? null : subscription.imageAtIndex(0);
          });
        });
  }

  private ChannelUriStringBuilder createChannel(int source, int destination) {
    return new ChannelUriStringBuilder()
        .media(CommonContext.UDP_MEDIA)
        .endpoint(
            UdpEndpointParameters.formatEndpoint(
                UNUSED_ADDRESS.getAddress(), UNUSED_ADDRESS.getPort()))
        .sessionId(peers.getSessionId(source, destination));
  }

  private <T> @Nullable T createLog(int peer, String subdirectory, Supplier<T> creation) {
    return executor.call(() -> {
      directory.requireSpace(
          EmbeddedMediaDriver.computeLogBytes(peers.getParameters(peer).termBytes()));
      T log = creation.get();
      logCount++;
      runUntilIdle();
      RankDirectory.deleteContents(driverDirectory.resolve(subdirectory));
      return log;
    });
  }

  /**
   * Closes publications and subscriptions, and frees their logs. Aeron would keep them for seconds,
   * for other threads and for remote receivers, so this advances its clock instead of waiting.
   */
  void closeLogs(List<AutoCloseable> logs) {
    logCount -= logs.size();
    executor.run(() -> {
      CloseHelper.closeAll(logs);
      for (int step = 0; step < CLOSING_STEP_COUNT; step++) {
        runUntilIdle();
        clockOffsetNs += CLOSING_STEP_NS;
        while (client.conductorAgentInvoker().invoke() > 0) {
          // Each call reads one of the driver's responses.
        }
      }
      runUntilIdle();
    });
  }

  /** The driver belongs to this rank, so it responds within a few duty cycles. */
  private <T> T awaitResponse(Supplier<@Nullable T> response) {
    T value;
    while ((value = response.get()) == null) {
      driver.doWork();
      errorHandler.rethrowError();
    }
    return value;
  }

  /** Copies a datagram into the open image of its stream. */
  void insertDatagram(DataHeaderFlyweight datagram) {
    requireNonNull(receiveEndpoint)
        .onDataPacket(datagram, datagram, datagram.capacity(), UNUSED_ADDRESS, 0);
  }

  /** Passes a status message or a NAK to an open publication, and runs the driver on it. */
  void applyFeedback(DirectBuffer frame) {
    requireNonNull(sendEndpoint).setPendingFeedback(frame);
    driver.doWork();
    runUntilIdle();
  }

  /** One duty cycle finds a gap or advances a window, and the next tells the peer. */
  void emitFeedback() {
    driver.doWork();
    driver.doWork();
  }

  /** Nothing arrives during the call, so the driver's work is finite. */
  private void runUntilIdle() {
    while (driver.doWork() > 0 && !errorHandler.hasError()) {
      // Each duty cycle runs one command, and scans one MTU of each publication.
    }
  }

  long countRetransmissions() {
    return driver.getContext().systemCounters().get(SystemCounterDescriptor.RETRANSMITS_SENT).get();
  }

  @Override
  public void close() {
    CloseHelper.closeAll(client, driver);
    RankDirectory.delete(driverDirectory);
  }
}
