package dev.tutti.engine.protocol;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tutti.engine.state.InboundMessage;
import dev.tutti.engine.state.InboundStream;
import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.PeerState;
import dev.tutti.engine.wire.EngineLimits;
import dev.tutti.engine.wire.SegmentCodec;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.schedule.Instruction;
import dev.tutti.schedule.Opcode;
import dev.tutti.shaded.agrona.BitUtil;
import dev.tutti.transport.Streams;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * Reads payloads from streams: straight into the memory of a receive that is ready, or through one
 * chunk buffer, which stays in the cache, if they are to be reduced. Every announced payload is
 * read as it arrives, so no message waits for the receive of another.
 */
public final class StreamReceiver {
  private final Streams streams;
  private final PayloadReceiver payloadReceiver;
  private final ScheduleExecutor executor;
  private final FailureSink failureSink;
  private final int chunkBytes;
  private final List<PeerState> polledPeers;

  /** Allocated on first use, since a job on one host has no streams. */
  private MemorySegment chunk = MemorySegment.NULL;

  public StreamReceiver(
      Streams streams,
      PeerTable peers,
      PayloadReceiver payloadReceiver,
      ScheduleExecutor executor,
      FailureSink failureSink,
      EngineLimits limits) {
    this.streams = streams;
    this.payloadReceiver = payloadReceiver;
    this.executor = executor;
    this.failureSink = failureSink;
    chunkBytes = limits.streamChunkBytes();
    polledPeers = peers.listPolledStreamSources();
  }

  public boolean hasPolledStreams() {
    return !polledPeers.isEmpty();
  }

  /** Reads payload once from each stream that is due to carry some. Returns the work count. */
  public int readStreams() {
    int workCount = 0;
    for (int i = 0; i < polledPeers.size(); ) {
      PeerState source = polledPeers.get(i);
      InboundStream stream = source.getInboundStream();
      boolean wasExpected = stream.expectedMessageCount > 0;
      boolean advanced = !stream.corrupt && readStream(source, stream);
      workCount += advanced ? 1 : 0;
      executor.runReadySteps();
      if (!stream.corrupt
          && (stream.expectedMessageCount > 0
              || stream.receivedHeaderBytes > 0
              || (advanced && !wasExpected))) {
        i++;
      } else {
        stream.polled = false;
        polledPeers.set(i, polledPeers.getLast());
        polledPeers.removeLast();
      }
    }
    return workCount;
  }

  private boolean readStream(PeerState source, InboundStream stream) {
    int headerBytes = 0;
    if (stream.receivedHeaderBytes < SegmentCodec.HEADER_BYTES) {
      headerBytes = streams.read(source.rank, stream.header.asSlice(stream.receivedHeaderBytes));
      stream.receivedHeaderBytes += headerBytes;
    }
    boolean hasPayload =
        stream.remainingPayloadBytes > 0
            || (stream.receivedHeaderBytes == SegmentCodec.HEADER_BYTES
                && acceptHeader(source, stream));
    return (hasPayload && readPayload(source, stream) > 0) || headerBytes > 0;
  }

  /** Returns false if the segment is malformed, or has overtaken the frame that announces it. */
  private boolean acceptHeader(PeerState source, InboundStream stream) {
    long transferId = SegmentCodec.transferId(stream.header);
    long byteCount = SegmentCodec.byteCount(stream.header);
    if (transferId != stream.transferId) {
      stream.transferId = transferId;
      stream.partialElementBytes = 0;
    }
    InboundMessage message = source.partialMessages.get(transferId);
    if (transferId < 0
        || byteCount <= 0
        || byteCount > SegmentCodec.MAX_PAYLOAD_BYTES
        || (message != null && !fitsMessage(stream, message, byteCount))) {
      stream.corrupt = true;
      failureSink.failJob(
          source.rank,
          "Rank %d sent a malformed stream segment: transferId=%d, length=%d"
              .formatted(source.rank, transferId, byteCount),
          null);
      return false;
    }
    if (transferId > source.lastReceivedTransferId) {
      return false;
    }
    stream.remainingPayloadBytes = byteCount;
    return true;
  }

  private static boolean fitsMessage(InboundStream stream, InboundMessage message, long byteCount) {
    return message.source.usesStream(message.byteCount)
        && byteCount <= message.byteCount - message.receivedBytes - stream.partialElementBytes;
  }

  private int readPayload(PeerState source, InboundStream stream) {
    InboundMessage message = source.partialMessages.get(stream.transferId);
    long maxBytes = stream.remainingPayloadBytes;
    if (message == null || !fitsMessage(stream, message, maxBytes)) {
      // The message has been discarded, but its segments must still be counted.
      return read(source, stream, getChunk().asSlice(0, Math.min(maxBytes, chunkBytes)));
    }
    Operation operation = message.operation;
    if (operation == null || !operation.isReady(message.step())) {
      return readIntoBuffer(source, stream, message, maxBytes);
    }
    Instruction step = message.step();
    long unitBytes = PayloadReceiver.getUnitBytes(operation, step);
    long bufferedBytes = message.receivedBytes - message.appliedBytes;
    if (bufferedBytes > 0 || unitBytes > chunkBytes) {
      // Only up to the end of an element, after which the message's buffer is empty again.
      long missingBytes = unitBytes - bufferedBytes % unitBytes;
      return readIntoBuffer(source, stream, message, Math.min(maxBytes, missingBytes));
    }
    MemoryRegion target = operation.getMemory(step.target());
    if (step.kind() != Opcode.RECEIVE || target.checked() || operation.halted) {
      return readThroughChunk(source, stream, message, (int) unitBytes);
    }
    long offset = operation.getOffset(step.target()) + message.appliedBytes;
    int byteCount = read(source, stream, target.sliceUnchecked(offset, maxBytes));
    if (byteCount > 0) {
      payloadReceiver.onBytesStored(message, operation, byteCount);
    }
    return byteCount;
  }

  private int readIntoBuffer(
      PeerState source, InboundStream stream, InboundMessage message, long maxBytes) {
    long address = payloadReceiver.getBufferEnd(message);
    int byteCount = read(source, stream, MemoryRegion.NATIVE.sliceUnchecked(address, maxBytes));
    if (byteCount > 0) {
      payloadReceiver.onBytesBuffered(message, byteCount);
    }
    return byteCount;
  }

  private int readThroughChunk(
      PeerState source, InboundStream stream, InboundMessage message, int unitBytes) {
    MemorySegment buffer = getChunk();
    int carriedBytes = stream.partialElementBytes;
    long maxBytes = Math.min(stream.remainingPayloadBytes, chunkBytes - carriedBytes);
    int byteCount = read(source, stream, buffer.asSlice(carriedBytes, maxBytes));
    if (byteCount == 0) {
      return 0;
    }
    MemorySegment.copy(stream.partialElement, 0, buffer, JAVA_BYTE, 0, carriedBytes);
    stream.partialElementBytes = (carriedBytes + byteCount) % unitBytes;
    int wholeBytes = carriedBytes + byteCount - stream.partialElementBytes;
    if (stream.partialElement.length < unitBytes) {
      stream.partialElement = new byte[unitBytes];
    }
    MemorySegment.copy(
        buffer, JAVA_BYTE, wholeBytes, stream.partialElement, 0, stream.partialElementBytes);
    if (wholeBytes > 0) {
      payloadReceiver.onFragment(message, buffer.address(), wholeBytes);
    }
    return byteCount;
  }

  /** A segment counts as a received frame once all of it has been read. */
  private int read(PeerState source, InboundStream stream, MemorySegment target) {
    int byteCount = streams.read(source.rank, target);
    stream.remainingPayloadBytes -= byteCount;
    if (stream.remainingPayloadBytes == 0) {
      stream.receivedHeaderBytes = 0;
      source.framesReceived++;
    }
    return byteCount;
  }

  private MemorySegment getChunk() {
    if (chunk.byteSize() == 0) {
      chunk = Arena.ofAuto().allocate(chunkBytes, BitUtil.CACHE_LINE_LENGTH);
    }
    return chunk;
  }
}
