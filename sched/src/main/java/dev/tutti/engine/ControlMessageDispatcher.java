package dev.tutti.engine;

import dev.tutti.engine.call.Failure;
import dev.tutti.engine.control.ControlMessage;
import dev.tutti.engine.control.ControlMessageSender;
import dev.tutti.engine.fault.DeadlockDetector;
import dev.tutti.engine.fault.DiagnosisCoordinator;
import dev.tutti.engine.fault.FailurePropagator;
import dev.tutti.engine.fault.FailureQueue;
import dev.tutti.engine.fault.RankStatusReporter;
import dev.tutti.engine.fault.ShutdownProtocol;
import dev.tutti.engine.fault.StallReporter;
import dev.tutti.engine.fault.Watchdog;
import java.util.function.LongSupplier;

/** Dispatches each control message to the part of the engine that handles it. */
record ControlMessageDispatcher(
    RankStatusReporter statusReporter,
    DiagnosisCoordinator diagnoses,
    DeadlockDetector deadlockDetector,
    Watchdog watchdog,
    StallReporter stallReporter,
    ShutdownProtocol shutdown,
    FailureQueue failureQueue,
    FailurePropagator propagator,
    ControlMessageSender controlSender,
    LongSupplier clockNs) {
  void dispatch(int sourceRank, ControlMessage message) {
    switch (message) {
      case ControlMessage.CallQuery query -> {
        controlSender.send(sourceRank, statusReporter.createReply(query, sourceRank));
        shutdown.recordQuery(sourceRank, clockNs.getAsLong());
      }
      case ControlMessage.CallReply reply -> diagnoses.onReply(sourceRank, reply);
      case ControlMessage.DiagnosisStarted started -> diagnoses.onDiagnosisStarted(started);
      case ControlMessage.StatusQuery(long roundId, boolean withCensus) ->
          controlSender.send(
              sourceRank,
              new ControlMessage.StatusReply(roundId, statusReporter.getStatus(withCensus)));
      case ControlMessage.StatusReply reply ->
          deadlockDetector.onReply(sourceRank, reply, clockNs.getAsLong());
      case ControlMessage.GroupFailed groupFailed -> failureQueue.onGroupFailed(groupFailed);
      case ControlMessage.JobAborted(Failure failure) -> failureQueue.onJobFailed(failure);
      case ControlMessage.StallReport stall -> stallReporter.print(stall);
      case ControlMessage.ShutdownStarted(long frameBalance) -> {
        shutdown.onShutdownStarted(sourceRank, frameBalance);
        watchdog.advanceChecks();
      }
      case ControlMessage.ShutdownCompleted(var readFailureIds) ->
          shutdown.onShutdownCompleted(sourceRank, readFailureIds);
      case ControlMessage.ShutdownDecision decision -> shutdown.onDecision(decision);
    }
    // The next message may depend on this one's effect, as a shutdown does on a group's failure.
    propagator.applyPendingFailures();
  }
}
