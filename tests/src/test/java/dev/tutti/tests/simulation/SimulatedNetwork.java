package dev.tutti.tests.simulation;

import static dev.tutti.shaded.agrona.BufferUtil.ARRAY_BASE_OFFSET;

import dev.tutti.shaded.agrona.UnsafeApi;
import dev.tutti.transport.SharedMemory;
import dev.tutti.transport.Transport;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;

/**
 * A seeded network and clock. It exercises every behaviour that {@link Transport} allows: it delays
 * frames, applies back pressure, relays control messages through rank 0, and lets them overtake
 * frames. It also asserts that the engine follows that contract.
 */
final class SimulatedNetwork {
  private static final int MAX_FRAME_BYTES = 4096;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record SimulatedPacket(long dueNs, int source, int target, byte[] bytes) {}

  final int rankCount;
  final SimulatedSharedMemory sharedMemory = new SimulatedSharedMemory();
  final SimulatedStreams streams;
  long nowNs;

  /** Applied to every frame and control message as it is sent. */
  UnaryOperator<byte[]> corruptor = bytes -> bytes;

  private final SplittableRandom random;
  private final int maxFrameBytes;
  private final int capacity;
  private final int ranksPerHost;
  private final int ranksPerJvm;
  private final boolean oversubscribed;
  private final long frameDelayNs;
  private final long controlDelayNs;
  private final List<SimulatedTransport> transports = new ArrayList<>();
  private int inFlightCount;

  SimulatedNetwork(int size, SplittableRandom random) {
    this.rankCount = size;
    this.random = random;
    maxFrameBytes = random.nextInt(256, MAX_FRAME_BYTES);
    capacity = 1 << random.nextInt(6);
    ranksPerHost = random.nextBoolean() ? size : random.nextInt(size) + 1;
    oversubscribed = random.nextBoolean();
    frameDelayNs = 1L << random.nextInt(20);
    controlDelayNs = 1L << random.nextInt(22);
    streams = new SimulatedStreams(this, ranksPerHost, random.split());
    ranksPerJvm = random.nextBoolean() ? random.nextInt(size) + 1 : 1;
    for (int rank = 0; rank < size; rank++) {
      transports.add(new SimulatedTransport(rank));
    }
  }

  SimulatedTransport getTransport(int rank) {
    return transports.get(rank);
  }

  boolean isEmpty() {
    return inFlightCount == 0 && streams.isEmpty();
  }

  /** One rank's transport. */
  final class SimulatedTransport implements Transport {
    private final int rank;
    private final SharedMemory memory;
    private final long outgoing = UnsafeApi.allocateMemory(2 * MAX_FRAME_BYTES);
    private final long incoming = outgoing + MAX_FRAME_BYTES;
    private final List<ArrayDeque<SimulatedPacket>> frames = new ArrayList<>();
    private final ArrayDeque<SimulatedPacket> outboundControlMessages = new ArrayDeque<>();
    private final ArrayDeque<SimulatedPacket> inboundControlMessages = new ArrayDeque<>();

    /** While set, this rank receives control messages but no frames. */
    boolean frameDeliveryPaused;

    /** The peer of the last {@code commit(true)}, which requires an immediate claim, or -1. */
    private int batchPeer = -1;

    private long batchTimeNs;
    private int claimedPeer = -1;
    private int claimedBytes;
    private boolean closed;

    private SimulatedTransport(int rank) {
      this.rank = rank;
      memory =
          sharedMemory.createView(
              rank,
              peer -> getHostIndex(peer) == getHostIndex(rank),
              peer -> peer / ranksPerJvm == rank / ranksPerJvm);
      for (int peer = 0; peer < rankCount; peer++) {
        frames.add(new ArrayDeque<>(1));
      }
    }

    @Override
    public int getRank() {
      return rank;
    }

    @Override
    public int getRankCount() {
      return rankCount;
    }

    @Override
    public int getHostIndex(int other) {
      return other / ranksPerHost;
    }

    @Override
    public boolean isOversubscribed() {
      return oversubscribed;
    }

    @Override
    public int getMaxFrameBytes(int peer) {
      return maxFrameBytes;
    }

    @Override
    public long claim(int peer, int bytes) {
      if (peer == batchPeer && nowNs == batchTimeNs) {
        batchPeer = -1;
      }
      requireNoOpenClaimOrBatch();
      if (closed || peer == rank || bytes > maxFrameBytes) {
        throw new AssertionError(
            "a claim of " + bytes + " bytes for rank " + peer + " violates the contract");
      }
      if (getTransport(peer).frames.get(rank).size() >= capacity || random.nextInt(16) == 0) {
        return 0;
      }
      claimedPeer = peer;
      claimedBytes = bytes;
      return outgoing;
    }

    @Override
    public boolean commit(boolean more) {
      if (random.nextInt(32) == 0) {
        claimedPeer = -1;
        return false;
      }
      byte[] bytes = new byte[claimedBytes];
      UnsafeApi.copyMemory(null, outgoing, bytes, ARRAY_BASE_OFFSET, claimedBytes);
      getTransport(claimedPeer)
          .enqueuePacket(
              getTransport(claimedPeer).frames.get(rank),
              frameDelayNs,
              rank,
              claimedPeer,
              corruptor.apply(bytes));
      batchPeer = more ? claimedPeer : -1;
      batchTimeNs = nowNs;
      claimedPeer = -1;
      return true;
    }

    @Override
    public int poll(Receiver receiver) {
      requireNoOpenClaimOrBatch();
      int frameCount = 0;
      for (ArrayDeque<SimulatedPacket> queue : frames) {
        SimulatedPacket frame = frameDeliveryPaused ? null : pollDuePacket(queue);
        if (frame != null) {
          int length = frame.bytes.length;
          UnsafeApi.copyMemory(frame.bytes, ARRAY_BASE_OFFSET, null, incoming, length);
          receiver.onFrame(frame.source, incoming, length);
          UnsafeApi.setMemory(incoming, length, SimulatedSharedMemory.POISON);
          frameCount++;
        }
      }
      return frameCount;
    }

    @Override
    public int maintain(Receiver receiver, long ignoredNs) {
      requireNoOpenClaimOrBatch();
      if (rank == 0) {
        transports.forEach(transport -> transport.relayControlMessages(false));
      }
      getStreams().reportReadableStreams(receiver);
      int workCount = 0;
      for (SimulatedPacket controlMessage;
          (controlMessage = pollDuePacket(inboundControlMessages)) != null;
          workCount++) {
        if (controlMessage.bytes == null) {
          receiver.onRankLost(controlMessage.source, "its connection closed");
        } else {
          receiver.onControlMessage(controlMessage.source, controlMessage.bytes);
        }
      }
      return workCount;
    }

    @Override
    public void sendControlMessage(int peer, byte[] controlMessage) {
      requireNoOpenClaimOrBatch();
      getTransport(0)
          .enqueuePacket(
              outboundControlMessages,
              controlDelayNs,
              rank,
              peer,
              controlMessage == null ? null : corruptor.apply(controlMessage));
    }

    @Override
    public SimulatedStreams.Endpoint getStreams() {
      return streams.getEndpoint(rank);
    }

    @Override
    public SharedMemory getSharedMemory() {
      return memory;
    }

    /** Also simulates a crash, which the other ranks cannot distinguish from a close. */
    @Override
    public void close() {
      if (closed) {
        return;
      }
      sendControlMessage(ALL_RANKS, null);
      if (rank == 0) {
        relayControlMessages(true);
        transports.forEach(transport -> discardPackets(transport.outboundControlMessages));
      }
      closed = true;
      getStreams().close();
      frames.forEach(this::discardPackets);
      discardPackets(inboundControlMessages);
      UnsafeApi.freeMemory(outgoing);
    }

    private void requireNoOpenClaimOrBatch() {
      SimulationRun.require(claimedPeer < 0, "a frame was claimed and not committed");
      SimulationRun.require(batchPeer < 0, "commit(true) was not followed by a claim");
    }

    /** Forwards this rank's control messages, as rank 0 does. */
    private void relayControlMessages(boolean ignoreDelay) {
      while (!outboundControlMessages.isEmpty()
          && (ignoreDelay || outboundControlMessages.peek().dueNs <= nowNs)) {
        SimulatedPacket controlMessage = outboundControlMessages.remove();
        inFlightCount--;
        for (SimulatedTransport transport : transports) {
          if (controlMessage.target == ALL_RANKS
              ? transport != this
              : transport.rank == controlMessage.target) {
            transport.enqueuePacket(
                transport.inboundControlMessages,
                controlDelayNs,
                rank,
                transport.rank,
                controlMessage.bytes);
          }
        }
      }
    }

    private void enqueuePacket(
        ArrayDeque<SimulatedPacket> queue, long delayNs, int source, int target, byte[] bytes) {
      if (!closed) {
        queue.add(new SimulatedPacket(nowNs + random.nextLong(delayNs), source, target, bytes));
        inFlightCount++;
      }
    }

    private SimulatedPacket pollDuePacket(ArrayDeque<SimulatedPacket> queue) {
      if (queue.isEmpty() || queue.peek().dueNs > nowNs) {
        return null;
      }
      inFlightCount--;
      return queue.remove();
    }

    private void discardPackets(ArrayDeque<SimulatedPacket> queue) {
      inFlightCount -= queue.size();
      queue.clear();
    }
  }
}
