package dev.tutti.engine.protocol;

import dev.tutti.engine.wire.FrameCodec;
import dev.tutti.transport.SharedMemory;
import dev.tutti.transport.Transport;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Carries frames between two ranks through a queue, and records the type of each. */
final class QueueTransport implements Transport {
  static final int MAX_FRAME_BYTES = 256 + FrameCodec.HEADER_BYTES;

  final ArrayDeque<MemorySegment> sentFrames = new ArrayDeque<>();
  final List<Integer> sentTypes = new ArrayList<>();
  boolean backPressured;

  private final int rank;
  private final SharedMemory sharedMemory;
  private MemorySegment claimedFrame;

  QueueTransport(int rank, SharedMemory sharedMemory) {
    this.rank = rank;
    this.sharedMemory = sharedMemory;
  }

  @Override
  public int getRank() {
    return rank;
  }

  @Override
  public int getRankCount() {
    return 2;
  }

  @Override
  public int getHostIndex(int anyRank) {
    return 0;
  }

  @Override
  public boolean isOversubscribed() {
    return false;
  }

  @Override
  public int getMaxFrameBytes(int peer) {
    return MAX_FRAME_BYTES;
  }

  @Override
  public long claim(int peer, int byteCount) {
    claimedFrame = Arena.ofAuto().allocate(byteCount, Long.BYTES);
    return backPressured ? 0 : claimedFrame.address();
  }

  @Override
  public boolean commit(boolean more) {
    sentTypes.add(FrameCodec.type(claimedFrame.address()));
    return sentFrames.add(claimedFrame);
  }

  @Override
  public int poll(Receiver receiver) {
    throw new UnsupportedOperationException();
  }

  @Override
  public int maintain(Receiver receiver, long nowNs) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void sendControlMessage(int peer, byte[] message) {
    throw new UnsupportedOperationException();
  }

  @Override
  public SharedMemory getSharedMemory() {
    return sharedMemory;
  }

  @Override
  public void close() {}
}
