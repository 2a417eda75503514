package dev.tutti.launch.pmi;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.tutti.launch.check.LaunchException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A client of the PMI-1 wire protocol, which MPICH's {@code mpiexec} and {@code srun --mpi=pmi2}
 * support. Not thread-safe.
 */
public final class PmiClient {
  /** A line of {@code key=value} fields. */
  record PmiReply(String line) {
    String getField(String key) {
      for (String field : line.split(" ", -1)) {
        if (field.startsWith(key + "=")) {
          return field.substring(key.length() + 1);
        }
      }
      return "";
    }

    boolean isError() {
      return !getField("rc").isEmpty() && !getField("rc").equals("0");
    }
  }

  /** The byte stream to the launcher. */
  private interface PmiConnection {
    /** Blocks until there is at least one byte. */
    byte[] read() throws IOException;

    void write(byte[] bytes) throws IOException;
  }

  private record DescriptorConnection(int descriptor) implements PmiConnection {
    @Override
    public byte[] read() {
      return NativeDescriptor.read(descriptor);
    }

    @Override
    public void write(byte[] bytes) {
      NativeDescriptor.write(descriptor, bytes);
    }
  }

  private record SocketConnection(SocketChannel channel) implements PmiConnection {
    @Override
    public byte[] read() throws IOException {
      var buffer = ByteBuffer.allocate(4096);
      if (channel.read(buffer) < 0) {
        throw new IOException("the launcher closed the connection");
      }
      return Arrays.copyOf(buffer.array(), buffer.position());
    }

    @Override
    public void write(byte[] bytes) throws IOException {
      channel.write(ByteBuffer.wrap(bytes));
    }
  }

  private final PmiConnection connection;

  /** Bytes after the last complete line: one read may return several lines. */
  private final StringBuilder unparsedInput = new StringBuilder();

  /** Reads on another thread, because a native read has no timeout and cannot be interrupted. */
  private final ExecutorService reader =
      Executors.newCachedThreadPool(Thread.ofPlatform().daemon().name("tutti-pmi").factory());

  private @Nullable Future<PmiReply> pendingReply;

  private PmiClient(PmiConnection connection) {
    this.connection = connection;
  }

  public static PmiClient openDescriptor(int descriptor) {
    return new PmiClient(new DescriptorConnection(descriptor));
  }

  static PmiClient openSocket(SocketChannel channel) {
    return new PmiClient(new SocketConnection(channel));
  }

  /** As {@link #request}, but throws if the reply has a nonzero return code. */
  PmiReply requestOrThrow(String command, long deadlineNs)
      throws InterruptedException, TimeoutException {
    PmiReply reply = request(command, deadlineNs);
    if (reply.isError()) {
      throw new LaunchException("The launcher rejected a PMI command: " + reply.line);
    }
    return reply;
  }

  /** Returns the next reply. After a timeout, that may be the earlier command's. */
  PmiReply request(String command, long deadlineNs) throws InterruptedException, TimeoutException {
    sendCommand(command);
    return awaitReply(deadlineNs);
  }

  PmiReply awaitReply(long deadlineNs) throws InterruptedException, TimeoutException {
    if (pendingReply == null) {
      pendingReply = reader.submit(this::readReply);
    }
    try {
      PmiReply reply = pendingReply.get(deadlineNs - System.nanoTime(), NANOSECONDS);
      pendingReply = null;
      return reply;
    } catch (ExecutionException e) {
      throw new LaunchException("PMI failed: " + e.getCause(), e.getCause());
    }
  }

  private void sendCommand(String command) {
    try {
      connection.write(("cmd=" + command + "\n").getBytes(US_ASCII));
    } catch (IOException e) {
      throw new LaunchException("PMI failed: " + e, e);
    }
  }

  private PmiReply readReply() throws IOException {
    int lineEnd;
    while ((lineEnd = unparsedInput.indexOf("\n")) < 0) {
      unparsedInput.append(new String(connection.read(), US_ASCII));
    }
    var reply = new PmiReply(unparsedInput.substring(0, lineEnd).strip());
    unparsedInput.delete(0, lineEnd + 1);
    return reply;
  }
}
