package dev.tutti.launch.rendezvous;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.aeron.common.ControlSockets;
import dev.tutti.aeron.common.LoopbackInterface;
import dev.tutti.aeron.crypto.JobKeys;
import dev.tutti.aeron.crypto.KeyPurpose;
import dev.tutti.aeron.crypto.SealedChannel;
import dev.tutti.launch.Setting;
import dev.tutti.launch.check.LaunchException;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * A TCP port on the listener's host. The two ends authenticate each other by HMAC challenge and
 * response, so the secret is never sent. They then seal the stream under a key derived from it, so
 * that nobody between them can replace a rank's public key.
 */
public final class TcpEndpoint implements RendezvousEndpoint {
  private static final String MAC = "HmacSHA256";
  private static final int TOKEN_BYTES = 32;
  private static final int CONNECT_TIMEOUT_MS = 2_000;

  private enum Role {
    LISTENER(0),
    CLIENT(1);

    final int index;

    Role(int index) {
      this.index = index;
    }
  }

  private final InetSocketAddress address;
  private final boolean loopbackOnly;
  private final String job;
  private final SecretFile secret;

  public TcpEndpoint(
      InetSocketAddress unresolved, boolean loopbackOnly, String job, SecretFile secret) {
    this.address = unresolved;
    this.loopbackOnly = loopbackOnly;
    this.job = job;
    this.secret = secret;
  }

  /** A host's own name does not count: it often maps to loopback there, and not elsewhere. */
  public static boolean isLoopback(InetSocketAddress address) {
    try {
      return InetAddress.ofLiteral(address.getHostString()).isLoopbackAddress();
    } catch (IllegalArgumentException _) {
      return address.getHostString().equalsIgnoreCase("localhost");
    }
  }

  @Override
  public ServerSocketChannel listen() throws IOException {
    var local = loopbackOnly ? resolveAddress() : new InetSocketAddress(address.getPort());
    var server = ServerSocketChannel.open();
    try {
      return server.bind(local, BACKLOG);
    } catch (BindException e) {
      server.close();
      throw new LaunchException(
          "Rank 0 cannot listen on port %d: %s. Give every rank a free one with %s."
              .formatted(address.getPort(), e.getMessage(), Setting.RENDEZVOUS.spellings()),
          e);
    }
  }

  @Override
  public SocketChannel connect() throws IOException {
    if (isLoopback(address)) {
      LoopbackInterface.requireUp();
    }
    return ControlSockets.connect(resolveAddress(), CONNECT_TIMEOUT_MS);
  }

  @Override
  public @Nullable ByteChannel authenticate(SocketChannel channel, boolean isListener)
      throws IOException {
    byte[] localNonce = JobKeys.generateRandomBytes(TOKEN_BYTES);
    byte[] remoteNonce = exchangeTokens(channel, localNonce);
    byte[] listenerNonce = isListener ? localNonce : remoteNonce;
    byte[] clientNonce = isListener ? remoteNonce : localNonce;
    Role local = isListener ? Role.LISTENER : Role.CLIENT;
    Role remote = isListener ? Role.CLIENT : Role.LISTENER;
    byte[] proof = exchangeTokens(channel, computeMac(local.name(), listenerNonce, clientNonce));
    if (!MessageDigest.isEqual(proof, computeMac(remote.name(), listenerNonce, clientNonce))) {
      return null;
    }
    var keys = new JobKeys(local.index, computeMac("SESSION", listenerNonce, clientNonce), true);
    return new SealedChannel(
        channel,
        keys.createSealer(remote.index, KeyPurpose.CONTROL),
        keys.createOpener(remote.index, KeyPurpose.CONTROL));
  }

  @Override
  public String getAdvice() {
    return "Every rank must reach %s, or else set %s; and hold the same secret in %s, or else set %s. "
        .formatted(this, Setting.RENDEZVOUS.spellings(), secret, Setting.SECRET_FILE.spellings());
  }

  @Override
  public String toString() {
    return address.getHostString() + ":" + address.getPort();
  }

  private InetSocketAddress resolveAddress() throws IOException {
    return new InetSocketAddress(InetAddress.getByName(address.getHostString()), address.getPort());
  }

  /** A proof's {@code label} is its signer's role, so that it cannot be reflected back. */
  private byte[] computeMac(String label, byte[] listenerNonce, byte[] clientNonce) {
    try {
      var mac = Mac.getInstance(MAC);
      mac.init(new SecretKeySpec(secret.getBytes(), MAC));
      mac.update(listenerNonce);
      mac.update(clientNonce);
      return mac.doFinal((label + " " + job).getBytes(UTF_8));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has " + MAC, e);
    }
  }

  private static byte[] exchangeTokens(SocketChannel channel, byte[] token) throws IOException {
    channel.write(ByteBuffer.wrap(token));
    var reply = new byte[TOKEN_BYTES];
    new DataInputStream(Channels.newInputStream(channel)).readFully(reply);
    return reply;
  }
}
