package dev.tutti.launch.rendezvous;

import java.io.IOException;
import java.nio.channels.ByteChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** The address at which the listener accepts the other ranks, and how it authenticates them. */
public sealed interface RendezvousEndpoint permits UnixSocketEndpoint, TcpEndpoint {
  int BACKLOG = 4096;

  ServerSocketChannel listen() throws IOException;

  /** Deletes the files that {@link #listen} created. */
  default void deleteSocketFiles() throws IOException {}

  /** Whether another program has deleted the file that {@link #listen} created. */
  default boolean isSocketDeleted() {
    return false;
  }

  /** Throws if the listener has not started yet. */
  SocketChannel connect() throws IOException;

  /**
   * Returns the stream to use in place of {@code channel}, or null if the remote end does not
   * belong to this job. Both ends call it before any other I/O.
   */
  default @Nullable ByteChannel authenticate(SocketChannel channel, boolean isListener)
      throws IOException {
    return channel;
  }

  /** The advice in a timeout's message: empty, or sentences that end in a space. */
  default String getAdvice() {
    return "";
  }
}
