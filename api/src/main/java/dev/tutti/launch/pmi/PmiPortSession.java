package dev.tutti.launch.pmi;

import dev.tutti.launch.check.LaunchException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A PMI-1 connection to {@code PMI_PORT}, whose handshake supplies the rank and the job's size. */
public record PmiPortSession(PmiClient client, int rank, int size) {
  /** The launcher accepts one connection from each process. */
  private static @Nullable PmiPortSession instance;

  public static synchronized PmiPortSession getOrConnect(
      String address, int pmiId, Duration timeout) {
    try {
      if (instance == null) {
        instance =
            performHandshake(PmiClient.openSocket(openChannel(address, timeout)), pmiId, timeout);
      }
      return instance;
    } catch (IOException | TimeoutException | IllegalArgumentException e) {
      throw new LaunchException(
          "The PMI handshake with PMI_PORT=%s as PMI_ID=%d failed: %s"
              .formatted(address, pmiId, e));
    } catch (InterruptedException e) {
      throw LaunchException.forInterrupt(e);
    }
  }

  private static SocketChannel openChannel(String address, Duration timeout) throws IOException {
    int colonIndex = address.lastIndexOf(':');
    if (colonIndex < 1) {
      throw new IllegalArgumentException("expected HOST:PORT");
    }
    int port = Integer.parseInt(address.substring(colonIndex + 1));
    var remote = new InetSocketAddress(address.substring(0, colonIndex), port);
    var channel = SocketChannel.open();
    try {
      channel.socket().connect(remote, Math.clamp(timeout.toMillis(), 1, Integer.MAX_VALUE));
      return channel;
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  /** The acknowledgement is followed by three {@code cmd=set} lines: size, rank and debug. */
  private static PmiPortSession performHandshake(PmiClient client, int pmiId, Duration timeout)
      throws InterruptedException, TimeoutException {
    long deadlineNs = System.nanoTime() + timeout.toNanos();
    client.requestOrThrow("initack pmiid=" + pmiId, deadlineNs);
    int size = Integer.parseInt(client.awaitReply(deadlineNs).getField("size"));
    int rank = Integer.parseInt(client.awaitReply(deadlineNs).getField("rank"));
    var _ = client.awaitReply(deadlineNs);
    return new PmiPortSession(client, rank, size);
  }
}
