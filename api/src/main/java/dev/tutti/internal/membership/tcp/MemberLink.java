package dev.tutti.internal.membership.tcp;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tutti.aeron.common.ControlSockets;
import dev.tutti.internal.membership.AgreementMessage;
import dev.tutti.internal.membership.LinkFailure;
import dev.tutti.internal.membership.Member;
import dev.tutti.shaded.agrona.CloseHelper;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The link to one member: a connection in each direction. It decides what their failure proves.
 * Only an orderly close and a refused connection prove termination, and a running member causes
 * neither. The inbound connection decides if there is one, since it ends after the last message.
 */
final class MemberLink {
  private static final long CONNECT_TIMEOUT_NS = SECONDS.toNanos(8);

  /** After the outbound connection fails, how long to wait for a proof of termination. */
  private static final long PROOF_TIMEOUT_NS = SECONDS.toNanos(3);

  private static final int MAX_PROBE_COUNT = 3;

  final Member peer;

  private final Selector selector;
  private final MemberDirectory directory;
  private final BooleanSupplier isRefusalProof;
  private final Consumer<MemberLink> failureListener;
  private @Nullable MemberSender outbound;
  private @Nullable MemberReceiver inbound;
  private @Nullable LinkFailure failure;
  private boolean outboundFailed;
  private int probeCount;
  private boolean hasDeadline = true;
  private long deadlineNs;

  MemberLink(
      Member peer,
      Selector selector,
      MemberDirectory directory,
      BooleanSupplier isRefusalProof,
      Consumer<MemberLink> failureListener) {
    this.peer = peer;
    this.selector = selector;
    this.directory = directory;
    this.isRefusalProof = isRefusalProof;
    this.failureListener = failureListener;
  }

  void connect() {
    try {
      SocketChannel socket = ControlSockets.open(directory.addresses().get(peer.slot()));
      var key = socket.configureBlocking(false).register(selector, 0, this);
      outbound = new MemberSender(key, directory, peer, outboundFailed);
    } catch (IOException e) {
      throw new UncheckedIOException(e); // This process's fault, such as its descriptor limit.
    }
    if (!outboundFailed) {
      deadlineNs = System.nanoTime() + CONNECT_TIMEOUT_NS;
    }
    advanceOutbound();
  }

  /** Returns false for a second connection, which is a replay, and if the link has failed. */
  boolean attachInbound(MemberReceiver connection) {
    if (inbound != null || failure != null) {
      return false;
    }
    inbound = connection;
    connection.socket.keyFor(selector).attach(this);
    return true;
  }

  void send(ByteBuffer frame) {
    if (outbound != null && !outboundFailed) {
      outbound.enqueue(frame);
      advanceOutbound();
    }
  }

  void onReady(SelectionKey key, Consumer<AgreementMessage> receiver) {
    if (inbound == null || !key.channel().equals(inbound.socket)) {
      advanceOutbound();
      return;
    }
    try {
      for (byte[] payload; inbound != null && (payload = inbound.readPayload()) != null; ) {
        receiver.accept(AgreementCodec.decode(payload));
      }
    } catch (IOException e) {
      fail(e instanceof EOFException ? LinkFailure.TERMINATED : LinkFailure.UNREACHABLE);
    }
  }

  /** {@code nowNs} must precede the last poll, or a pause of this process could fail the link. */
  void checkDeadline(long nowNs) {
    if (hasDeadline && nowNs - deadlineNs > 0) {
      fail(LinkFailure.UNREACHABLE);
    }
  }

  @Nullable LinkFailure getFailure() {
    return failure;
  }

  boolean hasPendingOutput() {
    return outbound != null && outbound.hasPendingOutput();
  }

  private void advanceOutbound() {
    MemberSender connection = outbound;
    try {
      if (connection != null && connection.advance() && !outboundFailed) {
        hasDeadline = false;
      }
    } catch (IOException e) {
      Sockets.reset(connection.socket);
      outbound = null;
      onOutboundFailed(e);
    }
  }

  private void onOutboundFailed(IOException cause) {
    long nowNs = System.nanoTime();
    // The kernel's own connect timeout has the same type as a refusal, but comes much later.
    boolean refused =
        cause instanceof ConnectException
            && nowNs - deadlineNs < 0
            && isRefusalProof.getAsBoolean();
    if (!outboundFailed) {
      outboundFailed = true;
      hasDeadline = true;
      deadlineNs = nowNs + PROOF_TIMEOUT_NS;
    }
    if (inbound != null) {
      return;
    }
    if (refused || cause instanceof EOFException) {
      fail(LinkFailure.TERMINATED);
    } else if (probeCount++ < MAX_PROBE_COUNT) {
      connect(); // A process that dies with unread data resets too, but then refuses this probe.
    } else {
      fail(LinkFailure.UNREACHABLE);
    }
  }

  private void fail(LinkFailure cause) {
    if (failure == null) {
      failure = cause;
      closeSockets(Sockets::reset);
      failureListener.accept(this);
    }
  }

  /** Tells the peer that this member has left for good. */
  void close() {
    closeSockets(CloseHelper::quietClose);
  }

  private void closeSockets(Consumer<SocketChannel> closer) {
    if (outbound != null) {
      closer.accept(outbound.socket);
    }
    if (inbound != null) {
      closer.accept(inbound.socket);
    }
    outbound = null;
    inbound = null;
  }
}
