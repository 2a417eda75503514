package dev.tutti.engine.state;

import dev.tutti.engine.call.CallSignature;
import dev.tutti.engine.call.CompiledCall;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.memory.Reducer;
import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.OperandAddress;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The peer, tag and content type of a point-to-point operation, which is a one-step schedule. A
 * match replaces the wildcards of a receive.
 */
public final class PointToPointEnvelope {
  /** The wildcard for a peer or a tag. */
  public static final int ANY = -1;

  private static final OperandAddress PAYLOAD = new OperandAddress(0, 0);
  private static final Schedule SEND =
      createOneStepSchedule(Opcode.SEND, OperandAddress.WIRE, PAYLOAD);
  private static final Schedule RECEIVE =
      createOneStepSchedule(Opcode.RECEIVE, PAYLOAD, OperandAddress.WIRE);
  private static final Schedule PROBE = new Schedule(List.of(), 0);
  private static final Reducer[] NO_REDUCERS = {};

  /** Provides the memory for a matched message, under the engine's lock. */
  public interface BufferProvider {
    /**
     * Returns memory of exactly the message's size.
     *
     * @throws MismatchException to reject the message, which fails the communicator
     */
    MemoryRegion provideBuffer(PointToPointEnvelope envelope);
  }

  /** A message's type or size does not match its receive. */
  public static final class MismatchException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    public MismatchException(String message) {
      super(message);
    }
  }

  public final boolean isSend;
  public final @Nullable BufferProvider bufferProvider;
  public int peer;
  public int tag;
  public long contentType;
  public long byteCount;

  private PointToPointEnvelope(
      boolean isSend, int peer, int tag, @Nullable BufferProvider bufferProvider) {
    this.isSend = isSend;
    this.peer = peer;
    this.tag = tag;
    this.bufferProvider = bufferProvider;
  }

  /**
   * The engine does not interpret {@code contentType}: the receiver's {@link BufferProvider} does.
   */
  public static PointToPointEnvelope createSend(int peer, int tag, long contentType) {
    var envelope = new PointToPointEnvelope(true, peer, tag, null);
    envelope.contentType = contentType;
    return envelope;
  }

  /** Without a {@code bufferProvider} it is a probe, which leaves the message in the queue. */
  public static PointToPointEnvelope createReceive(
      int peer, int tag, @Nullable BufferProvider bufferProvider) {
    return new PointToPointEnvelope(false, peer, tag, bufferProvider);
  }

  /** The {@code payload} is {@link MemoryRegion#NONE} unless it is a send. */
  public Operation createOperation(
      Group group,
      CallSignature signature,
      MemoryRegion payload,
      long timeoutNs,
      Operation.CompletionListener listener) {
    var call =
        new CompiledCall(
            signature, isSend ? SEND : bufferProvider == null ? PROBE : RECEIVE, NO_REDUCERS);
    return new PointToPointOperation(group.rootContext, call, this, payload, timeoutNs, listener);
  }

  /** Whether it takes a message, which a send or a probe does not. */
  public boolean isReceive() {
    return bufferProvider != null;
  }

  public int peer() {
    return peer;
  }

  public int tag() {
    return tag;
  }

  public long contentType() {
    return contentType;
  }

  /** The size of the message that was matched. */
  public long byteCount() {
    return byteCount;
  }

  private static Schedule createOneStepSchedule(
      Opcode kind, OperandAddress target, OperandAddress left) {
    var step =
        new Step(
            kind,
            0,
            0,
            Step.WHOLE_SLOT,
            target,
            left,
            OperandAddress.NONE,
            0,
            null,
            Step.UNGATED,
            List.of());
    return new Schedule(List.of(step), 0);
  }
}
