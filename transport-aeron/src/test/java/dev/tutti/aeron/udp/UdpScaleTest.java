package dev.tutti.aeron.udp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.aeron.SharedMemoryTempDirFactory;
import dev.tutti.aeron.common.EmbeddedMediaDriver;
import dev.tutti.shaded.agrona.CloseHelper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(300)
class UdpScaleTest {
  private static final int TERM_BYTES = 64 << 10;

  @TempDir(factory = SharedMemoryTempDirFactory.class)
  Path directory;

  /** Each rank closes logs at its own times, so the two ends of a stream seldom agree. */
  @Test
  void logsCloseAndReopenWithoutLosingOrReorderingFrames() throws IOException {
    int rankCount = 12;
    var random = new SplittableRandom(5);
    var ranks = new ArrayList<UdpTestRank>();
    try {
      for (int rank = 0; rank < rankCount; rank++) {
        ranks.add(new UdpTestRank(rank, rankCount, TERM_BYTES, false, 0.05, directory));
      }
      ranks.forEach(rank -> rank.registerPeers(peer -> ranks.get(peer).link.getLocalParameters()));
      int closedCount = 0;
      for (int step = 0; step < 1500; step++) {
        int source = random.nextInt(rankCount);
        int destination = (source + random.nextInt(1, rankCount)) % rankCount;
        ranks.get(source).trySend(destination, random.nextInt(16, 1400), random.nextInt(1, 20));
        UdpTestRank polled = ranks.get(random.nextInt(rankCount));
        polled.poll();
        if (random.nextInt(20) == 0) {
          closedCount += polled.link.getLogCount();
          polled.skipIdleTimeout();
          closedCount -= polled.link.getLogCount();
        }
      }
      assertThat(closedCount).isGreaterThan(20);

      while (!ranks.stream().allMatch(UdpScaleTest::isConfirmed)) {
        ranks.forEach(UdpTestRank::poll);
      }
      for (int rank = 0; rank < rankCount; rank++) {
        int source = rank;
        assertThat(ranks.stream().mapToInt(peer -> peer.receivedCounts[source]).toArray())
            .isEqualTo(ranks.get(rank).sentCounts);
        ranks.get(rank).skipIdleTimeout();
        assertThat(ranks.get(rank).link.getLogCount()).isEqualTo(LogCache.RETAINED_LOG_COUNT);
      }
    } finally {
      CloseHelper.closeAll(ranks);
    }
  }

  private static boolean isConfirmed(UdpTestRank rank) {
    return IntStream.range(0, rank.sentCounts.length)
        .allMatch(peer -> rank.link.getStatusProgress(peer) == UdpLink.CONFIRMED);
  }

  @Test
  @Tag("integration")
  void oneRealRankExchangesFramesWithEachOf4095MockPeers() throws IOException {
    exchangeWithMockPeers(4096, TERM_BYTES, 1);
  }

  /** Prints the manual's figures, with the term length that a job of this size selects. */
  @ParameterizedTest
  @CsvSource({"2, 512", "64, 128", "512, 64", "4096, 64"})
  @Tag("soak")
  void measureResourcesByRankCount(int rankCount, int termKibibytes) throws IOException {
    exchangeWithMockPeers(rankCount, termKibibytes << 10, 20_000);
  }

  /** The times include the mock's, and are not asserted. */
  private void exchangeWithMockPeers(int rankCount, int termBytes, int sampleCount)
      throws IOException {
    long portCountBefore = countBoundUdpSockets();
    long heapBytesBefore = measureHeapBytes();
    try (var real = new UdpTestRank(0, rankCount, termBytes, true, 0, directory);
        var mocks = new MockUdpPeers()) {
      real.registerPeers(_ -> mocks.getParameters());
      long idleBytes = measureMappedBytes();
      var _ = measureRoundTripNs(real, mocks, 1, sampleCount);
      long roundTripBeforeNs = measureRoundTripNs(real, mocks, 1, sampleCount);

      long startNs = System.nanoTime();
      for (int peer = 1; peer < rankCount; peer++) {
        exchangeFrame(real, mocks, peer);
        assertThat(real.link.getLogCount()).isLessThanOrEqualTo(LogCache.MAX_LOG_COUNT);
      }
      long firstFrameNs = (System.nanoTime() - startNs) / (rankCount - 1);
      assertThat(countBoundUdpSockets() - portCountBefore)
          .as("the real one and the mocks'")
          .isEqualTo(2);
      long activeBytes = measureMappedBytes();
      long roundTripActiveNs = measureRoundTripNs(real, mocks, 1, sampleCount);

      real.skipIdleTimeout();
      while (real.link.getLogCount() > LogCache.RETAINED_LOG_COUNT) {
        real.poll();
      }
      long releasedBytes = measureMappedBytes();
      assertThat(releasedBytes - idleBytes)
          .isLessThanOrEqualTo(
              LogCache.RETAINED_LOG_COUNT * EmbeddedMediaDriver.computeLogBytes(termBytes));
      long roundTripAfterNs = measureRoundTripNs(real, mocks, rankCount / 2, sampleCount);
      mocks.forgetPeers();
      System.out.printf(
          "ranks=%d sharedMiB[start=%.1f active=%.1f idle=%.1f] heapMiB=%.1f firstFrameUs=%d"
              + " roundTripUs[before=%.2f active=%.2f idle=%.2f]%n",
          rankCount,
          idleBytes / 0x1p20,
          activeBytes / 0x1p20,
          releasedBytes / 0x1p20,
          (measureHeapBytes() - heapBytesBefore) / 0x1p20,
          firstFrameNs / 1000,
          roundTripBeforeNs / 1e3,
          roundTripActiveNs / 1e3,
          roundTripAfterNs / 1e3);
    }
  }

  /** No log may close while its peer is paused, and one driver has too few counters for all. */
  @Test
  @Tag("integration")
  void logsOfPausedPeersStayOpenBeyondTheCacheLimit() throws IOException {
    int rankCount = 1500;
    try (var real = new UdpTestRank(0, rankCount, TERM_BYTES, true, 0, directory);
        var pausedPeers = new MockUdpPeers()) {
      real.registerPeers(_ -> pausedPeers.getParameters());
      IntStream.range(1, rankCount).forEach(peer -> real.trySend(peer, 16, 1));
      real.skipIdleTimeout();
      assertThat(real.link.getLogCount()).isEqualTo(rankCount - 1);
    }
  }

  private static void exchangeFrame(UdpTestRank real, MockUdpPeers mocks, int peer) {
    int expectedCount = real.sentCounts[peer] + 1;
    while (real.receivedCounts[peer] < expectedCount) {
      real.trySend(peer, 64, expectedCount - real.sentCounts[peer]);
      mocks.poll(UdpTestRank.SECRET, real.link.getLocalParameters());
      real.poll();
    }
  }

  private static long measureRoundTripNs(
      UdpTestRank real, MockUdpPeers mocks, int peer, int sampleCount) {
    long startNs = System.nanoTime();
    for (int i = 0; i < sampleCount; i++) {
      exchangeFrame(real, mocks, peer);
    }
    return (System.nanoTime() - startNs) / sampleCount;
  }

  /** Counts the descriptors of this process that the kernel lists as bound UDP sockets. */
  private static long countBoundUdpSockets() throws IOException {
    var sockets = new HashSet<String>();
    for (String table : List.of("/proc/net/udp", "/proc/net/udp6")) {
      if (Files.exists(Path.of(table))) {
        Files.readAllLines(Path.of(table))
            .forEach(line -> sockets.add("socket:[" + line.strip().split(" +", -1)[9] + "]"));
      }
    }
    long count = 0;
    try (var descriptors = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
      for (Path descriptor : descriptors) {
        count += sockets.contains(Files.readSymbolicLink(descriptor).toString()) ? 1 : 0;
      }
    }
    return count;
  }

  /** The total size of the job's files that this process maps. */
  private long measureMappedBytes() throws IOException {
    var bytesByFile = new HashMap<String, Long>();
    for (String line : Files.readAllLines(Path.of("/proc/self/maps"))) {
      if (line.contains(directory.toString())) {
        String[] fields = line.split("[- ]", 3);
        bytesByFile.put(
            line.substring(line.indexOf('/')),
            Long.parseLong(fields[1], 16) - Long.parseLong(fields[0], 16));
      }
    }
    return bytesByFile.values().stream().mapToLong(Long::longValue).sum();
  }

  private static long measureHeapBytes() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
