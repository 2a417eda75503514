package dev.tutti.aeron;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.shaded.agrona.UnsafeApi;
import dev.tutti.transport.Transport;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Replaces the engine. Each frame's length and contents derive from its ranks and its index. */
final class TransportPeer implements Transport.Receiver {
  final Transport transport;
  final int rank;
  final List<String> controlMessages = new ArrayList<>();
  final List<Integer> lostRanks = new ArrayList<>();
  private final int[] sentCounts;
  private final int[] receivedCounts;
  private final List<String> errors = new ArrayList<>();

  TransportPeer(Transport transport) {
    this.transport = transport;
    rank = transport.getRank();
    sentCounts = new int[transport.getRankCount()];
    receivedCounts = new int[transport.getRankCount()];
  }

  int[] getPeers() {
    return IntStream.range(0, transport.getRankCount()).filter(peer -> peer != rank).toArray();
  }

  void send(int peer) {
    pollUntil(() -> trySend(peer));
  }

  boolean trySend(int peer) {
    var random = createFrameRandom(rank, peer, sentCounts[peer]);
    int byteCount = nextFrameLength(random, peer);
    long address = transport.claim(peer, byteCount);
    if (address == 0) {
      return false;
    }
    long fill = random.nextLong();
    for (int i = 0; i < byteCount; i += getStride(i, byteCount)) {
      UnsafeApi.putByte(address + i, (byte) ((fill * (i + 1)) >>> 56));
    }
    if (!transport.commit(false)) {
      return false;
    }
    sentCounts[peer]++;
    return true;
  }

  int receivedCounts(int peer) {
    return receivedCounts[peer];
  }

  void awaitFrames(int peer, int total) {
    pollUntil(() -> receivedCounts[peer] >= total);
  }

  /** Sends {@code frameCount} more frames to each peer, and waits for as many from each. */
  void exchangeFrames(int frameCount, int... peers) {
    for (int i = 0; i < frameCount; i++) {
      Arrays.stream(peers).forEach(this::send);
    }
    Arrays.stream(peers).forEach(peer -> awaitFrames(peer, sentCounts[peer]));
  }

  void sendControlMessage(int peer, String message) {
    transport.sendControlMessage(peer, message.getBytes(UTF_8));
  }

  @SuppressWarnings("ThreadPriorityCheck") // Ranks outnumber cores.
  void pollUntil(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      if (transport.poll(this) + transport.maintain(this, System.nanoTime()) == 0) {
        Thread.yield();
      }
      if (!errors.isEmpty()) {
        assertThat(errors).isEmpty();
      }
    }
  }

  @Override
  public void onFrame(int source, long address, int byteCount) {
    int frameIndex = receivedCounts[source]++;
    var random = createFrameRandom(source, rank, frameIndex);
    boolean valid = byteCount == nextFrameLength(random, source) && address % 8 == 0;
    long fill = random.nextLong();
    for (int i = 0; valid && i < byteCount; i += getStride(i, byteCount)) {
      valid = UnsafeApi.getByte(address + i) == (byte) ((fill * (i + 1)) >>> 56);
    }
    if (!valid) {
      errors.add("frame " + frameIndex + " from rank " + source + " to rank " + rank);
    }
  }

  @Override
  public void onControlMessage(int source, byte[] message) {
    controlMessages.add(source + ":" + new String(message, UTF_8));
  }

  @Override
  public void onUnreachable(int rank, String reason) {
    onRankLost(rank, reason);
  }

  @Override
  public void onStreamReadable(int source) {}

  @Override
  public void onRankLost(int lostRank, String reason) {
    lostRanks.add(lostRank);
    if (lostRank == rank) {
      errors.add(reason);
    }
  }

  private static SplittableRandom createFrameRandom(int from, int to, int frameIndex) {
    return new SplittableRandom(((long) from << 48) | ((long) to << 32) | frameIndex);
  }

  private int nextFrameLength(SplittableRandom random, int peer) {
    int max = transport.getMaxFrameBytes(peer);
    return switch (random.nextInt(8)) {
      case 0 -> random.nextInt(8) == 0 ? max : Math.min(max, 16 << 10);
      case 1 -> random.nextInt(random.nextInt(32) == 0 ? max : Math.min(max, 16 << 10));
      default -> random.nextInt(Math.min(max, 700));
    };
  }

  /** Every byte near the ends, and one of each cache line between. */
  private static int getStride(int index, int byteCount) {
    return index < 128 || index > byteCount - 128 ? 1 : 61;
  }
}
