package dev.tutti.launch.elastic;

import dev.tutti.internal.membership.Member;
import dev.tutti.internal.membership.tcp.MemberDirectory;
import dev.tutti.launch.check.LaunchException;
import dev.tutti.launch.elastic.RegistryRequest.RegistryRequestType;
import dev.tutti.launch.process.RankAssignment;
import dev.tutti.shaded.agrona.CloseHelper;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;

/** The connection to {@code tutti run}, which replaces lost processes and logs each loss. */
public final class RegistryClient implements ElasticLauncher {
  private static final Duration RETRY_INTERVAL = Duration.ofMillis(10);

  private final RankAssignment assignment;
  private final SocketChannel socket;
  private final DataInputStream in;
  private final DataOutputStream out;

  public RegistryClient(RankAssignment assignment, Duration timeout) {
    this.assignment = assignment;
    socket = connectWithRetry(assignment, timeout);
    in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(socket)));
    out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(socket)));
  }

  /** The launcher listens only once it has started all ranks. */
  private static SocketChannel connectWithRetry(RankAssignment assignment, Duration timeout) {
    long deadlineNs = System.nanoTime() + timeout.toNanos();
    try {
      while (true) {
        try {
          return RegistryRequest.getEndpoint(assignment.directory()).connect();
        } catch (IOException e) {
          if (System.nanoTime() - deadlineNs > 0) {
            throw LaunchException.forTimeout("the launcher", timeout, e + ". ");
          }
          Thread.sleep(RETRY_INTERVAL);
        }
      }
    } catch (InterruptedException e) {
      throw LaunchException.forInterrupt(e);
    }
  }

  @Override
  public JobRoster join(int port) throws IOException {
    RegistryReply reply =
        sendRequest(RegistryRequestType.JOIN, List.of(new Member(assignment.rank(), 0, port)));
    byte[] secret = HexFormat.of().parseHex(reply.secret());
    var directory =
        new MemberDirectory(
            new Member(assignment.rank(), reply.incarnation(), port),
            Collections.nCopies(assignment.size(), InetAddress.getLoopbackAddress()),
            _ -> secret);
    return new JobRoster(directory, reply.members(), reply.replacing());
  }

  @Override
  public void reportAdmission() throws IOException {
    var _ = sendRequest(RegistryRequestType.REPORT_ADMISSION, List.of());
  }

  @Override
  public List<Member> awaitReplacements(List<Member> members) throws IOException {
    return sendRequest(RegistryRequestType.REPLACE, members).members();
  }

  @Override
  public void reportJobEnd() {
    try {
      var _ = sendRequest(RegistryRequestType.LEAVE, List.of());
    } catch (IOException | LaunchException _) {
      // The launcher is already ending the job.
    }
  }

  private RegistryReply sendRequest(RegistryRequestType type, List<Member> members)
      throws IOException {
    // An interrupt that the body left pending would close the socket.
    boolean interrupted = Thread.interrupted();
    try {
      new RegistryRequest(type, assignment.rank(), ProcessHandle.current().pid(), members)
          .write(out);
      out.flush();
      RegistryReply reply = RegistryReply.read(in);
      if (!reply.error().isEmpty()) {
        throw new LaunchException(reply.error());
      }
      return reply;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public void close() {
    CloseHelper.quietClose(socket);
  }
}
