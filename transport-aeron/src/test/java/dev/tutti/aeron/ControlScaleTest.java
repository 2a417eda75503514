package dev.tutti.aeron;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.aeron.control.ControlFrame.ControlFrameType;
import dev.tutti.engine.Engine;
import dev.tutti.engine.control.ControlMessage;
import dev.tutti.engine.control.ControlMessageCodec;
import dev.tutti.engine.wire.EngineLimits;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.Base64;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A real rank 0, through which all control messages pass, among mock ranks. */
@EnabledOnOs(OS.LINUX)
class ControlScaleTest {
  private static final int RANK_COUNT = 64;

  @Test
  void startupAndShutdownSendAFixedNumberOfMessagesForEachRank() throws IOException {
    runJob(RANK_COUNT);
  }

  /** Prints the figures of the manual. It needs 13,000 file descriptors. */
  @ParameterizedTest
  @ValueSource(ints = {16, 256, 4096})
  @Tag("soak")
  void largestJobStartsAndShutsDown(int rankCount) throws IOException {
    IO.println(runJob(rankCount));
  }

  /** The heap includes the mocks' ends of the connections. */
  private static String runJob(int rankCount) throws IOException {
    int mockCount = rankCount - 1;
    long heapBytesBefore = measureHeapBytes();
    try (var mocks = new MockRanks(rankCount)) {
      int descriptorsBefore = countDescriptors();
      long startNs = System.nanoTime();
      var limits = EngineLimits.forJob(rankCount, Long.MAX_VALUE);
      var engine = Engine.start(mocks.startJob(), limits, _ -> {});
      long startupMs = (System.nanoTime() - startNs) / 1_000_000;
      long heapBytes = measureHeapBytes() - heapBytesBefore;
      int descriptorCount = countDescriptors() - descriptorsBefore - mockCount;
      long startupFrameCount = mocks.frameCount;
      assertThat(descriptorCount).isBetween(2 * mockCount - 16, 2 * mockCount + 64);
      assertThat(mocks.byteCount / mockCount).isLessThan(4096 + 8L * rankCount);

      var failure =
          CompletableFuture.supplyAsync(engine::close, Thread.ofPlatform().daemon()::start);
      assertThat(exchangeRound(mocks, new ControlMessage.ShutdownStarted(0)))
          .isEqualTo(new ControlMessage.FramesDelivered());
      assertThat(exchangeRound(mocks, new ControlMessage.ShutdownCompleted(List.of(7L))))
          .isEqualTo(new ControlMessage.JobCompleted(List.of(7L)));
      assertThat(mocks.receiveOnAll().type()).isEqualTo(ControlFrameType.HUB_CLOSING);
      mocks.close();
      assertThat(failure.join()).isNull();
      return "%d ranks: start-up %d ms, %d messages; shutdown %d messages; %d bytes; %d descriptors; heap %d KiB"
          .formatted(
              rankCount,
              startupMs,
              startupFrameCount,
              mocks.frameCount - startupFrameCount,
              mocks.byteCount,
              descriptorCount,
              heapBytes >> 10);
    }
  }

  private static ControlMessage exchangeRound(MockRanks mocks, ControlMessage report)
      throws IOException {
    byte[] encoded = ControlMessageType.ENGINE.encode(ControlMessageCodec.encode(report));
    mocks.sendFromAll(ControlFrameType.MESSAGE, _ -> encoded);
    byte[] decision = ControlMessageType.getPayload(mocks.receiveOnAll().body());
    return ControlMessageCodec.decode(decision, mocks.rankCount);
  }

  @Test
  void onlyTheFirstOfManyAbortsAndLostRanksIsRelayed() throws IOException {
    try (var mocks = new MockRanks(RANK_COUNT)) {
      try (var transport = mocks.startJob()) {
        var hub = new TransportPeer(transport);
        mocks.sendFromAll(
            ControlFrameType.ABORT, _ -> ControlMessageType.ENGINE.encode(new byte[1]));
        hub.pollUntil(() -> hub.controlMessages.size() == RANK_COUNT - 1);
        transport.broadcastAbort(new byte[1]);
        for (int rank = 3; rank < RANK_COUNT; rank++) {
          mocks.disconnect(rank);
        }
        hub.pollUntil(() -> hub.lostRanks.size() == RANK_COUNT - 3);
        hub.sendControlMessage(1, "last");
        hub.sendControlMessage(2, "last");
        for (int rank = 1; rank <= 2; rank++) {
          boolean isFirstSource = hub.controlMessages.getFirst().startsWith(rank + ":");
          if (!isFirstSource) {
            assertThat(hub.controlMessages.getFirst())
                .startsWith(mocks.receiveFrame(rank).rank() + ":");
          }
          assertThat(mocks.receiveFrame(rank).getText()).endsWith("last");
          mocks.disconnect(rank);
        }
      }
    }
  }

  @Test
  void eachJobHasAFreshSecretThatIsNotInTheLaunchersStore() throws IOException {
    var secrets = new HashSet<String>();
    for (int job = 0; job < 2; job++) {
      try (var mocks = new MockRanks(2);
          var _ = mocks.startJob()) {
        mocks.disconnect(1);
        var hex = HexFormat.of();
        byte[] published =
            Base64.getUrlDecoder().decode(mocks.hubLine.substring(BootstrapText.FORMAT.length()));
        assertThat(hex.formatHex(published)).doesNotContain(hex.formatHex(mocks.jobSecret, 0, 8));
        secrets.add(hex.formatHex(mocks.jobSecret));
      }
    }
    assertThat(secrets).hasSize(2);
  }

  private static int countDescriptors() {
    return new File("/proc/self/fd").list().length;
  }

  private static long measureHeapBytes() {
    var memory = ManagementFactory.getMemoryMXBean();
    memory.gc();
    return memory.getHeapMemoryUsage().getUsed();
  }
}
