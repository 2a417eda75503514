package dev.tutti.aeron.udp;

import dev.tutti.aeron.common.FirstErrorHandler;
import dev.tutti.aeron.common.HostTopology;
import dev.tutti.aeron.common.InterfaceInfo;
import dev.tutti.aeron.common.RankDirectory;
import dev.tutti.aeron.crypto.JobKeys;
import dev.tutti.shaded.agrona.UnsafeApi;
import dev.tutti.transport.Transport.Receiver;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A link on loopback, which one test thread drives. Each frame holds its index and a marker. */
final class UdpTestRank implements Receiver, AutoCloseable {
  static final byte[] SECRET = JobKeys.generateRandomBytes(JobKeys.SECRET_BYTES);
  static final long MARKER = 0x5475747469_212121L;

  final UdpLink link;
  final int[] sentCounts;
  final int[] receivedCounts;

  private final int rank;
  private final FirstErrorHandler errorHandler = new FirstErrorHandler();
  private long clockOffsetNs;

  UdpTestRank(
      int rank, int rankCount, int termBytes, boolean encrypting, double lossRate, Path root)
      throws IOException {
    this.rank = rank;
    sentCounts = new int[rankCount];
    receivedCounts = new int[rankCount];
    var keys = new JobKeys(rank, SECRET, encrypting);
    var ethernet = new InterfaceInfo(InetAddress.getLoopbackAddress(), 8, 1500);
    link =
        new UdpLink(
            new UdpPeers(keys.deriveJobId(), rank, rankCount),
            ethernet.ip(),
            UdpLimits.compute(ethernet, rankCount - 1, termBytes, encrypting),
            keys,
            new RankDirectory(root),
            lossRate,
            errorHandler);
  }

  /** Each rank is on a host of its own. */
  void registerPeers(IntFunction<UdpEndpointParameters> parameters) {
    int[] ranks = IntStream.range(0, sentCounts.length).toArray();
    link.registerPeers(
        Arrays.stream(ranks).mapToObj(peer -> parameters.apply(peer).encode()).toList(),
        new HostTopology(ranks, false));
  }

  /** Sends up to {@code frameCount} frames of at least 16 bytes, as one batch. */
  void trySend(int peer, int byteCount, int frameCount) {
    long address;
    for (int i = 1; i <= frameCount && (address = link.claim(peer, byteCount)) != 0; i++) {
      UnsafeApi.putLong(address, sentCounts[peer]++);
      UnsafeApi.putLongUnaligned(null, address + byteCount - Long.BYTES, MARKER);
      link.commit(i < frameCount);
    }
  }

  void poll() {
    while (link.poll(this) > 0) {
      errorHandler.rethrowError();
    }
    link.maintain(System.nanoTime() + clockOffsetNs);
    errorHandler.rethrowError();
  }

  /** Lets enough time pass for every idle log to close. */
  void skipIdleTimeout() {
    for (int scan = 0; scan <= LogCache.IDLE_SCAN_COUNT; scan++) {
      clockOffsetNs += LogCache.SCAN_INTERVAL_NS;
      poll();
    }
  }

  @Override
  public void onFrame(int source, long address, int byteCount) {
    long index = UnsafeApi.getLong(address);
    long marker = UnsafeApi.getLongUnaligned(null, address + byteCount - Long.BYTES);
    if (index != receivedCounts[source]++ || marker != MARKER) {
      throw new AssertionError(
          "source=%d, destination=%d, index=%d, marker=%x".formatted(source, rank, index, marker));
    }
  }

  @Override
  public void onControlMessage(int source, byte[] message) {
    throw new AssertionError("A UDP link carries no control message");
  }

  @Override
  public void onStreamReadable(int source) {
    throw new AssertionError("A UDP link has no stream");
  }

  @Override
  public void onRankLost(int rank, String reason) {
    throw new AssertionError(reason);
  }

  @Override
  public void onUnreachable(int rank, String reason) {
    throw new AssertionError(reason);
  }

  @Override
  public void close() {
    link.close();
  }
}
