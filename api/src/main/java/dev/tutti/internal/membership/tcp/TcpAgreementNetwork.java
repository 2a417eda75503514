package dev.tutti.internal.membership.tcp;

import dev.tutti.aeron.control.KeepAlive;
import dev.tutti.internal.membership.Agreement;
import dev.tutti.internal.membership.AgreementMessage;
import dev.tutti.internal.membership.AgreementNetwork;
import dev.tutti.internal.membership.Member;
import dev.tutti.shaded.agrona.CloseHelper;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/** One member's listening socket and links. One thread uses it, except for {@link #wakeUp}. */
final class TcpAgreementNetwork implements AgreementNetwork, AutoCloseable {
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(500);
  private static final Duration FLUSH_TIMEOUT = Duration.ofSeconds(2);

  /** Beyond this many more than the job's size, the oldest unauthenticated connection is reset. */
  private static final int MAX_EXCESS_CONNECTIONS = 64;

  private final ServerSocketChannel serverSocket;
  private final MemberDirectory directory;
  private final Selector selector;
  private final SequencedSet<MemberReceiver> unauthenticated = new LinkedHashSet<>();

  /** A failed link stays here, without its sockets, so that it is never reopened. */
  private final Map<Member, MemberLink> links = new HashMap<>();

  private final Queue<MemberLink> unreportedFailures = new ArrayDeque<>();
  private @Nullable AgreementMessage lastMessage;
  private ByteBuffer lastFrame = ByteBuffer.allocate(0);
  private long lastDeadlineCheckNs = System.nanoTime();
  private boolean pathsVerified;

  TcpAgreementNetwork(ServerSocketChannel serverSocket, MemberDirectory directory)
      throws IOException {
    this.serverSocket = serverSocket;
    this.directory = directory;
    selector = Selector.open();
    serverSocket.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
  }

  /** Until the members have reached each other once, a refusal may come from a firewall. */
  void markPathsVerified() {
    pathsVerified = true;
  }

  @Override
  public void connect(Member member) {
    var _ = getOrOpenLink(member);
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // A broadcast passes one instance for every member.
  public void send(Member member, AgreementMessage message) {
    if (message != lastMessage) {
      lastMessage = message;
      lastFrame = AgreementCodec.encodeFrame(message);
    }
    getOrOpenLink(member).send(lastFrame);
  }

  private MemberLink getOrOpenLink(Member member) {
    MemberLink link = links.get(member);
    if (link == null) {
      link = createLink(member);
      link.connect();
    }
    return link;
  }

  private MemberLink createLink(Member member) {
    boolean local = directory.isOnLoopback(member);
    var link =
        new MemberLink(
            member, selector, directory, () -> local || pathsVerified, unreportedFailures::add);
    links.put(member, link);
    return link;
  }

  /** Waits for events, for a short time at most, and passes them to {@code agreement}. */
  void poll(Agreement agreement) throws IOException {
    long startNs = System.nanoTime();
    if (unreportedFailures.isEmpty()) {
      selector.select(POLL_TIMEOUT.toMillis());
    }
    for (SelectionKey key : takeSelectedKeys()) {
      if (key.isValid()) {
        processKey(key, agreement);
      }
    }
    if (startNs - lastDeadlineCheckNs > POLL_TIMEOUT.toNanos()) {
      lastDeadlineCheckNs = startNs;
      links.values().forEach(link -> link.checkDeadline(startNs));
    }
    for (MemberLink link; (link = unreportedFailures.poll()) != null; ) {
      agreement.onLinkFailed(link.peer, Objects.requireNonNull(link.getFailure()));
    }
  }

  private List<SelectionKey> takeSelectedKeys() throws IOException {
    selector.selectNow(); // A select that a pause has interrupted may return no keys.
    List<SelectionKey> keys = List.copyOf(selector.selectedKeys());
    selector.selectedKeys().clear();
    return keys;
  }

  void wakeUp() {
    selector.wakeup();
  }

  private void processKey(SelectionKey key, Agreement agreement) throws IOException {
    if (key.attachment() == null) {
      acceptConnections();
    } else if (key.attachment() instanceof MemberReceiver connection) {
      authenticate(connection);
    }
    if (key.isValid() && key.attachment() instanceof MemberLink link) {
      link.onReady(key, message -> agreement.onMessage(link.peer, message));
    }
  }

  private void acceptConnections() throws IOException {
    for (SocketChannel socket; (socket = serverSocket.accept()) != null; ) {
      var connection = new MemberReceiver(socket, directory);
      unauthenticated.add(connection);
      KeepAlive.enable(socket);
      socket.configureBlocking(false).register(selector, SelectionKey.OP_READ, connection);
      // The socket was bound before the job's network was selected.
      var localAddress = ((InetSocketAddress) socket.getLocalAddress()).getAddress();
      if (!localAddress.equals(directory.addresses().get(directory.self().slot()))) {
        reject(connection);
      } else if (unauthenticated.size() > directory.addresses().size() + MAX_EXCESS_CONNECTIONS) {
        reject(unauthenticated.getFirst());
      }
    }
  }

  private void authenticate(MemberReceiver connection) {
    Member sender;
    try {
      sender = connection.authenticate();
    } catch (IOException _) {
      reject(connection);
      return;
    }
    if (sender == null) {
      return;
    }
    MemberLink existing = links.get(sender);
    MemberLink link = existing != null ? existing : createLink(sender);
    if (!link.attachInbound(connection)) {
      reject(connection);
      return;
    }
    unauthenticated.remove(connection);
    if (existing == null) {
      link.connect();
    }
  }

  private void reject(MemberReceiver connection) {
    unauthenticated.remove(connection);
    Sockets.reset(connection.socket);
  }

  /** Sends what is queued, since others may wait for the last decision, and leaves the job. */
  @Override
  public void close() throws IOException {
    try (selector) {
      serverSocket.close();
      long deadlineNs = System.nanoTime() + FLUSH_TIMEOUT.toNanos();
      while (links.values().stream().anyMatch(MemberLink::hasPendingOutput)
          && deadlineNs - System.nanoTime() > 0) {
        selector.select(this::discardInput, POLL_TIMEOUT.toMillis());
      }
    } finally {
      links.values().forEach(MemberLink::close);
      unauthenticated.forEach(connection -> CloseHelper.quietClose(connection.socket));
    }
  }

  private void discardInput(SelectionKey key) {
    if (key.attachment() instanceof MemberLink link) {
      link.onReady(key, _ -> {});
    } else {
      key.cancel();
    }
  }
}
