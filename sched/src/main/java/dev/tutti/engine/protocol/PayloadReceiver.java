package dev.tutti.engine.protocol;

import dev.tutti.engine.buffer.BufferPool;
import dev.tutti.engine.buffer.LeaseTable;
import dev.tutti.engine.state.InboundMessage;
import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.PeerState;
import dev.tutti.engine.wire.FrameCodec;
import dev.tutti.engine.wire.RegionHandle;
import dev.tutti.memory.MemoryOps;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.schedule.Instruction;
import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.OperandAddress;
import dev.tutti.transport.RegionTable;
import dev.tutti.transport.SharedMemory;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Objects;

/**
 * Applies payloads to memory. They go straight from the frame, or from the sender's memory, to a
 * receive that is ready; only for one that is not are they buffered.
 */
public final class PayloadReceiver {
  /** How many polls an RTS waits for its receive to be ready, while this rank's sends wait too. */
  private static final int MAX_DEFERRED_POLLS = 128;

  private static final int MAX_POOLED_MESSAGES = 4096;

  private final SharedMemory sharedMemory;
  private final PeerTable peers;
  private final BufferPool buffers;
  private final LeaseTable leases;
  private final StepTracker steps;
  private final MessageSender sender;
  private final FailureSink failureSink;
  private final ArrayDeque<InboundMessage> pool = new ArrayDeque<>();
  private final ArrayList<InboundMessage> deferredMessages = new ArrayList<>();

  public PayloadReceiver(
      SharedMemory sharedMemory,
      PeerTable peers,
      BufferPool buffers,
      LeaseTable leases,
      StepTracker steps,
      MessageSender sender,
      FailureSink failureSink) {
    this.sharedMemory = sharedMemory;
    this.peers = peers;
    this.buffers = buffers;
    this.leases = leases;
    this.steps = steps;
    this.sender = sender;
    this.failureSink = failureSink;
  }

  /** The common case: a single-frame eager message for a receive that is ready. */
  void consumeEager(
      Operation operation, Instruction step, PeerState source, long payloadAddress, int byteCount) {
    operation.markMatched(step.index());
    operation.notifyStepStart(step);
    applyPayload(operation, step, 0, MemoryRegion.NATIVE, payloadAddress, byteCount);
    steps.endStep(operation, step);
    sender.returnCredit(source, byteCount);
  }

  /** Drops a single-frame eager message. */
  void discardEager(PeerState source, int byteCount) {
    sender.returnCredit(source, byteCount);
  }

  /** Creates the message that an EAGER, EAGER_FIRST or RTS frame begins. */
  InboundMessage openMessage(PeerState source, long frame, long byteCount) {
    InboundMessage message = acquireMessage();
    message.readHeader(source, frame, byteCount);
    if (FrameCodec.type(frame) == FrameCodec.EAGER_FIRST) {
      expectPayload(message);
    }
    return message;
  }

  InboundMessage acquireMessage() {
    return pool.isEmpty() ? new InboundMessage() : pool.pop();
  }

  void bufferPayload(InboundMessage message, MemoryRegion source, long offset, long byteCount) {
    MemoryOps.copy(MemoryRegion.NATIVE, getBufferEnd(message), source, offset, byteCount);
    message.receivedBytes += byteCount;
  }

  /** The address at which the message's next bytes are buffered. */
  long getBufferEnd(InboundMessage message) {
    if (message.bufferAddress == 0) {
      message.bufferAddress = buffers.acquire(message.byteCount);
    }
    return message.bufferAddress + message.receivedBytes;
  }

  /** Records that a stream has written the message's next bytes at {@link #getBufferEnd}. */
  void onBytesBuffered(InboundMessage message, int byteCount) {
    message.receivedBytes += byteCount;
    Operation operation = message.operation;
    if (operation != null) {
      operation.withoutProgress = false;
      if (operation.isReady(message.step())) {
        advance(message);
      }
    }
  }

  /** Records that a stream has written the message's next bytes to the receive's own memory. */
  void onBytesStored(InboundMessage message, Operation operation, int byteCount) {
    markStarted(message, operation);
    message.appliedBytes += byteCount;
    onBytesBuffered(message, byteCount);
  }

  /** Binds a message to the receive that it has matched. */
  void attach(InboundMessage message, Operation operation, Instruction step) {
    message.operation = operation;
    message.stepIndex = step.index();
    operation.markMatched(step.index());
    operation.setMessage(step.index(), message);
    operation.withoutProgress = false;
    if (operation.isReady(step)) {
      advance(message);
    } else if (message.awaitsCts) {
      message.deferred = true;
      deferredMessages.add(message);
    }
  }

  void onFragment(InboundMessage message, long payloadAddress, int byteCount) {
    Operation operation = message.operation;
    boolean ready = operation != null && operation.isReady(message.step());
    if (operation != null) {
      operation.withoutProgress = false;
    }
    if (operation != null
        && ready
        && message.appliedBytes == message.receivedBytes
        && byteCount % getUnitBytes(operation, message.step()) == 0) {
      applyNextBytes(message, operation, MemoryRegion.NATIVE, payloadAddress, byteCount);
      message.receivedBytes += byteCount;
    } else {
      bufferPayload(message, MemoryRegion.NATIVE, payloadAddress, byteCount);
    }
    if (ready) {
      advance(message);
    }
  }

  /** Applies what has arrived of a message whose receive is ready. */
  void advance(InboundMessage message) {
    Operation operation = Objects.requireNonNull(message.operation);
    if (message.awaitsCts) {
      answerRts(message, operation, true);
    }
    long bufferedBytes = message.receivedBytes - message.appliedBytes;
    if (bufferedBytes > 0) {
      bufferedBytes -= bufferedBytes % getUnitBytes(operation, message.step());
      applyNextBytes(
          message,
          operation,
          MemoryRegion.NATIVE,
          message.bufferAddress + message.appliedBytes,
          bufferedBytes);
    }
    if (message.appliedBytes == message.byteCount) {
      Instruction step = message.step();
      markStarted(message, operation);
      discard(message);
      steps.endStep(operation, step);
    }
  }

  public boolean hasDeferredRts() {
    return !deferredMessages.isEmpty();
  }

  /**
   * An RTS is best answered once its receive is ready, which saves a copy. But readiness may depend
   * on the sender, as when two ranks each send a block and then overwrite it. So the payload is
   * buffered after all if this rank's sends are waiting too, or if the operation has stalled.
   */
  public int answerDeferredRts() {
    for (int i = 0; i < deferredMessages.size(); i++) {
      InboundMessage message = deferredMessages.get(i);
      Operation operation = Objects.requireNonNull(message.operation);
      boolean blocked =
          operation.pendingSendCount > 0
              ? ++message.deferredPollCount > MAX_DEFERRED_POLLS
              : operation.isStalled();
      if (blocked && operation.isPosted(message.step())) {
        answerRts(message, operation, false);
        return 1;
      }
    }
    return 0;
  }

  /** Frees a message, consumed or not. Fragments that still arrive for it are dropped. */
  void discard(InboundMessage message) {
    removeFromDeferred(message);
    if (message.operation != null) {
      message.operation.setMessage(message.stepIndex, null);
      message.operation = null;
    }
    if (message.transferId >= 0
        && message.source.partialMessages.remove(message.transferId) != null
        && message.source.usesStream(message.byteCount)) {
      message.source.getInboundStream().expectedMessageCount--;
    }
    if (message.bufferAddress != 0) {
      buffers.release(message.bufferAddress, message.byteCount);
      message.bufferAddress = 0;
    }
    if (message.holdsCredit) {
      sender.returnCredit(message.source, message.byteCount);
    }
    if (pool.size() < MAX_POOLED_MESSAGES) {
      pool.push(message);
    }
  }

  /** Reads the payload from the sender's memory and sends a FIN, or else sends a CTS. */
  private void answerRts(InboundMessage message, Operation operation, boolean receiveIsReady) {
    removeFromDeferred(message);
    message.awaitsCts = false;
    operation.withoutProgress = false;
    PeerState source = message.source;
    RegionTable table =
        RegionHandle.isRegionHandle(message.handle)
            ? sharedMemory.getRegionTable(source.rank)
            : null;
    if (table != null) {
      readExportedRegion(message, operation, receiveIsReady, table);
      return;
    }
    long address =
        message.handle <= SharedMemory.PRIVATE
            ? 0
            : sharedMemory.resolveHandle(source.rank, message.handle, message.byteCount);
    if (address == 0) {
      expectPayload(message);
      sender.sendReply(source, FrameCodec.CTS, message.transferId);
      return;
    }
    readUnderLease(message, operation, receiveIsReady, MemoryRegion.NATIVE, address);
  }

  /** Reads the memory of a sender in this JVM. */
  private void readExportedRegion(
      InboundMessage message, Operation operation, boolean receiveIsReady, RegionTable table) {
    // If the entry is empty or belongs to a later send, this message's lease has been revoked.
    MemoryRegion region = table.getRegion(RegionHandle.getIndex(message.handle));
    long offset = RegionHandle.getOffset(message.handle);
    if (region == null || message.byteCount > region.bytes() - offset) {
      operation.halted = true;
    } else if (region.isContiguous()) {
      readUnderLease(message, operation, receiveIsReady, region, offset);
    } else {
      table.addReader();
      try {
        readUnderLease(message, operation, receiveIsReady, region, offset);
      } finally {
        table.removeReader();
      }
    }
  }

  private void readUnderLease(
      InboundMessage message,
      Operation operation,
      boolean receiveIsReady,
      MemoryRegion payload,
      long payloadOffset) {
    // Checked before the read too, so that a late rank leaves its output unchanged.
    if (!checkLease(message, operation)) {
      return;
    }
    if (receiveIsReady) {
      applyNextBytes(message, operation, payload, payloadOffset, message.byteCount);
      message.receivedBytes = message.byteCount;
    } else {
      bufferPayload(message, payload, payloadOffset, message.byteCount);
    }
    if (checkLease(message, operation)) {
      sender.sendReply(message.source, FrameCodec.FIN, message.transferId);
    }
  }

  private void expectPayload(InboundMessage message) {
    PeerState source = message.source;
    source.partialMessages.put(message.transferId, message);
    if (source.usesStream(message.byteCount)) {
      source.getInboundStream().expectedMessageCount++;
      peers.startPollingStream(source);
    }
  }

  private boolean checkLease(InboundMessage message, Operation operation) {
    // A sender revokes a lease only when it fails, so its failure is in flight.
    operation.halted |= !leases.isValid(message.source.rank, message.lease, message.generation);
    return !operation.halted;
  }

  private void removeFromDeferred(InboundMessage message) {
    if (message.deferred) {
      message.deferred = false;
      deferredMessages.remove(message);
    }
  }

  private void applyNextBytes(
      InboundMessage message,
      Operation operation,
      MemoryRegion payload,
      long payloadOffset,
      long byteCount) {
    markStarted(message, operation);
    applyPayload(
        operation, message.step(), message.appliedBytes, payload, payloadOffset, byteCount);
    message.appliedBytes += byteCount;
  }

  private static void markStarted(InboundMessage message, Operation operation) {
    if (!message.started) {
      message.started = true;
      operation.notifyStepStart(message.step());
    }
  }

  private void applyPayload(
      Operation operation,
      Instruction step,
      long offset,
      MemoryRegion payload,
      long payloadOffset,
      long byteCount) {
    if (operation.halted) {
      return;
    }
    MemoryRegion target = operation.getMemory(step.target());
    long targetOffset = operation.getOffset(step.target()) + offset;
    try {
      if (operation.observer != null) {
        operation.observer.onPayloadCopyStart(operation, step.index());
      }
      if (step.kind() == Opcode.RECEIVE) {
        MemoryOps.copy(target, targetOffset, payload, payloadOffset, byteCount);
      } else {
        boolean payloadIsLeft = step.left().slot() == OperandAddress.WIRE_SLOT;
        OperandAddress localOperand = payloadIsLeft ? step.right() : step.left();
        MemoryRegion local = operation.getMemory(localOperand);
        long localOffset = operation.getOffset(localOperand) + offset;
        MemoryOps.reduce(
            operation.getReducer(step),
            target,
            targetOffset,
            payloadIsLeft ? payload : local,
            payloadIsLeft ? payloadOffset : localOffset,
            payloadIsLeft ? local : payload,
            payloadIsLeft ? localOffset : payloadOffset,
            byteCount);
      }
      if (operation.observer != null) {
        operation.observer.onPayloadCopyEnd(operation, step.index());
      }
    } catch (RuntimeException | Error e) {
      failureSink.onStepFailed(operation, step, e);
    }
  }

  static long getUnitBytes(Operation operation, Instruction step) {
    return step.kind() == Opcode.RECEIVE ? 1 : operation.getReducer(step).unitBytes();
  }
}
