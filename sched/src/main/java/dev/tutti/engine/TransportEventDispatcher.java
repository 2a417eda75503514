package dev.tutti.engine;

import dev.tutti.engine.call.Failure;
import dev.tutti.engine.control.ControlMessage;
import dev.tutti.engine.control.ControlMessageCodec;
import dev.tutti.engine.fault.FailureQueue;
import dev.tutti.engine.fault.ShutdownProtocol;
import dev.tutti.engine.protocol.FailureRegistry;
import dev.tutti.engine.protocol.FrameReceiver;
import dev.tutti.engine.protocol.PeerTable;
import dev.tutti.engine.protocol.ScheduleExecutor;
import dev.tutti.engine.state.Group;
import dev.tutti.transport.Transport;
import java.util.List;

/** Dispatches the transport's events. What a handler throws ends the job, and goes no further. */
final class TransportEventDispatcher implements Transport.Receiver {
  private final Group world;
  private final PeerTable peers;
  private final FrameReceiver frameReceiver;
  private final ScheduleExecutor executor;
  private final ControlMessageDispatcher controlDispatcher;
  private final FailureRegistry failures;
  private final FailureQueue failureQueue;
  private final ShutdownProtocol shutdown;

  TransportEventDispatcher(
      Group world,
      PeerTable peers,
      FrameReceiver frameReceiver,
      ScheduleExecutor executor,
      ControlMessageDispatcher controlDispatcher,
      FailureRegistry failures,
      FailureQueue failureQueue,
      ShutdownProtocol shutdown) {
    this.world = world;
    this.peers = peers;
    this.frameReceiver = frameReceiver;
    this.executor = executor;
    this.controlDispatcher = controlDispatcher;
    this.failures = failures;
    this.failureQueue = failureQueue;
    this.shutdown = shutdown;
  }

  @Override
  public void onFrame(int sourceRank, long address, int length) {
    try {
      if (failures.getJobFailure() == null) {
        frameReceiver.onFrame(peers.get(sourceRank), address, length);
        executor.runReadySteps();
      }
    } catch (RuntimeException | Error e) {
      failureQueue.onInternalError(e);
    }
  }

  @Override
  public void onControlMessage(int sourceRank, byte[] encoded) {
    ControlMessage message;
    try {
      message = ControlMessageCodec.decode(encoded, world.size());
    } catch (IllegalArgumentException e) {
      failureQueue.failJob(
          sourceRank,
          "Rank " + sourceRank + " sent a malformed control message: " + e.getMessage(),
          null);
      return;
    }
    try {
      controlDispatcher.dispatch(sourceRank, message);
    } catch (RuntimeException | Error e) {
      failureQueue.onInternalError(e);
    }
  }

  @Override
  public void onStreamReadable(int sourceRank) {
    peers.startPollingStream(peers.get(sourceRank));
  }

  @Override
  public void onRankLost(int rank, String reason) {
    if (!shutdown.hasJobCompleted()) {
      failureQueue.onJobFailed(
          new Failure(
              Failure.FailureKind.RANK_LOST, List.of(rank), "Lost rank " + rank + ": " + reason));
    }
  }

  @Override
  public void onUnreachable(int rank, String reason) {
    if (!shutdown.areFramesDelivered()) {
      failureQueue.failJob(
          new Failure(Failure.FailureKind.NETWORK, List.of(world.rank, rank), reason));
    }
  }
}
