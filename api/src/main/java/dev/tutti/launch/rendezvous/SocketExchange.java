package dev.tutti.launch.rendezvous;

import dev.tutti.aeron.BootstrapExchange;
import dev.tutti.aeron.control.AuthenticatingAcceptor;
import dev.tutti.launch.check.LaunchException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ByteChannel;
import java.nio.channels.Channels;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tutti's own rendezvous protocol. Each rank sends its bootstrap record to the listener, which
 * replies with all the records or their summary, or with the reason why the job cannot start.
 */
public record SocketExchange(
    RendezvousEndpoint endpoint, RendezvousListener listener, int rank, int size, Duration timeout)
    implements Function<String, List<String>>, BootstrapExchange {
  private static final String NO_ERROR = "";

  private record JoinRequest(ByteChannel stream, int rank, int size, String line) {}

  public SocketExchange(RendezvousEndpoint endpoint, int rank, int size, Duration timeout) {
    this(endpoint, RendezvousListener.ofRankZero(rank), rank, size, timeout);
  }

  /** The exchange of the rank at {@code localIndex} among those that share this process. */
  SocketExchange forThread(int localIndex, int threadRank, int rankCount) {
    var threadListener =
        new RendezvousListener(listener.name(), listener.isThisProcess() && localIndex == 0);
    return new SocketExchange(endpoint, threadListener, threadRank, rankCount, timeout);
  }

  @Override
  public List<String> apply(String line) {
    return exchange(line, lines -> lines);
  }

  @Override
  public String exchangeSummary(String line, Function<List<String>, String> summarizer) {
    return exchange(line, lines -> List.of(summarizer.apply(lines))).getFirst();
  }

  /** Returns the result of {@code reducer}, which runs on the listener and on rank 0. */
  private List<String> exchange(String line, UnaryOperator<List<String>> reducer) {
    try {
      if (listener.isThisProcess()) {
        return runListener(line, reducer);
      }
      List<String> reply = runClient(line);
      return rank == 0 ? reducer.apply(reply) : reply;
    } catch (IOException e) {
      throw new LaunchException(
          "Rank %d's rendezvous at %s failed: %s. %s"
              .formatted(rank, endpoint, e, endpoint.getAdvice()),
          e);
    } catch (InterruptedException e) {
      throw LaunchException.forInterrupt(e);
    }
  }

  private List<String> runListener(String line, UnaryOperator<List<String>> reducer)
      throws IOException, InterruptedException {
    var clients = new ArrayList<JoinRequest>();
    try (var acceptor = new AuthenticatingAcceptor<>(size, this::readJoinRequest)) {
      acceptor.startAccepting(endpoint.listen());
      List<String> lines;
      try {
        lines = gatherLines(line, acceptor, clients);
      } finally {
        // Before any reply, so that no rank's next job can connect to this job's socket.
        acceptor.stopAccepting();
        endpoint.deleteSocketFiles();
      }
      List<String> result = reducer.apply(lines);
      byte[] reply = encodeReply(NO_ERROR, result);
      for (JoinRequest client : clients) {
        sendReply(client, client.rank == 0 ? encodeReply(NO_ERROR, lines) : reply);
      }
      return result;
    } catch (LaunchException e) {
      byte[] reply = encodeReply(String.valueOf(e.getMessage()), List.of());
      for (JoinRequest client : clients) {
        sendReply(client, reply);
      }
      throw e;
    } finally {
      for (JoinRequest client : clients) {
        client.stream.close();
      }
    }
  }

  private @Nullable JoinRequest readJoinRequest(SocketChannel channel) throws IOException {
    ByteChannel stream = endpoint.authenticate(channel, true);
    if (stream == null) {
      return null;
    }
    DataInputStream in = createReader(stream);
    return new JoinRequest(stream, in.readInt(), in.readInt(), in.readUTF());
  }

  private List<String> gatherLines(
      String line, AuthenticatingAcceptor<JoinRequest> acceptor, List<JoinRequest> clients)
      throws IOException, InterruptedException {
    long deadlineNs = System.nanoTime() + timeout.toNanos();
    var lines = new HashMap<>(Map.of(rank, line));
    while (lines.size() < size) {
      var client = acceptor.pollClient();
      if (client == null && System.nanoTime() - deadlineNs < 0) {
        if (endpoint.isSocketDeleted()) {
          acceptor.startAccepting(endpoint.listen());
        }
        continue;
      } else if (client == null) {
        var missingRanks =
            IntStream.range(0, size).filter(r -> !lines.containsKey(r)).boxed().toList();
        throw LaunchException.forMissingRanks(missingRanks, timeout, endpoint.getAdvice());
      }
      JoinRequest request = client.request();
      clients.add(request);
      if (request.size != size || request.rank < 0 || request.rank >= size) {
        throw new LaunchException(
            "The job's size is %d on rank %d, but %d on rank %d"
                .formatted(size, rank, request.size, request.rank));
      }
      if (lines.put(request.rank, request.line) != null) {
        throw new LaunchException("Two processes claim to be rank " + request.rank);
      }
    }
    return IntStream.range(0, size).mapToObj(lines::get).toList();
  }

  private static byte[] encodeReply(String error, List<String> lines) throws IOException {
    var bytes = new ByteArrayOutputStream();
    var out = new DataOutputStream(bytes);
    out.writeUTF(error);
    out.writeInt(lines.size());
    for (String line : lines) {
      out.writeUTF(line);
    }
    return bytes.toByteArray();
  }

  private static void sendReply(JoinRequest client, byte[] reply) {
    try {
      client.stream.write(ByteBuffer.wrap(reply));
    } catch (IOException _) {
      // The transport reports this rank when it fails to connect.
    }
  }

  private List<String> runClient(String line) throws IOException, InterruptedException {
    try (SocketChannel channel = connectWithRetry();
        // The listener was already waiting, so its timeout expires first.
        var _ = ReadTimeout.closeAfter(channel, timeout.plusSeconds(2))) {
      ByteChannel stream = endpoint.authenticate(channel, false);
      if (stream == null) {
        throw new LaunchException(
            "Whatever listens at %s has another secret or job than rank %d. %s"
                .formatted(endpoint, rank, endpoint.getAdvice()));
      }
      var out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(stream)));
      out.writeInt(rank);
      out.writeInt(size);
      out.writeUTF(line);
      out.flush();
      DataInputStream in = createReader(stream);
      String error = in.readUTF();
      if (!error.equals(NO_ERROR)) {
        throw new LaunchException(error);
      }
      var lines = new ArrayList<String>();
      for (int remaining = in.readInt(); remaining > 0; remaining--) {
        lines.add(in.readUTF());
      }
      return lines;
    } catch (AsynchronousCloseException e) {
      if (e instanceof ClosedByInterruptException) {
        throw e;
      }
      throw new LaunchException(
          "Rank %d connected to %s, but got no reply within the start-up timeout; %s may be paused."
              .formatted(rank, endpoint, listener.name()),
          e);
    }
  }

  private SocketChannel connectWithRetry() throws InterruptedException {
    long deadlineNs = System.nanoTime() + timeout.toNanos();
    for (int attempt = 1; ; attempt++) {
      try {
        return endpoint.connect();
      } catch (IOException e) {
        if (System.nanoTime() - deadlineNs > 0) {
          String advice = "At %s: %s. %s".formatted(endpoint, e, endpoint.getAdvice());
          throw LaunchException.forTimeout(listener.name(), timeout, advice);
        }
        Thread.sleep(Math.min(attempt, 100));
      }
    }
  }

  private static DataInputStream createReader(ByteChannel channel) {
    return new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel)));
  }
}
