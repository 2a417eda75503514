package dev.tutti.engine;

import dev.tutti.engine.buffer.BufferPool;
import dev.tutti.engine.call.CallSignature;
import dev.tutti.engine.call.Failure;
import dev.tutti.engine.fault.FailureQueue;
import dev.tutti.engine.fault.RankStatusReporter;
import dev.tutti.engine.protocol.ContextRegistry;
import dev.tutti.engine.protocol.MessageSender;
import dev.tutti.engine.protocol.OperationRegistry;
import dev.tutti.engine.protocol.ScheduleExecutor;
import dev.tutti.engine.protocol.SequenceMatcher;
import dev.tutti.engine.protocol.TagMatcher;
import dev.tutti.engine.state.CollectiveOperation;
import dev.tutti.engine.state.MatchContext;
import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.PointToPointEnvelope;
import dev.tutti.engine.state.PointToPointOperation;
import java.util.function.LongSupplier;

/** Starts operations, and does all of each that needs nothing from a peer. Needs the lock. */
final class OperationStarter {
  private final OperationRegistry operations;
  private final ContextRegistry contexts;
  private final BufferPool buffers;
  private final ScheduleExecutor executor;
  private final MessageSender sender;
  private final SequenceMatcher sequenceMatcher;
  private final TagMatcher tagMatcher;
  private final RankStatusReporter statusReporter;
  private final FailureQueue failureQueue;
  private final LongSupplier clockNs;

  OperationStarter(
      OperationRegistry operations,
      ContextRegistry contexts,
      BufferPool buffers,
      ScheduleExecutor executor,
      MessageSender sender,
      SequenceMatcher sequenceMatcher,
      TagMatcher tagMatcher,
      RankStatusReporter statusReporter,
      FailureQueue failureQueue,
      LongSupplier clockNs) {
    this.operations = operations;
    this.contexts = contexts;
    this.buffers = buffers;
    this.executor = executor;
    this.sender = sender;
    this.sequenceMatcher = sequenceMatcher;
    this.tagMatcher = tagMatcher;
    this.statusReporter = statusReporter;
    this.failureQueue = failureQueue;
    this.clockNs = clockNs;
  }

  void start(Operation operation, int origin) {
    operations.begin(operation);
    if (operation.timeoutNs != Operation.NO_TIMEOUT) {
      operation.startNs = clockNs.getAsLong();
    }
    try {
      if (operation instanceof PointToPointOperation message) {
        startPointToPoint(message);
      } else {
        startCollective(operation, origin);
      }
      if (sender.hasBacklog()) {
        sender.sendBacklog();
        executor.runReadySteps();
      }
    } catch (RuntimeException | Error e) {
      operations.registerWithoutSequence(operation);
      failureQueue.onInternalError(e);
    }
  }

  /** A call that fails at once still takes its sequence number, which names its callbacks. */
  void fail(Operation operation, Failure failure) {
    operations.begin(operation);
    if (operation instanceof CollectiveOperation) {
      operation.sequence = operation.context.takeSequence(operation.call.signature);
    }
    operation.failure = failure;
    operations.finish(operation);
  }

  /** Takes a sequence number for a call that sends no message, such as creating a plan. */
  long takeSequence(MatchContext context, CallSignature signature) {
    contexts.addIfCallback(context);
    long sequence = context.takeSequence(signature);
    statusReporter.recordCall(context, signature, false);
    sequenceMatcher.matchUnexpectedMessages(context, sequence, null);
    return sequence;
  }

  private void startCollective(Operation operation, int origin) {
    MatchContext context = operation.context;
    CallSignature signature = operation.call.signature;
    operation.sequence = context.takeSequence(signature);
    operation.fingerprint = signature.fingerprint(origin);
    acquireScratch(operation);
    // The first messages are sent before any bookkeeping, which then overlaps their latency.
    executor.start(operation);
    contexts.addIfCallback(context);
    if (!operation.isComplete()) {
      operations.register(operation, MatchContext.computeKey(context.id, (int) operation.sequence));
    }
    sequenceMatcher.matchUnexpectedMessages(context, operation.sequence, operation);
    executor.runReadySteps();
    statusReporter.recordCall(context, signature, false);
  }

  private void startPointToPoint(PointToPointOperation operation) {
    PointToPointEnvelope envelope = operation.envelope();
    operation.fingerprint = envelope.contentType;
    if (!envelope.isSend) {
      tagMatcher.postReceive(operation);
    } else if (envelope.peer == operation.context.group.rank) {
      tagMatcher.sendToSelf(operation);
    } else {
      executor.start(operation);
    }
    operations.registerWithoutSequence(operation);
    statusReporter.recordCall(operation.context, operation.call.signature, true);
  }

  private void acquireScratch(Operation operation) {
    try {
      long byteCount = operation.schedule.getScratchBytes();
      operation.scratchAddress = byteCount == 0 ? 0 : buffers.acquire(byteCount);
    } catch (OutOfMemoryError e) {
      failureQueue.onStepFailed(operation, e);
    }
  }
}
