package dev.tutti.internal.membership.tcp;

import dev.tutti.aeron.crypto.JobKeys;
import dev.tutti.aeron.crypto.KeyPurpose;
import dev.tutti.aeron.crypto.SealedChannel;
import dev.tutti.internal.membership.Member;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.util.List;
import java.util.function.IntFunction;

/**
 * What a member needs to reach the others.
 *
 * @param addresses by slot
 * @param secrets by slot, the secret that this member shares with that one
 */
public record MemberDirectory(
    Member self, List<InetAddress> addresses, IntFunction<byte[]> secrets) {
  /** No network carries its traffic, so only the first frame, which authenticates, is sealed. */
  boolean isOnLoopback(Member peer) {
    return addresses.get(peer.slot()).isLoopbackAddress();
  }

  /**
   * The keys depend on both ends and on the connection's {@code header}, which is sent in the clear
   * and contains random bytes.
   */
  SealedChannel sealChannel(ByteChannel socket, Member peer, byte[] header, Member acceptor) {
    byte[] salt =
        ByteBuffer.allocate(header.length + Integer.BYTES)
            .put(header)
            .putInt(acceptor.incarnation())
            .array();
    var keys = new JobKeys(self.slot(), secrets.apply(peer.slot()), true);
    return new SealedChannel(
        socket,
        keys.createSealer(peer.slot(), KeyPurpose.MEMBERSHIP, salt),
        keys.createOpener(peer.slot(), KeyPurpose.MEMBERSHIP, salt));
  }
}
