package dev.tutti.aeron;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class FramesTest {
  @TempDir(factory = SharedMemoryTempDirFactory.class)
  Path directory;

  @ParameterizedTest
  @CsvSource({
    "IPC, 2, 40000",
    "IPC, 4, 2000",
    "IPC, 5, 5000",
    "IPC, 64, 3",
    "UDP, 2, 3000",
    "UDP, 7, 100"
  })
  void framesArriveIntactAndInOrder(TransportMode mode, int rankCount, int frameCount) {
    TransportTestJob.run(
        rankCount,
        TransportTestJob.createOptions(mode, directory),
        local -> local.exchangeFrames(frameCount, local.getPeers()));
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void oneJobMixesIpcAndUdp(@TempDir(factory = SharedMemoryTempDirFactory.class) Path otherHost) {
    TransportTestJob.run(
        5,
        rank ->
            TransportTestJob.createOptions(
                TransportMode.AUTO, rank % 2 == 0 ? directory : otherHost),
        local -> {
          assertThat(IntStream.range(0, 5).map(local.transport::getHostIndex))
              .containsExactly(0, 1, 0, 1, 0);
          local.exchangeFrames(200, local.getPeers());
        });
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.01, 0.1})
  void lostDatagramsAreRetransmitted(double lossRate) {
    var retransmissions = new AtomicLong();
    TransportTestJob.run(
        3,
        TransportTestJob.createOptions(TransportMode.UDP, directory).withLossRate(lossRate),
        local -> {
          local.exchangeFrames(600, local.getPeers());
          retransmissions.addAndGet(countRetransmissions(local));
        });
    assertThat(retransmissions).hasPositiveValue();
  }

  @Test
  void lostLastDatagramDoesNotWaitForTheHeartbeat() {
    TransportTestJob.run(
        2,
        TransportTestJob.createOptions(TransportMode.UDP, directory).withLossRate(0.1),
        local -> {
          long startNs = System.nanoTime();
          for (int round = 0; round < 600; round++) {
            local.exchangeFrames(1, local.getPeers());
          }
          long losses = countRetransmissions(local);
          assertThat(losses).isGreaterThan(20);
          assertThat((System.nanoTime() - startNs) / 1_000_000).isLessThan(losses * 100);
        });
  }

  private static long countRetransmissions(TransportPeer local) {
    return ((AeronTransport) local.transport).getUdpLink().countRetransmissions();
  }

  @Test
  void ranksExchangeWhileDriverOwnerOnlyRunsMaintenance() {
    var finished = new CountDownLatch(2);
    TransportTestJob.run(
        3,
        TransportTestJob.createOptions(TransportMode.IPC, directory),
        local -> {
          if (local.rank == 0) {
            while (finished.getCount() > 0) {
              local.transport.maintain(local, System.nanoTime());
              LockSupport.parkNanos(1_000_000);
            }
          } else {
            local.exchangeFrames(20_000, 3 - local.rank);
            finished.countDown();
          }
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"IPC", "UDP"})
  void idleTransportReportsAlmostNoWork(TransportMode mode) {
    TransportTestJob.run(
        2,
        TransportTestJob.createOptions(mode, directory),
        local -> {
          local.exchangeFrames(3, local.getPeers());
          int busyTicks = 0;
          for (int tick = 0; tick < 300; tick++) {
            busyTicks += Integer.signum(local.transport.maintain(local, System.nanoTime()));
            LockSupport.parkNanos(1_000_000);
          }
          assertThat(busyTicks).isLessThan(30);
        });
  }

  @Test
  void framesAreDeliveredAfterDriverOwnerCloses() {
    var job = new TransportTestJob(3);
    job.forEachRank(rank -> {
      try (var transport =
          job.connect(rank, TransportTestJob.createOptions(TransportMode.IPC, directory))) {
        var local = new TransportPeer(transport);
        if (rank == 0) {
          IntStream.range(0, 10).forEach(_ -> local.send(1));
        } else {
          local.pollUntil(() -> local.lostRanks.contains(0));
          local.exchangeFrames(10, 3 - rank);
          local.awaitFrames(0, rank == 1 ? 10 : 0);
        }
      }
    });
  }

  @ParameterizedTest
  @EnumSource(names = {"IPC", "UDP"})
  void interruptedThreadCanOpenChannelsAndSend(TransportMode mode) {
    TransportTestJob.run(
        6,
        TransportTestJob.createOptions(mode, directory),
        local -> {
          Thread.currentThread().interrupt();
          local.exchangeFrames(30, local.getPeers());
          assertThat(Thread.currentThread().isInterrupted()).isTrue();
        });
  }
}
