package dev.tutti.engine;

import dev.tutti.engine.buffer.BufferPool;
import dev.tutti.engine.buffer.LeaseTable;
import dev.tutti.engine.buffer.SynchronizedBufferPool;
import dev.tutti.engine.call.Failure;
import dev.tutti.engine.census.WaitRegistry;
import dev.tutti.engine.completion.CallbackExecutor;
import dev.tutti.engine.completion.CompletionNotifier;
import dev.tutti.engine.control.TransportControlSender;
import dev.tutti.engine.fault.DeadlockDetector;
import dev.tutti.engine.fault.DepartedRanks;
import dev.tutti.engine.fault.DiagnosisCoordinator;
import dev.tutti.engine.fault.DiagnosisElection;
import dev.tutti.engine.fault.DiagnosisEvaluator;
import dev.tutti.engine.fault.FailurePropagator;
import dev.tutti.engine.fault.FailureQueue;
import dev.tutti.engine.fault.RankStatusReporter;
import dev.tutti.engine.fault.ShutdownProtocol;
import dev.tutti.engine.fault.ShutdownState;
import dev.tutti.engine.fault.StallReporter;
import dev.tutti.engine.fault.UnmatchedMessageCheck;
import dev.tutti.engine.fault.Watchdog;
import dev.tutti.engine.protocol.ContextRegistry;
import dev.tutti.engine.protocol.FailureRegistry;
import dev.tutti.engine.protocol.FrameReceiver;
import dev.tutti.engine.protocol.MessageSender;
import dev.tutti.engine.protocol.OperationAborter;
import dev.tutti.engine.protocol.OperationRegistry;
import dev.tutti.engine.protocol.PayloadReceiver;
import dev.tutti.engine.protocol.PeerTable;
import dev.tutti.engine.protocol.ScheduleExecutor;
import dev.tutti.engine.protocol.SequenceMatcher;
import dev.tutti.engine.protocol.StepTracker;
import dev.tutti.engine.protocol.StreamReceiver;
import dev.tutti.engine.protocol.TagMatcher;
import dev.tutti.engine.state.Group;
import dev.tutti.engine.wire.EngineLimits;
import dev.tutti.hash.Hashes;
import dev.tutti.transport.SharedMemory;
import dev.tutti.transport.Transport;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/**
 * Creates and connects the parts of an {@link Engine}. Its fields are those that the engine calls.
 */
final class EngineParts {
  private static final long WORLD_ID = Hashes.mix(0, "world");

  final Group world;
  final EngineLock lock = new EngineLock();
  final ContextRegistry contexts = new ContextRegistry();
  final FailureRegistry failures = new FailureRegistry();
  final CompletableFuture<Failure> jobEnded = new CompletableFuture<>();
  final SynchronizedBufferPool codecBuffers;
  final CallbackExecutor callbackExecutor;
  final WaitRegistry waitRegistry;
  final OperationRegistry operations;
  final FailureQueue failureQueue;
  final OperationAborter aborter;
  final FailurePropagator propagator;
  final ShutdownState shutdownState;
  final RankStatusReporter statusReporter;
  final ShutdownProtocol shutdown;
  final MemoryReclaimer reclaimer;
  final OperationStarter starter;
  final ProgressLoop progressLoop;
  final WaitStrategy waitStrategy;
  final ProgressThread progressThread;
  final OverlapPredictor overlapPredictor;
  final TransportControlSender controlSender;

  EngineParts(
      Transport transport,
      EngineLimits limits,
      Consumer<String> stallReports,
      LongSupplier clockNs,
      boolean threaded) {
    int rank = transport.getRank();
    int rankCount = transport.getRankCount();
    world =
        new Group(
            WORLD_ID,
            0,
            "world",
            IntStream.range(0, rankCount).toArray(),
            rank,
            rankCount,
            limits.firstSequence());
    contexts.add(world.rootContext);
    controlSender = new TransportControlSender(transport);
    failureQueue = new FailureQueue(rank, failures, controlSender::broadcastAbort);

    // The protocol.
    SharedMemory sharedMemory = transport.getSharedMemory();
    var buffers = new BufferPool(sharedMemory, limits.singleCopyBytes());
    var leases = new LeaseTable(sharedMemory);
    var peers = new PeerTable(transport, limits.creditBytes());
    codecBuffers = new SynchronizedBufferPool(sharedMemory, limits.eagerBytes());
    operations = new OperationRegistry(buffers);
    var steps = new StepTracker(operations);
    var sender = new MessageSender(transport, peers, leases, steps, failureQueue, limits);
    var payloadReceiver =
        new PayloadReceiver(sharedMemory, peers, buffers, leases, steps, sender, failureQueue);
    var executor = new ScheduleExecutor(steps, sender, payloadReceiver, failureQueue);
    var streamReceiver =
        new StreamReceiver(
            transport.getStreams(), peers, payloadReceiver, executor, failureQueue, limits);
    var sequenceMatcher =
        new SequenceMatcher(rank, operations, contexts, failures, payloadReceiver, failureQueue);
    var tagMatcher =
        new TagMatcher(peers.get(rank), operations, failures, payloadReceiver, failureQueue);
    var frameReceiver =
        new FrameReceiver(
            sequenceMatcher, tagMatcher, payloadReceiver, sender, failureQueue, limits);
    aborter = new OperationAborter(operations, sender, payloadReceiver, tagMatcher);

    // Completion, failures and shutdown.
    var callbacks = new CallbackExecutor(rank, threaded);
    var notifier = new CompletionNotifier(operations, callbacks);
    callbackExecutor = callbacks;
    waitRegistry = new WaitRegistry(rank);
    propagator =
        new FailurePropagator(
            failureQueue,
            failures,
            contexts,
            operations,
            aborter,
            tagMatcher,
            controlSender,
            failure -> callbacks.execute(() -> jobEnded.complete(failure)));
    shutdownState = new ShutdownState(rank, peers, operations, notifier, callbacks);
    statusReporter =
        new RankStatusReporter(
            rank, operations, contexts, peers, tagMatcher, shutdownState, waitRegistry, callbacks);
    var stallReporter =
        new StallReporter(
            rank,
            controlSender,
            clockNs,
            report -> callbacks.execute(() -> stallReports.accept(report)));
    var departedRanks = new DepartedRanks(rank, peers, operations, statusReporter, aborter);
    var evaluator =
        new DiagnosisEvaluator(
            rank,
            peers,
            failures,
            propagator,
            departedRanks,
            statusReporter,
            stallReporter,
            clockNs);
    var election = new DiagnosisElection(rankCount, controlSender);
    var diagnoses =
        new DiagnosisCoordinator(
            rank,
            contexts,
            peers,
            failureQueue,
            statusReporter,
            evaluator,
            election,
            controlSender,
            clockNs);
    var deadlockDetector =
        new DeadlockDetector(rank, rankCount, statusReporter, propagator, controlSender);
    var watchdog =
        new Watchdog(
            operations,
            propagator,
            diagnoses,
            election,
            departedRanks,
            deadlockDetector,
            statusReporter,
            waitRegistry,
            limits.stallReportNs());
    var unmatchedMessageCheck =
        new UnmatchedMessageCheck(
            rank, operations, aborter, sequenceMatcher, tagMatcher, contexts, failures, diagnoses);
    shutdown =
        new ShutdownProtocol(
            world,
            shutdownState,
            operations,
            failures,
            failureQueue,
            unmatchedMessageCheck,
            controlSender,
            stallReporter,
            limits.stallReportNs());

    // Progress.
    var controlDispatcher =
        new ControlMessageDispatcher(
            statusReporter,
            diagnoses,
            deadlockDetector,
            watchdog,
            stallReporter,
            shutdown,
            failureQueue,
            propagator,
            controlSender,
            clockNs);
    var dispatcher =
        new TransportEventDispatcher(
            world,
            peers,
            frameReceiver,
            executor,
            controlDispatcher,
            failures,
            failureQueue,
            shutdown);
    reclaimer =
        new MemoryReclaimer(
            operations, contexts, sequenceMatcher, tagMatcher, buffers, codecBuffers, leases);
    starter =
        new OperationStarter(
            operations,
            contexts,
            buffers,
            executor,
            sender,
            sequenceMatcher,
            tagMatcher,
            statusReporter,
            failureQueue,
            clockNs);
    var dutyCycle =
        new DutyCycle(
            transport, dispatcher, sender, payloadReceiver, streamReceiver, executor, failureQueue);
    var maintenance =
        new Maintenance(
            transport,
            dispatcher,
            failureQueue,
            propagator,
            watchdog,
            diagnoses,
            shutdown,
            reclaimer,
            clockNs);
    progressLoop =
        new ProgressLoop(
            lock,
            dutyCycle,
            maintenance,
            operations,
            failureQueue,
            propagator,
            notifier,
            transport.isOversubscribed());
    waitStrategy = new WaitStrategy(progressLoop, waitRegistry, transport.isOversubscribed());
    progressThread = new ProgressThread(rank, progressLoop, waitStrategy, callbacks);
    overlapPredictor = new OverlapPredictor(progressThread);
  }
}
