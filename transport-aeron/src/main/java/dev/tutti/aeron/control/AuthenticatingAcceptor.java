package dev.tutti.aeron.control;

import dev.tutti.shaded.agrona.CloseHelper;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * Accepts connections during start-up, and hands over those that pass a handshake. Each handshake
 * runs on its own thread, so a client that sends nothing delays no other. One thread calls the
 * public methods.
 *
 * @param <T> the result of a successful handshake
 */
public final class AuthenticatingAcceptor<T> implements AutoCloseable {
  /** Beyond this many more connections than expected, the oldest unauthenticated one is closed. */
  private static final int MAX_EXCESS_CONNECTIONS = 64;

  private static final long POLL_TIMEOUT_MS = 100;

  /** The server's side of an authentication protocol. Called concurrently, and may block. */
  public interface Handshake<T> {
    /** Returns null, or throws, if the client does not belong to the job. */
    @Nullable T authenticate(SocketChannel channel) throws IOException;
  }

  /** An authenticated connection, in blocking mode, and the result of its handshake. */
  public record AcceptedClient<T>(SocketChannel channel, T request) {}

  private final int maxUnauthenticatedCount;
  private final Handshake<T> handshake;
  private @Nullable ServerSocketChannel serverSocket;

  // Guarded by this.
  private final SequencedSet<SocketChannel> unauthenticated = new LinkedHashSet<>();
  private final Queue<AcceptedClient<T>> authenticated = new ArrayDeque<>();
  private @Nullable IOException acceptFailure;

  public AuthenticatingAcceptor(int expectedConnectionCount, Handshake<T> handshake) {
    this.maxUnauthenticatedCount = expectedConnectionCount + MAX_EXCESS_CONNECTIONS;
    this.handshake = handshake;
  }

  /** Takes ownership of the bound {@code socket}, and closes the one that it replaces. */
  public void startAccepting(ServerSocketChannel socket) {
    stopAccepting();
    serverSocket = socket;
    startThread(() -> acceptConnections(socket));
  }

  /** Closes the listening socket. */
  public void stopAccepting() {
    CloseHelper.quietClose(serverSocket);
  }

  /**
   * Returns the next client, whose channel the caller then owns, or null after a short wait.
   *
   * @throws IOException if {@code accept} has failed, for example for lack of file descriptors
   */
  @SuppressWarnings("WaitNotInLoop") // A spurious wake-up only returns null early.
  public synchronized @Nullable AcceptedClient<T> pollClient()
      throws IOException, InterruptedException {
    if (acceptFailure != null) {
      throw acceptFailure;
    }
    if (authenticated.isEmpty()) {
      wait(POLL_TIMEOUT_MS);
    }
    return authenticated.poll();
  }

  private void acceptConnections(ServerSocketChannel socket) {
    try {
      while (true) {
        SocketChannel channel = socket.accept();
        registerConnection(channel, socket);
        startThread(() -> runHandshake(channel));
      }
    } catch (ClosedChannelException _) {
      // stopAccepting() was called.
    } catch (IOException e) {
      synchronized (this) {
        acceptFailure = e;
      }
    }
  }

  private synchronized void registerConnection(SocketChannel channel, ServerSocketChannel socket) {
    unauthenticated.add(channel);
    if (!socket.isOpen()) {
      CloseHelper.quietClose(channel); // close() may already have run.
    } else if (unauthenticated.size() > maxUnauthenticatedCount) {
      CloseHelper.quietClose(unauthenticated.removeFirst());
    }
  }

  private void runHandshake(SocketChannel channel) {
    T request;
    try {
      request = handshake.authenticate(channel);
    } catch (IOException _) {
      request = null; // If the client was a rank, the start-up timeout reports it.
    }
    synchronized (this) {
      if (unauthenticated.remove(channel) && request != null) {
        authenticated.add(new AcceptedClient<>(channel, request));
        notifyAll();
      } else {
        CloseHelper.quietClose(channel);
      }
    }
  }

  private static void startThread(Runnable task) {
    Thread.ofPlatform().daemon().name("tutti-acceptor").start(task);
  }

  /** Closes every socket that {@link #pollClient} has not returned. */
  @Override
  public synchronized void close() {
    stopAccepting();
    CloseHelper.quietCloseAll(unauthenticated);
    unauthenticated.clear();
    authenticated.forEach(client -> CloseHelper.quietClose(client.channel()));
  }
}
