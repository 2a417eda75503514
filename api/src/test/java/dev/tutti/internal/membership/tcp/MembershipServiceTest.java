package dev.tutti.internal.membership.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.tutti.TuttiException;
import dev.tutti.aeron.crypto.JobKeys;
import dev.tutti.internal.membership.Decision;
import dev.tutti.internal.membership.Member;
import dev.tutti.internal.membership.Vote;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.channels.ServerSocketChannel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The membership protocol on real sockets, between three members on loopback. */
class MembershipServiceTest {
  private static final int MEMBER_COUNT = 3;
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final byte[] secret = JobKeys.generateRandomBytes(JobKeys.SECRET_BYTES);
  private final List<ServerSocketChannel> sockets = new ArrayList<>();
  private final List<Member> members = new ArrayList<>();
  private final List<MembershipService> services = new ArrayList<>();

  @BeforeEach
  void bindSockets() throws IOException {
    for (int slot = 0; slot < MEMBER_COUNT; slot++) {
      sockets.add(ServerSocketChannel.open().bind(new InetSocketAddress(LOOPBACK, 0)));
      members.add(new Member(slot, 0, sockets.getLast().socket().getLocalPort()));
    }
  }

  @AfterEach
  void closeServices() {
    services.forEach(MembershipService::close);
  }

  @Test
  void lastMemberGoesOnAfterOneHasRefusedAndOneHasLeft() throws IOException {
    sockets.getFirst().close();
    MembershipService second = startService(1, secret);
    MembershipService third = startService(2, secret);
    String longVote = "x".repeat(60_000);
    castVote(second, longVote);
    castVote(third, "y");

    var expected =
        new Decision(0, members.subList(1, 3), members.subList(0, 1), List.of(longVote, "y"));
    assertThat(second.awaitDecision()).isEqualTo(expected);
    assertThat(third.awaitDecision()).isEqualTo(expected);

    second.close();
    assertThat(third.getLossFuture().join().slot()).isEqualTo(1);
    castVote(third, "z");
    assertThat(third.awaitDecision().members()).containsExactly(members.get(2));
  }

  @Tag("soak")
  @Test
  void memberWithAnotherSecretIsRejectedAndDoesNotGoOnAlone() throws IOException {
    MembershipService first = startService(0, secret);
    MembershipService second = startService(1, secret);
    MembershipService outsider = startService(2, new byte[JobKeys.SECRET_BYTES]);
    services.forEach(service -> castVote(service, "vote"));

    assertThat(first.awaitDecision().lost()).containsExactly(members.get(2));
    assertThat(second.awaitDecision().lost()).containsExactly(members.get(2));
    assertThatExceptionOfType(TuttiException.class)
        .isThrownBy(outsider::awaitDecision)
        .withMessageContaining("not a majority");
  }

  @Test
  void invalidAndIdleConnectionsDoNotDisturbARound() throws IOException {
    for (int slot = 0; slot < MEMBER_COUNT; slot++) {
      startService(slot, secret);
    }
    try (var _ = new Socket(LOOPBACK, members.getFirst().port());
        var invalid = new Socket(LOOPBACK, members.getFirst().port())) {
      byte[] bytes = new byte[100];
      bytes[1] = 2; // The slot that the header claims.
      invalid.getOutputStream().write(bytes);
      assertThatExceptionOfType(SocketException.class).isThrownBy(invalid.getInputStream()::read);

      services.forEach(service -> castVote(service, "vote"));
      assertThat(services).allMatch(service -> service.awaitDecision().members().equals(members));
    }
  }

  private MembershipService startService(int slot, byte[] sharedSecret) throws IOException {
    var directory =
        new MemberDirectory(
            members.get(slot), Collections.nCopies(MEMBER_COUNT, LOOPBACK), _ -> sharedSecret);
    services.add(new MembershipService(sockets.get(slot), directory, members, _ -> false));
    return services.getLast();
  }

  private static void castVote(MembershipService service, String text) {
    service.castVote(new Vote(text, List.of(), votes -> votes));
  }
}
