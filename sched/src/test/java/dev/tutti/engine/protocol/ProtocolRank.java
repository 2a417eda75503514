package dev.tutti.engine.protocol;

import dev.tutti.engine.buffer.BufferPool;
import dev.tutti.engine.buffer.LeaseTable;
import dev.tutti.engine.call.CallSignature;
import dev.tutti.engine.call.CompiledCall;
import dev.tutti.engine.call.Failure;
import dev.tutti.engine.state.CollectiveOperation;
import dev.tutti.engine.state.Group;
import dev.tutti.engine.state.MatchContext;
import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.PointToPointEnvelope;
import dev.tutti.engine.state.PointToPointOperation;
import dev.tutti.engine.wire.EngineLimits;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.schedule.Instruction;
import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.OperandAddress;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;
import dev.tutti.transport.SharedMemory;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The protocol's parts for one of two ranks, without an engine. It records their failures. */
final class ProtocolRank implements FailureSink {
  static final EngineLimits LIMITS =
      new EngineLimits(8192, 2048, 1024, 512, 100, Long.MAX_VALUE, 0);

  final List<String> failures = new ArrayList<>();
  final QueueTransport transport;
  final Group world;
  final OperationRegistry operations;
  final PeerTable peers;
  final MessageSender sender;
  final ScheduleExecutor executor;
  final SequenceMatcher sequenceMatcher;
  final TagMatcher tagMatcher;
  final FrameReceiver frameReceiver;
  final OperationAborter aborter;

  ProtocolRank(int rank, SharedMemory sharedMemory) {
    transport = new QueueTransport(rank, sharedMemory);
    world = new Group(1, 0, "world", new int[] {0, 1}, rank, 2, 0);
    var contexts = new ContextRegistry();
    contexts.add(world.rootContext);
    var registry = new FailureRegistry();
    var buffers = new BufferPool(sharedMemory, 0);
    var leases = new LeaseTable(sharedMemory);
    operations = new OperationRegistry(buffers);
    peers = new PeerTable(transport, LIMITS.creditBytes());
    var steps = new StepTracker(operations);
    sender = new MessageSender(transport, peers, leases, steps, this, LIMITS);
    var payloadReceiver =
        new PayloadReceiver(sharedMemory, peers, buffers, leases, steps, sender, this);
    executor = new ScheduleExecutor(steps, sender, payloadReceiver, this);
    sequenceMatcher =
        new SequenceMatcher(rank, operations, contexts, registry, payloadReceiver, this);
    tagMatcher = new TagMatcher(peers.get(rank), operations, registry, payloadReceiver, this);
    frameReceiver =
        new FrameReceiver(sequenceMatcher, tagMatcher, payloadReceiver, sender, this, LIMITS);
    aborter = new OperationAborter(operations, sender, payloadReceiver, tagMatcher);
  }

  /** Starts a collective of one step, which sends {@code memory} to the peer or receives it. */
  Operation startCollective(Opcode kind, MemoryRegion memory) {
    OperandAddress slot = new OperandAddress(0, 0);
    boolean sends = kind == Opcode.SEND;
    var step =
        new Step(
            kind,
            1 - world.rank,
            0,
            Step.WHOLE_SLOT,
            sends ? OperandAddress.WIRE : slot,
            sends ? slot : OperandAddress.WIRE,
            OperandAddress.NONE,
            0,
            null,
            Step.UNGATED,
            List.of());
    var call =
        new CompiledCall(new CallSignature(0, () -> "call()"), new Schedule(List.of(step), 0));
    var operation =
        new CollectiveOperation(
            world.rootContext, call, new MemoryRegion[] {memory}, Operation.NO_TIMEOUT, null);
    operations.begin(operation);
    operation.sequence = world.rootContext.takeSequence(call.signature);
    executor.start(operation);
    if (!operation.isComplete()) {
      operations.register(operation, MatchContext.computeKey(world.id, (int) operation.sequence));
    }
    sequenceMatcher.matchUnexpectedMessages(world.rootContext, operation.sequence, operation);
    return operation;
  }

  PointToPointOperation startPointToPoint(PointToPointEnvelope envelope, MemoryRegion payload) {
    var operation =
        (PointToPointOperation)
            envelope.createOperation(
                world,
                new CallSignature(0, () -> "message()"),
                payload,
                Operation.NO_TIMEOUT,
                _ -> {});
    operations.begin(operation);
    if (envelope.isSend) {
      executor.start(operation);
    } else {
      tagMatcher.postReceive(operation);
    }
    return operation;
  }

  /** Delivers frames both ways until neither rank has any to send. */
  void exchangeFrames(ProtocolRank other) {
    while (deliverFrames(other) + other.deliverFrames(this) > 0) {
      executor.runReadySteps();
      other.executor.runReadySteps();
    }
  }

  private int deliverFrames(ProtocolRank destination) {
    int workCount = sender.sendBacklog();
    for (; !transport.sentFrames.isEmpty(); workCount++) {
      MemorySegment frame = transport.sentFrames.peek();
      destination.frameReceiver.onFrame(
          destination.peers.get(world.rank), frame.address(), (int) frame.byteSize());
      transport.sentFrames.remove();
    }
    return workCount;
  }

  @Override
  public void onStepFailed(Operation operation, @Nullable Instruction step, Throwable thrown) {
    failures.add(thrown.toString());
  }

  @Override
  public void failGroup(Group group, Failure failure) {
    failures.add(failure.message());
  }

  @Override
  public void onMismatch(MatchContext context, long sequence, int sourceRank, String detail) {
    failures.add("mismatch: " + detail);
  }

  @Override
  public void failJob(int faultyRank, String message, Throwable cause) {
    failures.add(message);
  }
}
