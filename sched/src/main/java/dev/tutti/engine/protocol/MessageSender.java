package dev.tutti.engine.protocol;

import dev.tutti.engine.buffer.LeaseTable;
import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.OutboundStream;
import dev.tutti.engine.state.PeerState;
import dev.tutti.engine.state.PendingSend;
import dev.tutti.engine.state.PointToPointOperation;
import dev.tutti.engine.wire.EngineLimits;
import dev.tutti.engine.wire.FrameCodec;
import dev.tutti.engine.wire.RegionHandle;
import dev.tutti.memory.DirectReads;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.schedule.Instruction;
import dev.tutti.shaded.agrona.BitUtil;
import dev.tutti.transport.SharedMemory;
import dev.tutti.transport.Transport;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.function.Predicate;

/**
 * Turns sends into frames. The sender alone chooses the protocol: eager while it has credit, and
 * otherwise rendezvous, in which the receiver answers an RTS either with a CTS for the fragments or
 * by reading the sender's memory in a single copy. Between hosts, the {@link StreamSender} takes
 * the place of fragments for a large payload. Nothing blocks: a frame that is back pressured waits
 * for the next {@link #sendBacklog}.
 */
public final class MessageSender {
  /** A network may need datagrams below this size to be full, in order to batch them. */
  private static final int MIN_LARGE_FRAGMENT_BYTES = 12 << 10;

  /** Smaller fragments are sent this much at a time, which a network takes in one system call. */
  private static final int BURST_BYTES = 60 << 10;

  /** Up to this size, a message is sent in one burst, and need not wait for the next poll. */
  private static final long MAX_SINGLE_BURST_BYTES = 64 << 10;

  private final Transport transport;
  private final SharedMemory sharedMemory;
  private final PeerTable peers;
  private final LeaseTable leases;
  private final StepTracker steps;
  private final FailureSink failureSink;
  private final StreamSender streamSender;
  private final EngineLimits limits;
  private final long eagerBytes;
  private final long singleCopyBytes;
  private final long creditBatchBytes;
  private final long maxCreditWaitCount;
  private final ArrayList<PeerState> backloggedPeers = new ArrayList<>();
  private final ArrayDeque<PendingSend> pool = new ArrayDeque<>();

  /** If so, the next pass over the backlog may be a starting call's, which has not polled. */
  private boolean queuedSinceLastPass;

  public MessageSender(
      Transport transport,
      PeerTable peers,
      LeaseTable leases,
      StepTracker steps,
      FailureSink failureSink,
      EngineLimits limits) {
    this.transport = transport;
    this.sharedMemory = transport.getSharedMemory();
    this.peers = peers;
    this.leases = leases;
    this.steps = steps;
    this.failureSink = failureSink;
    streamSender =
        new StreamSender(
            transport.getStreams(), limits.streamChunkBytes(), failureSink, this::completeSend);
    this.limits = limits;
    eagerBytes = limits.eagerBytes();
    singleCopyBytes = limits.singleCopyBytes();
    creditBatchBytes = limits.creditBytes() / 4;
    // A poll reads one frame, and this many eager frames can be ahead of the peer's credit frame.
    maxCreditWaitCount = limits.creditBytes() / PeerState.computeCreditCost(0);
  }

  /** Sends a step's message or queues it. The step ends once its memory is no longer needed. */
  void send(Operation operation, Instruction step) {
    PeerState peer = peers.get(operation.getPeerJobRank(step));
    long byteCount = operation.getByteCount(step);
    if (peer.queuedSends.isEmpty()
        && byteCount < singleCopyBytes
        && fitsEagerFrame(peer, byteCount)
        && sendEagerFrame(peer, operation, step, byteCount)) {
      steps.endStep(operation, step);
    } else {
      enqueue(peer, operation, step, byteCount);
    }
  }

  private void enqueue(PeerState peer, Operation operation, Instruction step, long byteCount) {
    PendingSend send = pool.isEmpty() ? new PendingSend() : pool.pop();
    send.operation = operation;
    send.stepIndex = step.index();
    send.byteCount = byteCount;
    send.sentBytes = 0;
    operation.pendingSendCount++;
    peer.queuedSends.add(send);
    queuedSinceLastPass = true;
    addToBacklog(peer);
    // Earlier sends are back pressured, so they are left to the next pass.
    if (peer.queuedSends.size() == 1) {
      sendQueuedHeaders(peer);
    }
  }

  public boolean hasBacklog() {
    return !backloggedPeers.isEmpty();
  }

  /**
   * Sends one burst to each backlogged peer, so that receiving keeps up. Returns the work count.
   */
  public int sendBacklog() {
    int workCount = 0;
    for (int i = 0; i < backloggedPeers.size(); ) {
      PeerState peer = backloggedPeers.get(i);
      workCount += sendQueuedHeaders(peer) + sendFragments(peer);
      if (peer.outboundStream != null) {
        workCount += streamSender.write(peer, peer.outboundStream);
      }
      PendingSend next = peer.queuedSends.peek();
      if (next != null && shouldWaitForCredit(peer, next.byteCount)) {
        peer.creditWaitCount += queuedSinceLastPass ? 0 : 1;
        // Counted as work, so that the thread does not park before the wait is over.
        workCount++;
      }
      if (peer.hasFramesToSend()) {
        i++;
      } else {
        peer.backlogged = false;
        backloggedPeers.set(i, backloggedPeers.getLast());
        backloggedPeers.removeLast();
      }
    }
    queuedSinceLastPass = false;
    return workCount;
  }

  /** Sends a CTS, FIN or CREDIT frame, or queues it. */
  void sendReply(PeerState peer, int type, long value) {
    if (!trySendReply(peer, type, value)) {
      peer.replyTypes.addInt(type);
      peer.replyValues.addLong(value);
      addToBacklog(peer);
    }
  }

  /** Records that an eager message of {@code byteCount} no longer occupies this rank. */
  void returnCredit(PeerState peer, long byteCount) {
    peer.unreturnedCredit += PeerState.computeCreditCost(byteCount);
    if (peer.unreturnedCredit >= creditBatchBytes) {
      sendReply(peer, FrameCodec.CREDIT, peer.unreturnedCredit);
      peer.unreturnedCredit = 0;
    }
  }

  void onCts(PeerState peer, long transferId) {
    PendingSend send = peer.sendsAwaitingCts.remove(transferId);
    if (send != null) {
      send.operation.withoutProgress = false;
      queuePayload(peer, send);
      addToBacklog(peer);
    }
  }

  void onFin(PeerState peer, long transferId) {
    PendingSend send = peer.sendsAwaitingCts.remove(transferId);
    if (send != null) {
      completeSend(send);
    }
  }

  /** Drops the sends of halted operations, and revokes the leases on their memory. */
  void dropHaltedSends() {
    Predicate<PendingSend> revokeIfHalted =
        send -> {
          if (send.operation.halted && send.lease != LeaseTable.NONE) {
            leases.revoke(send.lease);
          }
          return send.operation.halted;
        };
    for (PeerState peer : peers.listActive()) {
      peer.queuedSends.removeIf(revokeIfHalted);
      peer.fragmentedSends.removeIf(revokeIfHalted);
      if (peer.outboundStream != null) {
        streamSender.dropHaltedSends(peer.outboundStream);
      }
      peer.sendsAwaitingCts.values().removeIf(revokeIfHalted);
    }
  }

  private void queuePayload(PeerState peer, PendingSend send) {
    if (!peer.usesStream(send.byteCount)) {
      peer.fragmentedSends.add(send);
      return;
    }
    if (peer.outboundStream == null) {
      peer.outboundStream = new OutboundStream();
    }
    peer.outboundStream.sends.add(send);
  }

  private void addToBacklog(PeerState peer) {
    if (!peer.backlogged) {
      peer.backlogged = true;
      backloggedPeers.add(peer);
    }
  }

  private int sendQueuedHeaders(PeerState peer) {
    // Stops at back pressure: retrying every reply on each pass would take quadratic time.
    while (!peer.replyValues.isEmpty()
        && trySendReply(peer, peer.replyTypes.peekInt(), peer.replyValues.peekLong())) {
      peer.replyTypes.pollInt();
      peer.replyValues.pollLong();
    }
    int workCount = 0;
    for (PendingSend next;
        (next = peer.queuedSends.peek()) != null && sendFirstFrame(peer, next); ) {
      workCount++;
    }
    return workCount;
  }

  /** Chooses the protocol of the peer's first queued send. Returns false if it stays queued. */
  private boolean sendFirstFrame(PeerState peer, PendingSend send) {
    Operation operation = send.operation;
    long byteCount = send.byteCount;
    if (shouldWaitForCredit(peer, byteCount)) {
      return false;
    }
    long handle = byteCount < singleCopyBytes ? SharedMemory.PRIVATE : shareUnderLease(peer, send);
    if (handle == SharedMemory.PRIVATE && fitsEagerFrame(peer, byteCount)) {
      if (!sendEagerFrame(peer, operation, send.step(), byteCount)) {
        return false;
      }
      completeSend(peer.queuedSends.remove());
      return true;
    }
    long frame = transport.claim(peer.rank, FrameCodec.TRANSFER_HEADER_BYTES);
    if (frame == 0) {
      return false;
    }
    boolean eager = handle == SharedMemory.PRIVATE && hasSendCredit(peer, byteCount);
    send.transferId = peer.nextTransferId;
    putHeader(frame, eager ? FrameCodec.EAGER_FIRST : FrameCodec.RTS, operation, send.step());
    FrameCodec.putTransfer(frame, byteCount, send.transferId, handle);
    if (handle != SharedMemory.PRIVATE) {
      FrameCodec.putLease(
          frame, leases.getHandle(peer.rank, send.lease), leases.getGeneration(send.lease));
    }
    if (!commit(peer, false)) {
      return false;
    }
    peer.nextTransferId++;
    peer.queuedSends.remove();
    if (eager) {
      peer.credit -= PeerState.computeCreditCost(byteCount);
      queuePayload(peer, send);
    } else {
      peer.sendsAwaitingCts.put(send.transferId, send);
    }
    return true;
  }

  /**
   * A rendezvous takes three frames for a short message, in place of one. In a burst of calls the
   * credit is usually in flight, so the message waits for it, for a bounded number of polls.
   */
  private boolean shouldWaitForCredit(PeerState peer, long byteCount) {
    return PeerState.computeCreditCost(byteCount) > peer.credit
        && byteCount < singleCopyBytes
        && byteCount <= Math.min(peer.fragmentBytes, eagerBytes)
        && peer.creditWaitCount < maxCreditWaitCount;
  }

  /** Returns a handle by which the peer can read the send's memory, or {@code PRIVATE}. */
  private long shareUnderLease(PeerState peer, PendingSend send) {
    MemoryRegion memory = send.operation.getMemory(send.step().left());
    long offset = send.operation.getOffset(send.step().left());
    if (memory.base() == null && !memory.checked()) {
      long handle = sharedMemory.getHandle(peer.rank, memory.address() + offset, send.byteCount);
      return handle != SharedMemory.PRIVATE && tryAcquireLease(peer, send)
          ? handle
          : SharedMemory.PRIVATE;
    }
    if (sharedMemory.getRegionTable(peer.rank) == null
        || !shouldExport(memory, offset, send.byteCount)
        || !tryAcquireLease(peer, send)) {
      return SharedMemory.PRIVATE;
    }
    leases.exportRegion(send.lease, memory);
    return RegionHandle.encode(send.lease, offset);
  }

  private boolean shouldExport(MemoryRegion memory, long offset, long byteCount) {
    return memory.checked()
        ? byteCount >= limits.getMinViewReadBytes()
            && DirectReads.isSuitable(memory, offset, limits.getMinViewRunBytes())
        : byteCount >= limits.getMinArrayReadBytes();
  }

  private boolean tryAcquireLease(PeerState peer, PendingSend send) {
    if (send.lease == LeaseTable.NONE) {
      send.lease = leases.acquire(peer.rank);
    }
    return send.lease != LeaseTable.NONE;
  }

  private int sendFragments(PeerState peer) {
    PendingSend send = peer.fragmentedSends.peek();
    if (send == null) {
      return 0;
    }
    long startOffset = send.sentBytes;
    int fragmentBytes = computeFragmentBytes(send.byteCount, peer.fragmentBytes);
    long endOffset =
        Math.min(send.byteCount, startOffset + computeBurstBytes(send.byteCount, fragmentBytes));
    while (send.sentBytes < endOffset) {
      if (!sendFragment(peer, send, fragmentBytes, endOffset)) {
        return send.sentBytes > startOffset ? 1 : 0;
      }
    }
    if (send.sentBytes == send.byteCount) {
      completeSend(peer.fragmentedSends.remove());
    }
    return 1;
  }

  /**
   * Large fragments are of equal size. The transport passes their buffers back and forth, and a
   * short one would leave the rest of its buffer in the other core's cache.
   */
  private static int computeFragmentBytes(long messageBytes, int maxBytes) {
    if (messageBytes <= maxBytes || maxBytes < MIN_LARGE_FRAGMENT_BYTES) {
      return maxBytes;
    }
    long fragmentCount = Math.ceilDiv(messageBytes, maxBytes);
    return BitUtil.align(
        (int) Math.ceilDiv(messageBytes, fragmentCount), BitUtil.CACHE_LINE_LENGTH);
  }

  private static long computeBurstBytes(long messageBytes, int fragmentBytes) {
    if (fragmentBytes < MIN_LARGE_FRAGMENT_BYTES) {
      return (long) (BURST_BYTES / fragmentBytes) * fragmentBytes;
    }
    return messageBytes <= MAX_SINGLE_BURST_BYTES ? messageBytes : fragmentBytes;
  }

  private boolean sendFragment(
      PeerState peer, PendingSend send, int fragmentBytes, long endOffset) {
    int byteCount = (int) Math.min(endOffset - send.sentBytes, fragmentBytes);
    long frame = transport.claim(peer.rank, FrameCodec.HEADER_BYTES + byteCount);
    if (frame == 0) {
      return false;
    }
    boolean copied =
        copyPayload(
            frame + FrameCodec.HEADER_BYTES,
            send.operation,
            send.step(),
            send.sentBytes,
            byteCount);
    FrameCodec.putValue(frame, copied ? FrameCodec.FRAGMENT : FrameCodec.PADDING, send.transferId);
    if (!commit(peer, send.sentBytes + byteCount < endOffset)) {
      return false;
    }
    send.operation.withoutProgress = false;
    send.sentBytes += byteCount;
    return true;
  }

  private boolean fitsEagerFrame(PeerState peer, long byteCount) {
    return byteCount <= peer.fragmentBytes && hasSendCredit(peer, byteCount);
  }

  private boolean hasSendCredit(PeerState peer, long byteCount) {
    return byteCount <= eagerBytes && PeerState.computeCreditCost(byteCount) <= peer.credit;
  }

  private boolean sendEagerFrame(
      PeerState peer, Operation operation, Instruction step, long byteCount) {
    int headerBytes = FrameCodec.getHeaderBytesForPayload(byteCount);
    long frame = transport.claim(peer.rank, headerBytes + (int) byteCount);
    if (frame == 0) {
      return false;
    }
    boolean copied = copyPayload(frame + headerBytes, operation, step, 0, byteCount);
    putHeader(frame, copied ? FrameCodec.EAGER : FrameCodec.PADDING, operation, step);
    if (!commit(peer, false)) {
      return false;
    }
    peer.credit -= PeerState.computeCreditCost(byteCount);
    peer.creditWaitCount = 0;
    return true;
  }

  private static void putHeader(long frame, int type, Operation operation, Instruction step) {
    long contextId = operation.context.id;
    if (operation instanceof PointToPointOperation message) {
      FrameCodec.putPointToPointHeader(
          frame, type, contextId, message.envelope().tag, operation.fingerprint);
    } else {
      FrameCodec.putCollectiveHeader(
          frame,
          type,
          contextId,
          (int) operation.sequence,
          step.ordinal(),
          operation.getSendFingerprint(step));
    }
  }

  private boolean copyPayload(
      long payloadAddress, Operation operation, Instruction step, long offset, long byteCount) {
    return PayloadCopy.tryCopy(
        MemoryRegion.NATIVE, payloadAddress, operation, step, offset, byteCount, failureSink);
  }

  private boolean trySendReply(PeerState peer, int type, long value) {
    long frame = transport.claim(peer.rank, FrameCodec.REPLY_BYTES);
    if (frame == 0) {
      return false;
    }
    FrameCodec.putValue(frame, type, value);
    return commit(peer, false);
  }

  private boolean commit(PeerState peer, boolean moreFollow) {
    boolean sent = transport.commit(moreFollow);
    peer.framesSent += sent ? 1 : 0;
    return sent;
  }

  private void completeSend(PendingSend send) {
    Operation operation = send.operation;
    Instruction step = send.step();
    if (send.lease != LeaseTable.NONE) {
      leases.release(send.lease);
      send.lease = LeaseTable.NONE;
    }
    send.unbind();
    pool.push(send);
    operation.pendingSendCount--;
    steps.endStep(operation, step);
  }
}
