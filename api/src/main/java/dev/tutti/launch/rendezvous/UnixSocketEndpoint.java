package dev.tutti.launch.rendezvous;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.launch.check.LaunchException;
import dev.tutti.launch.check.PrivateDirectory;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** A Unix domain socket in a directory that only this user can access, so it needs no secret. */
public record UnixSocketEndpoint(Path directory) implements RendezvousEndpoint {
  /** {@code sun_path} holds 108 bytes on Linux and 104 on macOS, with the terminator. */
  private static final int MAX_SOCKET_PATH_BYTES = 100;

  /** For ranks that share nothing but the name that their launcher gave the job. */
  public static UnixSocketEndpoint forJobName(String job) {
    return createIn(Path.of(System.getProperty("java.io.tmpdir"), getDirectoryName(job)));
  }

  /** Uses a directory in {@code /tmp} if a socket path in {@code directory} would be too long. */
  public static UnixSocketEndpoint createIn(Path directory) {
    var preferred = new UnixSocketEndpoint(directory);
    return preferred.getSocketPath().toString().getBytes(UTF_8).length <= MAX_SOCKET_PATH_BYTES
        ? preferred
        : new UnixSocketEndpoint(Path.of("/tmp", getDirectoryName(directory.toString())));
  }

  private static String getDirectoryName(String key) {
    return "tutti-"
        + UUID.nameUUIDFromBytes((PrivateDirectory.USER_ID + " " + key).getBytes(UTF_8));
  }

  @Override
  public boolean isSocketDeleted() {
    return Files.notExists(getSocketPath());
  }

  @Override
  public ServerSocketChannel listen() throws IOException {
    PrivateDirectory.create(directory);
    try (var _ = connect()) {
      throw new LaunchException(
          "Another job on this host is starting under the same name. Change its MASTER_PORT.");
    } catch (IOException _) {
      Files.deleteIfExists(getSocketPath()); // A job that was killed may have left it.
    }
    return ServerSocketChannel.open(StandardProtocolFamily.UNIX)
        .bind(UnixDomainSocketAddress.of(getSocketPath()), BACKLOG);
  }

  @Override
  public void deleteSocketFiles() throws IOException {
    Files.deleteIfExists(getSocketPath());
    Files.deleteIfExists(directory);
  }

  @Override
  public SocketChannel connect() throws IOException {
    PrivateDirectory.requirePrivate(directory);
    return SocketChannel.open(UnixDomainSocketAddress.of(getSocketPath()));
  }

  @Override
  public String toString() {
    return getSocketPath().toString();
  }

  private Path getSocketPath() {
    return directory.resolve("socket");
  }
}
