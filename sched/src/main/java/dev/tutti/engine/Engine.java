package dev.tutti.engine;

import dev.tutti.engine.call.CallOrigin;
import dev.tutti.engine.call.CallSignature;
import dev.tutti.engine.call.Failure;
import dev.tutti.engine.completion.CallbackActivity;
import dev.tutti.engine.fault.ShutdownState;
import dev.tutti.engine.protocol.FailureRegistry;
import dev.tutti.engine.protocol.OperationRegistry;
import dev.tutti.engine.state.CollectiveOperation;
import dev.tutti.engine.state.Group;
import dev.tutti.engine.state.MatchContext;
import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.OperationObserver;
import dev.tutti.engine.state.PointToPointOperation;
import dev.tutti.engine.state.StatisticsCollector;
import dev.tutti.engine.state.Waitable;
import dev.tutti.engine.wire.EngineLimits;
import dev.tutti.hash.Hashes;
import dev.tutti.memory.BufferAllocator;
import dev.tutti.transport.Transport;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One rank's progress engine: its methods are the only way to its {@link EngineParts}. Thread-safe:
 * it has one owner at a time, which is a thread that starts or awaits an operation, and otherwise
 * the {@link ProgressThread}. Listeners are notified outside its lock.
 */
public final class Engine {
  private static final long CALLBACK_THREAD_POLL_NS = 200_000;

  private final int rank;
  private final Transport transport;
  private final EngineLimits limits;
  private final LongSupplier clockNs;
  private final EngineParts parts;

  // The parts on the path of every call, which saves it a load for each.
  private final EngineLock lock;
  private final FailureRegistry failures;
  private final OperationRegistry operations;
  private final ShutdownState shutdownState;
  private final OperationStarter starter;
  private final ProgressLoop progressLoop;
  private final WaitStrategy waitStrategy;
  private final OverlapPredictor overlapPredictor;

  private @Nullable OperationObserver jobObserver;
  private boolean closed;

  /** Starts an engine, with its progress thread. It owns {@code transport} from then on. */
  public static Engine start(
      Transport transport, EngineLimits limits, Consumer<String> stallReports) {
    var engine = new Engine(transport, limits, stallReports, System::nanoTime, true);
    engine.parts.waitRegistry.open();
    engine.parts.progressThread.start();
    return engine;
  }

  /** Creates an engine without threads, which makes progress only in {@link #poll}. */
  public static Engine createManual(
      Transport transport,
      EngineLimits limits,
      Consumer<String> stallReports,
      LongSupplier clockNs) {
    return new Engine(transport, limits, stallReports, clockNs, false);
  }

  private Engine(
      Transport transport,
      EngineLimits limits,
      Consumer<String> stallReports,
      LongSupplier clockNs,
      boolean threaded) {
    this.transport = transport;
    this.limits = limits;
    this.clockNs = clockNs;
    rank = transport.getRank();
    parts = new EngineParts(transport, limits, stallReports, clockNs, threaded);
    lock = parts.lock;
    failures = parts.failures;
    operations = parts.operations;
    shutdownState = parts.shutdownState;
    starter = parts.starter;
    progressLoop = parts.progressLoop;
    waitStrategy = parts.waitStrategy;
    overlapPredictor = parts.overlapPredictor;
  }

  public Group world() {
    return parts.world;
  }

  /** Runs callbacks that may block. */
  public Executor callbackExecutor() {
    return parts.callbackExecutor;
  }

  /** Whether a task of {@link #callbackExecutor} is queued or running. */
  public boolean hasCallbackTasks() {
    return !parts.callbackExecutor.isIdle();
  }

  /** Allocates memory that a call needs before its operation starts or after it ends. */
  public BufferAllocator bufferAllocator() {
    return parts.codecBuffers;
  }

  /** Completes, on a callback thread, when a rank has thrown or has been lost. */
  public CompletableFuture<Failure> jobEnded() {
    return parts.jobEnded;
  }

  /**
   * Gives an operation the next sequence number of its context, and does all of it that needs
   * nothing from a peer. If its group has failed, it finishes at once with that failure.
   *
   * @param origin see {@link CallOrigin}
   * @throws IllegalStateException if too many operations are pending, which fails the group
   */
  public void start(Operation operation, int origin) {
    start(operation, origin, false);
    overlapPredictor.onStarted(operation);
  }

  /** Starts an operation as {@link #start} does, and makes progress until it has finished. */
  public void run(Operation operation) {
    start(operation, 0, true);
    if (!operation.isComplete()) {
      waitStrategy.await(operation, Operation.NO_TIMEOUT, false);
    }
  }

  private void start(Operation operation, int origin, boolean beginWait) {
    lock.acquire();
    boolean admitted = operations.count() < limits.maxOperations();
    try {
      if (admitted) {
        Failure failure = findStartFailure(operation);
        if (failure == null) {
          starter.start(operation, origin);
        } else {
          starter.fail(operation, failure);
        }
        if (beginWait && !operation.isComplete()) {
          progressLoop.beginWaitAsOwner();
        }
      }
    } finally {
      progressLoop.releaseAndComplete();
    }
    if (!admitted) {
      throw rejectExcessOperation(operation);
    }
  }

  private @Nullable Failure findStartFailure(Operation operation) {
    return shutdownState.rejectsCalls()
        ? new Failure(Failure.FailureKind.JOB_CLOSED, List.of(), "The job is closed")
        : failures.findStartFailure(operation);
  }

  private IllegalStateException rejectExcessOperation(Operation operation) {
    var excess =
        new IllegalStateException(
            "%,d operations are pending, which is the limit; join some before starting more"
                .formatted(limits.maxOperations()));
    rejectCall(operation.context, excess).markRead();
    return excess;
  }

  /**
   * Makes progress until {@code waitable} is complete.
   *
   * @return false if {@code timeoutNs} expired, or if an interruptible wait was interrupted; the
   *     interrupt flag is preserved either way
   */
  public boolean await(Waitable waitable, long timeoutNs, boolean interruptible) {
    overlapPredictor.onWait();
    if (waitable.isComplete()) {
      return true;
    }
    progressLoop.beginWait();
    return waitable.isComplete() || waitStrategy.await(waitable, timeoutNs, interruptible);
  }

  /** Polls once, unless another thread is polling. Returns the work count. */
  public int poll() {
    return progressLoop.pollOnce(true);
  }

  /**
   * Makes progress on the current callback thread for a short time, or until another task is
   * queued. A program that waits in a JDK future makes none, and its next call then completes
   * without waking two threads.
   */
  public void pollUntilTaskIsQueued() {
    long startNs = System.nanoTime();
    while (parts.callbackExecutor.mayKeepPolling()
        && System.nanoTime() - startNs < CALLBACK_THREAD_POLL_NS) {
      if (operations.count() == 0 || progressLoop.pollBriefly(false) == 0) {
        Thread.yield();
      }
    }
  }

  /** Fails a group because this rank rejects a call that the others may have made. */
  public Failure rejectCall(MatchContext context, Throwable cause) {
    String reason = cause instanceof Error ? cause.toString() : cause.getMessage();
    String call = query(() -> context.describeCall(context.nextSequence));
    String message = "Rank " + rank + " had a call refused on " + call + "\n  " + reason;
    return breakGroup(
        context.group, new Failure(Failure.FailureKind.RANK_FAILED, List.of(rank), message));
  }

  /** Fails a group on all its ranks. Returns its failure, which may be an earlier one. */
  public Failure breakGroup(Group group, Failure failure) {
    return callAndComplete(() -> parts.propagator.failGroupNow(group, failure));
  }

  /**
   * Finishes operations now, so that their memory is free. That fails each one's group, unless it
   * is an unmatched receive.
   *
   * @param selection runs under the lock. An operation that has finished stands for the later ones
   *     of its call
   * @return the failures of the groups that this call failed
   */
  public List<Failure> abandon(Supplier<List<Operation>> selection, String reason) {
    return callAndComplete(() -> {
      List<Failure> groupFailures = new ArrayList<>();
      for (Operation operation : selection.get()) {
        if (operation.failure != null) {
          continue; // An earlier one has failed its group.
        }
        Failure failure = createCancellation(operation, reason);
        if (operation.isUnmatchedReceive()) {
          parts.aborter.abort(List.of(operation), failure.markRead());
        } else if (parts.propagator.failGroupNow(operation.context.group, failure) == failure) {
          groupFailures.add(failure);
        }
      }
      return groupFailures;
    });
  }

  /** Fails an operation instead of starting it. A collective fails its group too. */
  public void abandonBeforeStart(Operation operation, String reason) {
    runAndComplete(() -> {
      operation.sequence = operation.context.nextSequence;
      Failure failure = createCancellation(operation, reason);
      // A message that is not sent is a loss, so the program must see that failure.
      if (!(operation instanceof PointToPointOperation message && message.envelope().isSend)) {
        failure.markRead();
      }
      if (operation instanceof CollectiveOperation) {
        parts.propagator.failGroupNow(operation.context.group, failure);
      }
      starter.fail(operation, failure);
    });
  }

  private Failure createCancellation(Operation operation, String reason) {
    String message = "Rank " + rank + " gave up on " + operation + "\n  " + reason;
    return new Failure(Failure.FailureKind.CANCELLED, List.of(rank), message);
  }

  /** Ends the job on every rank. */
  public void abort(String message, @Nullable Throwable cause) {
    runAndComplete(() -> parts.failureQueue.failJob(rank, message, cause));
  }

  /** Ends the job on every rank, unless it has failed already. */
  public void abort(Failure failure) {
    runAndComplete(() -> parts.failureQueue.failJob(failure));
  }

  /** Creates the context of a {@code kind} of object, such as a "plan", as a call on its parent. */
  public MatchContext createChildContext(
      MatchContext parent, CallSignature signature, String kind) {
    return query(() ->
        parts.contexts.add(parent.createChild(starter.takeSequence(parent, signature), kind)));
  }

  /** Creates the context of a {@code kind} of object, such as a "halo", that a call results in. */
  public MatchContext createResultContext(Operation operation, String kind) {
    return query(() -> parts.contexts.add(operation.context.createChild(operation.sequence, kind)));
  }

  /** Creates the group of the job ranks {@code members}, to which {@code split} gave this color. */
  public Group createGroup(Operation split, int color, String name, int[] members) {
    long splitId = Hashes.mix(split.context.id, split.sequence);
    var group =
        new Group(splitId, color, name, members, rank, parts.world.size(), limits.firstSequence());
    return query(() -> {
      group.failure = failures.find(group.id);
      group.observer = jobObserver;
      parts.contexts.add(group.rootContext);
      return group;
    });
  }

  /** Tells the shutdown what to wait for besides operations. */
  public void setCallbackActivity(CallbackActivity activity) {
    runLocked(() -> shutdownState.setCallbackActivity(activity));
  }

  /** Records that this rank has attached a callback at {@code site}; see {@link CallOrigin}. */
  public void addCallbackSite(int site) {
    parts.contexts.addCallbackSite(site);
  }

  /** Observes every later operation of the job. */
  public void addObserver(OperationObserver observer) {
    runLocked(() -> {
      jobObserver = OperationObserver.combine(jobObserver, observer);
      for (Group group : parts.contexts.listGroups()) {
        group.observer = OperationObserver.combine(group.observer, observer);
      }
    });
  }

  /** The statistics of {@code context}, which count from the first call of this method. */
  public StatisticsCollector getStatistics(MatchContext context) {
    return query(() -> {
      if (context.statistics == null) {
        context.statistics = new StatisticsCollector(context.group.size(), clockNs);
        context.group.hasStatistics = true;
      }
      return context.statistics;
    });
  }

  /** A timer that adds to the statistics of {@code context} and its ancestors, if they keep any. */
  public CodecTimer createCodecTimer(MatchContext context) {
    return context.group.hasStatistics
        ? new StatisticsTimer(context, lock, clockNs)
        : CodecTimer.OFF;
  }

  /** Runs a quick action, under the lock, once no pending operation uses this native memory. */
  public void runWhenMemoryIsUnused(long address, long byteCount, Runnable action) {
    runLocked(() -> operations.runWhenMemoryIsUnused(address, byteCount, action));
  }

  /**
   * Describes this rank's oldest pending calls and its last call, one on each line. Safe from any
   * thread; returns within half a second, even if the engine's lock is never released.
   */
  public String describePendingOperations() {
    return parts.statusReporter.requestDescription();
  }

  /** Begins the shutdown: pending calls finish, and the ranks check for unmatched messages. */
  public void beginShutdown() {
    runLocked(() -> parts.shutdown.begin(clockNs.getAsLong(), false));
  }

  /**
   * Runs the shutdown protocol while the JVM exits, for {@code timeoutNs} at most: other ranks may
   * not be ending.
   *
   * @return a failure that no program has read, or null
   */
  public @Nullable Failure shutDownBeforeExit(long timeoutNs) {
    runLocked(() -> parts.shutdown.begin(clockNs.getAsLong(), true));
    await(parts.shutdown::isComplete, timeoutNs, false);
    return query(failures::findUnreadFailure);
  }

  public boolean isShutdownComplete() {
    return parts.shutdown.isComplete();
  }

  /**
   * Waits for all ranks to shut down, and releases the transport and all memory.
   *
   * @return the failure that ended the job, or one that no rank's program has read; else null
   */
  public @Nullable Failure close() {
    beginShutdown();
    await(parts.shutdown::isComplete, Operation.NO_TIMEOUT, false);
    parts.waitRegistry.close();
    parts.progressThread.stop();
    runAndComplete(this::releaseResources);
    parts.callbackExecutor.close();
    Failure jobFailure = failures.getJobFailure();
    return jobFailure != null ? jobFailure : failures.findUnreadFailure();
  }

  private void releaseResources() {
    if (!closed) {
      parts.propagator.applyPendingFailures();
      closed = true;
      parts.controlSender.close();
      progressLoop.close();
      parts.reclaimer.freeAll();
      transport.close();
    }
  }

  /** Runs {@code action} under the lock. It must finish no operation, so no listener runs. */
  public <T extends @Nullable Object> T query(Supplier<T> action) {
    lock.acquire();
    try {
      return action.get();
    } finally {
      lock.release();
    }
  }

  private void runLocked(Runnable action) {
    query(asSupplier(action));
  }

  /** Runs {@code action} under the lock, and then completes the operations that it finished. */
  private <T> T callAndComplete(Supplier<T> action) {
    lock.acquire();
    try {
      return action.get();
    } finally {
      progressLoop.releaseAndComplete();
    }
  }

  private void runAndComplete(Runnable action) {
    callAndComplete(asSupplier(action));
  }

  private static Supplier<Boolean> asSupplier(Runnable action) {
    return () -> {
      action.run();
      return true;
    };
  }
}
