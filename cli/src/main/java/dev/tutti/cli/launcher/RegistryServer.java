package dev.tutti.cli.launcher;

import dev.tutti.launch.check.LaunchException;
import dev.tutti.launch.elastic.RegistryReply;
import dev.tutti.launch.elastic.RegistryRequest;
import dev.tutti.launch.rendezvous.UnixSocketEndpoint;
import dev.tutti.shaded.agrona.CloseHelper;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The Unix socket on which the launcher receives the requests of an elastic job's processes. */
final class RegistryServer implements AutoCloseable {
  /** A request, whose process waits for {@code reply}. */
  record RegistryCall(RegistryRequest request, CompletableFuture<RegistryReply> reply) {}

  private final UnixSocketEndpoint endpoint;
  private final Consumer<RegistryCall> callListener;
  private @Nullable ServerSocketChannel serverSocket;

  RegistryServer(Path jobDirectory, Consumer<RegistryCall> callListener) {
    this.endpoint = RegistryRequest.getEndpoint(jobDirectory);
    this.callListener = callListener;
  }

  /** Call it periodically, since systemd's RemoveIPC may delete the socket at any time. */
  void ensureListening() {
    if (serverSocket == null || endpoint.isSocketDeleted()) {
      CloseHelper.quietClose(serverSocket);
      try {
        ServerSocketChannel socket = endpoint.listen();
        serverSocket = socket;
        startThread(() -> acceptConnections(socket));
      } catch (IOException | LaunchException _) {
        serverSocket = null; // Only an elastic job needs the socket, and it reports a timeout.
      }
    }
  }

  private void acceptConnections(ServerSocketChannel socket) {
    try {
      while (true) {
        SocketChannel connection = socket.accept();
        startThread(() -> serveConnection(connection));
      }
    } catch (IOException _) {
      CloseHelper.quietClose(socket); // Its clients then fail instead of waiting.
    }
  }

  private void serveConnection(SocketChannel connection) {
    try (connection) {
      var in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(connection)));
      var out =
          new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(connection)));
      while (true) {
        var call = new RegistryCall(RegistryRequest.read(in), new CompletableFuture<>());
        callListener.accept(call);
        call.reply().join().write(out);
        out.flush();
      }
    } catch (IOException _) {
      // The process has left the job, or has exited.
    }
  }

  private static void startThread(Runnable task) {
    Thread.ofPlatform().daemon().name("tutti-registry").start(task);
  }

  @Override
  public void close() {
    CloseHelper.quietClose(serverSocket);
    CloseHelper.quietClose(endpoint::deleteSocketFiles);
  }
}
