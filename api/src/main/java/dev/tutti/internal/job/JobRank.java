package dev.tutti.internal.job;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.Rendezvous;
import dev.tutti.TuttiException;
import dev.tutti.aeron.common.TransportException;
import dev.tutti.dsl.Placement;
import dev.tutti.engine.Engine;
import dev.tutti.engine.call.Failure;
import dev.tutti.engine.wire.EngineLimits;
import dev.tutti.internal.call.CallCompiler;
import dev.tutti.internal.call.CallIssuer;
import dev.tutti.internal.communicator.DefaultCommunicator;
import dev.tutti.internal.communicator.SpanAllocator;
import dev.tutti.internal.future.CallbackScheduler;
import dev.tutti.internal.future.Failures;
import dev.tutti.launch.Setting;
import dev.tutti.launch.Settings;
import dev.tutti.launch.access.SettingsAccess;
import dev.tutti.launch.check.LaunchException;
import dev.tutti.launch.detect.LauncherDetector;
import dev.tutti.launch.process.JobFailureFlag;
import dev.tutti.launch.process.RankFailureReport;
import dev.tutti.launch.rendezvous.DefaultRendezvous;
import dev.tutti.select.AlgorithmSelector;
import dev.tutti.select.SelectionTable;
import dev.tutti.transport.Transport;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The life cycle of one rank: connects the transport, starts the engine, and shuts both down. */
public final class JobRank {
  static final String SIGTERM_REASON = "its process received SIGTERM";

  private static final long CALLBACK_POLL_INTERVAL_NS = 1_000_000;

  private final Engine engine;
  private final JobTracing tracing;
  private final Communicator world;
  private final CallbackScheduler scheduler;
  private final ExitHook exitHook;
  private final Duration gracePeriod;
  private final boolean elastic;
  private @Nullable TerminationHook terminationHook;
  private boolean closed;

  public JobRank(Rendezvous rendezvous, Settings settings) {
    this(rendezvous, settings, null);
  }

  /** {@code attempt} is null unless the job is elastic. */
  JobRank(Rendezvous rendezvous, Settings settings, @Nullable AttemptContext attempt) {
    elastic = attempt != null;
    gracePeriod = settings.duration(Setting.GRACE_PERIOD);
    SelectionTable table = SettingsAccess.getTable(settings);
    AlgorithmSelector selector = AlgorithmSelector.of(table, settings.using());
    AtomicInteger jobNumber = attempt == null ? new AtomicInteger() : attempt.jobNumber();
    tracing = new JobTracing(rendezvous, settings, jobNumber);
    Transport transport = connect(rendezvous, settings, table, jobNumber);
    try {
      tracing.openLog(attempt == null ? 0 : attempt.index());
    } catch (RuntimeException e) {
      transport.close();
      throw e;
    }
    var limits =
        EngineLimits.forJob(
            transport.getRankCount(), settings.duration(Setting.STALL_REPORT).toNanos());
    engine =
        Engine.start(
            transport,
            limits,
            report -> System.getLogger("dev.tutti").log(System.Logger.Level.WARNING, report));
    AtomicReference<Engine> currentEngine =
        attempt == null ? new AtomicReference<>() : attempt.currentEngine();
    currentEngine.set(engine);
    tracing.attach(engine);
    var issuer = new CallIssuer(engine, engine.world().rootContext());
    scheduler = issuer.scheduler();
    world =
        createWorld(
            issuer,
            transport,
            selector,
            DefaultRendezvous.getTransportMode(settings).isolatesRanks(),
            currentEngine::get);
    exitHook =
        new ExitHook(() ->
            addUnreadCallbackError(engine.shutDownBeforeExit(ExitHook.SHUTDOWN_TIMEOUT.toNanos())));
  }

  private @Nullable Failure addUnreadCallbackError(@Nullable Failure engineFailure) {
    Failure callbackFailure = scheduler.close();
    return engineFailure != null ? engineFailure : callbackFailure;
  }

  private static Transport connect(
      Rendezvous rendezvous, Settings settings, SelectionTable table, AtomicInteger jobNumber) {
    String configurationFingerprint =
        "Tutti "
            + Job.class.getPackage().getImplementationVersion()
            + ", table "
            + Long.toHexString(table.digest());
    return runStartupStep(
        () -> DefaultRendezvous.connect(rendezvous, settings, configurationFingerprint, jobNumber));
  }

  static <T> T runStartupStep(Supplier<T> step) {
    try {
      return step.get();
    } catch (LaunchException | TransportException e) {
      throw new TuttiException(
          TuttiException.Kind.STARTUP, List.of(), String.valueOf(e.getMessage()), e.getCause());
    }
  }

  /** Creates the communicator of all ranks; {@code udp} says that the settings force UDP. */
  public static Communicator createWorld(
      CallIssuer issuer, Transport transport, AlgorithmSelector selector, boolean udp) {
    return createWorld(issuer, transport, selector, udp, issuer::engine);
  }

  private static Communicator createWorld(
      CallIssuer issuer,
      Transport transport,
      AlgorithmSelector selector,
      boolean udp,
      Supplier<Engine> currentEngine) {
    var hosts =
        Placement.of(
            IntStream.range(0, transport.getRankCount()).map(transport::getHostIndex).toArray());
    var placement = hosts.withCrowded(transport.isOversubscribed()).withUdp(udp || hosts.udp());
    return new DefaultCommunicator(
        issuer,
        new CallCompiler(selector, placement, transport.getRank()),
        new SpanAllocator(currentEngine, transport.getSharedMemory()));
  }

  /** Joins the job of the launcher that started this process, or creates a job of one rank. */
  public static JobRank joinLaunchedJob() {
    Settings settings = Settings.load();
    JobRank rank =
        JobFailureFlag.joinOrExit(
            () -> new JobRank(runStartupStep(() -> LauncherDetector.detect(settings)), settings));
    rank.terminationHook = new TerminationHook(rank.gracePeriod, rank::abortOnSignal);
    return rank;
  }

  /**
   * Joins a job, unless {@code cancellation} completes first. Start-up would otherwise wait until
   * its timeout for ranks that the launcher has ended.
   *
   * @throws TuttiException of kind {@code STARTUP} after a cancellation
   */
  public static JobRank joinUnlessCancelled(
      Rendezvous rendezvous, Settings settings, CompletableFuture<?> cancellation) {
    var failure =
        new Failure(Failure.FailureKind.CANCELLED, List.of(), "The start-up was cancelled");
    try (var _ =
        new JobBodyInterrupter(cancellation.thenApply(_ -> failure), Duration.ZERO, _ -> {})) {
      return new JobRank(rendezvous, settings);
    }
  }

  /** The other ranks see this one as lost, as they would if the JVM exited at once. */
  private void abortOnSignal() {
    abort(createLossFailure(world.rank(), SIGTERM_REASON));
  }

  static Failure createLossFailure(int rank, String reason) {
    return new Failure(
        Failure.FailureKind.RANK_LOST, List.of(rank), "Lost rank " + rank + ": " + reason);
  }

  void abort(Failure failure) {
    engine.abort(failure);
  }

  /** Waits, for one grace period at most, until no callback of this closed rank is running. */
  void awaitCallbacks() {
    long deadlineNs = System.nanoTime() + gracePeriod.toNanos();
    while (engine.hasCallbackTasks() && deadlineNs - System.nanoTime() > 0) {
      LockSupport.parkNanos(CALLBACK_POLL_INTERVAL_NS);
    }
  }

  public Communicator getWorld() {
    return world;
  }

  /** As {@link #runAndClose}, but exits the JVM if {@code body} is unresponsive. */
  public void runOrExit(Job.Body body) {
    runAndClose(
        body,
        failure -> {
          release();
          RankFailureReport.reportAndExit(failure);
        });
  }

  /** Implements {@link Job#close}. */
  public synchronized void close() {
    if (!closed) {
      closed = true;
      Failure failure = release();
      if (terminationHook != null) {
        terminationHook.onJobClosed(failure != null);
      }
      if (failure != null) {
        throw Failures.toException(failure);
      }
    }
  }

  /**
   * Stops the threads and deletes the files, even if the body is still running. Returns the job's
   * failure, or null.
   */
  synchronized @Nullable Failure release() {
    Failure failure = addUnreadCallbackError(engine.close());
    exitHook.close();
    tracing.detach(elastic && failure != null && failure.kind() == Failure.FailureKind.RANK_LOST);
    return failure;
  }

  /** Fails the job on every rank. Any thread may call it. */
  public void abort(String message, Throwable cause) {
    engine.abort(message, cause);
  }

  /**
   * Runs {@code body} and closes the rank. Calls {@code onUnresponsive}, on another thread, if the
   * job has failed and the body ignores its interrupt.
   */
  public void runAndClose(Job.Body body, Consumer<TuttiException> onUnresponsive) {
    try (var _ =
        new JobBodyInterrupter(
            engine.jobEnded(),
            gracePeriod,
            failure -> onUnresponsive.accept(Failures.toException(failure)))) {
      body.run(world);
    } catch (Throwable thrown) {
      abort("Rank " + world.rank() + " threw " + thrown, thrown);
    }
    close();
  }
}
