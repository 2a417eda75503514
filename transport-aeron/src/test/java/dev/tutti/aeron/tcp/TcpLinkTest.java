package dev.tutti.aeron.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams between ranks on loopback. */
class TcpLinkTest {
  private static final int STREAM_BYTES = 200_000;

  /** One stream's bytes, which are written as messages of random sizes. */
  private static final class Transfer {
    final int source;
    final int destination;
    final MemorySegment sent = MemorySegment.ofArray(new long[STREAM_BYTES / Long.BYTES]);
    final MemorySegment received = MemorySegment.ofArray(new double[STREAM_BYTES / Double.BYTES]);
    long writtenBytes;
    long messageEnd;
    long readBytes;

    Transfer(int source, int destination, SplittableRandom random) {
      this.source = source;
      this.destination = destination;
      for (int i = 0; i < STREAM_BYTES / Long.BYTES; i++) {
        sent.setAtIndex(ValueLayout.JAVA_LONG, i, random.nextLong());
      }
    }

    /** Returns whether every byte has been read. */
    boolean advance(LoopbackLinks links, SplittableRandom random) {
      if (writtenBytes == messageEnd && random.nextBoolean()) {
        messageEnd = Math.min(STREAM_BYTES, messageEnd + random.nextInt(1, STREAM_BYTES / 2));
      }
      TcpLink writer = links.get(source);
      if (writtenBytes < messageEnd && writer.beginWriting(destination)) {
        var rest = sent.asSlice(writtenBytes, messageEnd - writtenBytes);
        writtenBytes += writer.write(destination, rest, false);
        if (writtenBytes == messageEnd) {
          writer.endWriting(destination);
        }
      }
      if (readBytes < STREAM_BYTES) {
        long length = random.nextLong(STREAM_BYTES - readBytes) + 1;
        readBytes += links.get(destination).read(source, received.asSlice(readBytes, length));
      }
      return readBytes == STREAM_BYTES;
    }
  }

  @ParameterizedTest
  @CsvSource({"1, false", "1, true", "2, false", "128, true"})
  void allToAllKeepsEveryByteWithinTheConnectionBound(int maxConnectionCount, boolean encrypted)
      throws IOException {
    int rankCount = 5;
    var random = new SplittableRandom(maxConnectionCount);
    List<Transfer> transfers = new ArrayList<>();
    for (int pair = 0; pair < rankCount * rankCount; pair++) {
      if (pair / rankCount != pair % rankCount) {
        transfers.add(new Transfer(pair / rankCount, pair % rankCount, random));
      }
    }
    long initialSocketCount = countSockets();
    try (var links = new LoopbackLinks(rankCount, maxConnectionCount, encrypted)) {
      links.maintainUntil(() -> {
        if (random.nextInt(16) == 0) {
          assertThat(countSockets() - initialSocketCount)
              .isLessThanOrEqualTo(rankCount * (1 + 2L * maxConnectionCount));
        }
        return transfers.stream().filter(transfer -> !transfer.advance(links, random)).count() == 0;
      });
      for (Transfer transfer : transfers) {
        assertThat(transfer.received.mismatch(transfer.sent)).isEqualTo(-1);
        assertThat(links.get(transfer.source).getFaultsByPeer()).isEmpty();
      }
    }
    assertThat(countSockets()).isLessThanOrEqualTo(initialSocketCount);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 7, StreamHello.BYTES, 4000})
  void unauthenticatedClientsDoNotDisplaceRanks(int sentBytes) throws IOException {
    try (var links = new LoopbackLinks(2, 1, false);
        var client = new Socket()) {
      client.connect(links.addresses.get(1));
      client.getOutputStream().write(new byte[sentBytes]);
      var random = new SplittableRandom(1);
      var transfer = new Transfer(0, 1, random);
      links.maintainUntil(() -> transfer.advance(links, random));
      assertThat(transfer.received.mismatch(transfer.sent)).isEqualTo(-1);
      assertThat(links.get(1).getFaultsByPeer()).isEmpty();
    }
  }

  @Test
  void rankOfAnotherJobIsRejected() throws IOException {
    try (var links = new LoopbackLinks(2, 1, false);
        var otherJob = new LoopbackLinks(2, 1, false)) {
      otherJob.addresses.set(1, links.addresses.get(1));
      links.maintainUntil(() -> {
        assertThat(otherJob.get(0).beginWriting(1)).isFalse();
        return otherJob.get(0).listPendingOutput().stream()
            .anyMatch(output -> output.openError().equals("The connection was closed"));
      });
      assertThat(links.get(1).getFaultsByPeer()).isEmpty();
    }
  }

  private static long countSockets() {
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      return descriptors.filter(TcpLinkTest::isSocket).count();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean isSocket(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString().startsWith("socket:");
    } catch (IOException _) {
      return false; // It has been closed meanwhile.
    }
  }
}
