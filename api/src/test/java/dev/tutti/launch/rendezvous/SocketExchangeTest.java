package dev.tutti.launch.rendezvous;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.launch.Setting;
import dev.tutti.launch.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SocketExchangeTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final int HANDSHAKE_BYTES = 64;

  private SecretFile secret;
  private int listenerPort;

  @BeforeEach
  void chooseSecretAndPort(@TempDir Path directory) throws IOException {
    Path file = Files.writeString(directory.resolve("secret"), "0123456789abcdef");
    secret = SecretFile.load(Settings.DEFAULTS.with(Setting.SECRET_FILE, file.toString()));
    try (var free = new ServerSocket(0, 1, LOOPBACK)) {
      listenerPort = free.getLocalPort();
    }
  }

  private SocketExchange createExchange(int port, int listenerRank, int rank, int size) {
    var address = InetSocketAddress.createUnresolved(LOOPBACK.getHostAddress(), port);
    return new SocketExchange(
        new TcpEndpoint(address, true, "job", secret),
        new RendezvousListener("the listener", rank == listenerRank),
        rank,
        size,
        Duration.ofSeconds(30));
  }

  private static <T> CompletableFuture<T> startThread(Supplier<T> task) {
    return CompletableFuture.supplyAsync(task, Thread.ofPlatform().daemon()::start);
  }

  @Test
  void onlyRankZeroAndTheListenerReceiveAllRecords() {
    var summarizingRanks = new ConcurrentLinkedQueue<Integer>();
    var summaries =
        IntStream.range(0, 5)
            .mapToObj(rank ->
                startThread(() ->
                    createExchange(listenerPort, 3, rank, 5)
                        .exchangeSummary(
                            "r" + rank,
                            lines -> {
                              summarizingRanks.add(rank);
                              return String.join(",", lines);
                            })))
            .toList();
    assertThat(summaries).map(CompletableFuture::join).containsOnly("r0,r1,r2,r3,r4");
    assertThat(summarizingRanks).containsExactlyInAnyOrder(0, 3);
  }

  /**
   * A relay passes the handshake on, which needs no secret, and then changes one bit of the reply.
   */
  @Test
  void recordThatIsAlteredAfterTheHandshakeIsRejected() throws IOException {
    var listener = startThread(() -> createExchange(listenerPort, 0, 0, 2).apply("key0"));
    try (var relay = new ServerSocket(0, 1, LOOPBACK)) {
      var client = startThread(() -> createExchange(relay.getLocalPort(), 0, 1, 2).apply("key1"));
      try (var clientSide = relay.accept();
          var listenerSide = connectToListener()) {
        var _ = startThread(() -> relayBytes(clientSide, listenerSide, -1));
        relayBytes(listenerSide, clientSide, HANDSHAKE_BYTES + 26);
        assertThatThrownBy(client::join).hasMessageContaining("failed authentication");
      }
    }
    assertThat(listener.join()).isEqualTo(List.of("key0", "key1"));
  }

  private Socket connectToListener() throws IOException {
    while (true) {
      try {
        return new Socket(LOOPBACK, listenerPort);
      } catch (ConnectException _) {
        LockSupport.parkNanos(1_000_000);
      }
    }
  }

  /** Returns the number of bytes, at the end of the stream. */
  private static int relayBytes(Socket source, Socket destination, int alteredIndex) {
    try {
      int count = 0;
      for (int value; (value = source.getInputStream().read()) >= 0; count++) {
        destination.getOutputStream().write(count == alteredIndex ? value ^ 1 : value);
      }
      return count;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
