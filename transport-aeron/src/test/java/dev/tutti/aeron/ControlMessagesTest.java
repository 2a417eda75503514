package dev.tutti.aeron;

import static dev.tutti.transport.Transport.ALL_RANKS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ControlMessagesTest {
  @Test
  void messagesReachRecipientsInOrder() {
    TransportTestJob.run(
        4,
        TransportOptions.LOCAL,
        local -> {
          int previous = (local.rank + 3) % 4;
          for (int i = 0; i < 200; i++) {
            local.sendControlMessage(i % 2 == 0 ? ALL_RANKS : (local.rank + 1) % 4, "" + i);
          }
          local.pollUntil(() -> local.controlMessages.size() == 400);
          for (int peer : local.getPeers()) {
            assertThat(
                    local.controlMessages.stream()
                        .filter(message -> message.startsWith(peer + ":")))
                .containsExactlyElementsOf(
                    IntStream.range(0, 200)
                        .filter(i -> i % 2 == 0 || peer == previous)
                        .mapToObj(i -> peer + ":" + i)
                        .toList());
          }
        });
  }

  /** The messages overflow the socket buffers, and the closing rank has unread messages too. */
  @ParameterizedTest
  @CsvSource({"0, true", "2, true", "0, false", "2, false"})
  void closingRankIsLostOnlyAfterItsLastMessage(int closingRank, boolean oneHost) {
    var job = new TransportTestJob(3);
    var text = "x".repeat(1 << 20);
    job.forEachRank(rank -> {
      try (var transport = job.connect(rank, TransportOptions.LOCAL.withOneHost(oneHost))) {
        var local = new TransportPeer(transport);
        for (int i = 0; i < 12; i++) {
          local.sendControlMessage(rank == closingRank ? ALL_RANKS : closingRank, text);
        }
        if (rank != closingRank) {
          local.pollUntil(() -> !local.lostRanks.isEmpty());
          assertThat(local.lostRanks).startsWith(closingRank);
          assertThat(
                  local.controlMessages.stream().filter((closingRank + ":" + text)::equals).count())
              .isEqualTo(12);
          local.sendControlMessage(closingRank, "dropped");
        }
      }
    });
  }

  @Test
  void closingHubForwardsConcurrentMessages() {
    var job = new TransportTestJob(3);
    job.forEachRank(rank -> {
      try (var transport = job.connect(rank, TransportOptions.LOCAL)) {
        var local = new TransportPeer(transport);
        if (rank == 0) {
          local.pollUntil(() -> !local.controlMessages.isEmpty());
        } else if (rank == 1) {
          local.sendControlMessage(0, "bye");
          LockSupport.parkNanos(50_000_000);
          local.sendControlMessage(2, "bye");
        } else {
          local.pollUntil(() -> !local.lostRanks.isEmpty());
          assertThat(local.controlMessages).containsExactly("1:bye");
        }
      }
    });
  }

  @Test
  void oversizedMessageIsRejected() {
    TransportTestJob.run(
        2,
        TransportOptions.LOCAL,
        local ->
            assertThatIllegalArgumentException()
                .isThrownBy(
                    () -> local.transport.sendControlMessage(ALL_RANKS, new byte[(16 << 20) + 1]))
                .withMessageContaining("over the limit"));
  }
}
