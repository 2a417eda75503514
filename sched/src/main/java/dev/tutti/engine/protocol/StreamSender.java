package dev.tutti.engine.protocol;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.OutboundStream;
import dev.tutti.engine.state.PeerState;
import dev.tutti.engine.state.PendingSend;
import dev.tutti.engine.wire.SegmentCodec;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.transport.Streams;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.function.Consumer;

/**
 * Writes payloads to streams, in segments. A segment counts as one frame from when it begins, and
 * is always written to its end, so the receiver never has to take back bytes.
 */
final class StreamSender {
  private static final int MAX_POOLED_BUFFERS = 4;

  private final Streams streams;
  private final FailureSink failureSink;
  private final Consumer<PendingSend> onSent;
  private final int chunkBytes;
  private final int segmentBytes;
  private final ArrayDeque<byte[]> stagingBuffers = new ArrayDeque<>();

  StreamSender(
      Streams streams, int chunkBytes, FailureSink failureSink, Consumer<PendingSend> onSent) {
    this.streams = streams;
    this.chunkBytes = chunkBytes;
    this.failureSink = failureSink;
    this.onSent = onSent;
    segmentBytes = Math.min(16 * chunkBytes, SegmentCodec.MAX_PAYLOAD_BYTES);
  }

  /** Writes payload once, so that receiving keeps up. Returns the work count. */
  int write(PeerState peer, OutboundStream stream) {
    int workCount = 0;
    if (stream.remainingPayload == null && !stream.sends.isEmpty()) {
      stream.writing = true;
      if (streams.beginWriting(peer.rank)) {
        beginSegment(peer, stream, stream.sends.element());
      }
    }
    PendingSend send = stream.currentSend;
    if (send != null && send.operation.halted) {
      detachSegment(stream);
    }
    if (stream.remainingPayload != null) {
      workCount = writeSegment(peer, stream, stream.remainingPayload);
    }
    if (stream.writing && stream.remainingPayload == null && stream.sends.isEmpty()) {
      stream.writing = false;
      streams.endWriting(peer.rank);
    }
    return workCount;
  }

  /** Removes the sends of halted operations. Their memory is not read afterwards. */
  void dropHaltedSends(OutboundStream stream) {
    if (stream.currentSend != null && stream.currentSend.operation.halted) {
      detachSegment(stream);
    }
    stream.sends.removeIf(send -> send.operation.halted);
  }

  private void beginSegment(PeerState peer, OutboundStream stream, PendingSend send) {
    Operation operation = send.operation;
    MemoryRegion memory = operation.getMemory(send.step().left());
    long offset = operation.getOffset(send.step().left()) + send.sentBytes;
    int byteCount =
        (int)
            Math.min(send.byteCount - send.sentBytes, memory.checked() ? chunkBytes : segmentBytes);
    if (operation.halted || (memory.checked() && !stage(stream, send, byteCount))) {
      stream.sends.remove();
      return;
    }
    if (!memory.checked()) {
      stream.remainingPayload = memory.sliceUnchecked(offset, byteCount);
    }
    SegmentCodec.putHeader(stream.header, send.transferId, byteCount);
    stream.remainingHeaderBytes = SegmentCodec.HEADER_BYTES;
    stream.currentSend = send;
    send.sentBytes += byteCount;
    peer.framesSent++;
  }

  /** Copies a segment's payload out of memory that a system call cannot read. Returns success. */
  private boolean stage(OutboundStream stream, PendingSend send, int byteCount) {
    byte[] buffer = stagingBuffers.isEmpty() ? new byte[chunkBytes] : stagingBuffers.pop();
    MemorySegment payload = MemorySegment.ofArray(buffer).asSlice(0, byteCount);
    MemoryRegion target = MemoryRegion.of(payload);
    if (!PayloadCopy.tryCopy(
        target, 0, send.operation, send.step(), send.sentBytes, byteCount, failureSink)) {
      return false;
    }
    stream.stagingBuffer = buffer;
    stream.remainingPayload = payload;
    return true;
  }

  /**
   * Copies the rest of a halted send's segment, before its operation finishes. Padding would not
   * do, since the receiver reads straight into its output.
   */
  private static void detachSegment(OutboundStream stream) {
    if (stream.stagingBuffer == null && stream.remainingPayload != null) {
      stream.remainingPayload = MemorySegment.ofArray(stream.remainingPayload.toArray(JAVA_BYTE));
    }
    stream.currentSend = null;
    stream.sends.remove();
  }

  private int writeSegment(PeerState peer, OutboundStream stream, MemorySegment payload) {
    int headerBytes = 0;
    if (stream.remainingHeaderBytes > 0) {
      int headerOffset = SegmentCodec.HEADER_BYTES - stream.remainingHeaderBytes;
      headerBytes = streams.write(peer.rank, stream.header.asSlice(headerOffset), true);
      stream.remainingHeaderBytes -= headerBytes;
    }
    int byteCount = stream.remainingHeaderBytes > 0 ? 0 : streams.write(peer.rank, payload, false);
    if (byteCount == 0) {
      return headerBytes == 0 ? 0 : 1;
    }
    if (stream.currentSend != null) {
      stream.currentSend.operation.withoutProgress = false;
    }
    if (byteCount < payload.byteSize()) {
      stream.remainingPayload = payload.asSlice(byteCount);
    } else {
      endSegment(stream);
    }
    return 1;
  }

  private void endSegment(OutboundStream stream) {
    if (stream.stagingBuffer != null && stagingBuffers.size() < MAX_POOLED_BUFFERS) {
      stagingBuffers.push(stream.stagingBuffer);
    }
    PendingSend send = stream.currentSend;
    stream.stagingBuffer = null;
    stream.remainingPayload = null;
    stream.currentSend = null;
    if (send != null && send.sentBytes == send.byteCount) {
      onSent.accept(stream.sends.remove());
    }
  }
}
