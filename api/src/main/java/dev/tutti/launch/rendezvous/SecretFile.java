package dev.tutti.launch.rendezvous;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tutti.launch.Setting;
import dev.tutti.launch.Settings;
import dev.tutti.launch.check.LaunchException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;

/** The shared secret that authenticates ranks in a TCP rendezvous. */
public final class SecretFile {
  private static final int MIN_SECRET_BYTES = 16;
  private static final int MAX_SECRET_BYTES = 4096;

  private final Path path;
  private final byte[] bytes;

  private SecretFile(Path path) throws IOException {
    this.path = path;
    try (var in = Files.newInputStream(path)) {
      // Editors differ in the byte order mark and the line end that they add.
      String text = new String(in.readNBytes(MAX_SECRET_BYTES), ISO_8859_1);
      bytes = text.replaceFirst("^\u00ef\u00bb\u00bf", "").strip().getBytes(ISO_8859_1);
    }
    if (bytes.length < MIN_SECRET_BYTES) {
      throw new LaunchException(
          "The secret in %s is under %d bytes. Make one with: openssl rand -hex 32"
              .formatted(path, MIN_SECRET_BYTES));
    }
  }

  /**
   * Reads the configured file, or else the user's default, which a shared home directory
   * distributes.
   */
  public static SecretFile load(Settings settings) {
    var configuredPath = settings.path(Setting.SECRET_FILE);
    Path defaultPath = Path.of(System.getProperty("user.home"), ".tutti", "secret");
    try {
      if (configuredPath.isEmpty() && !Files.exists(defaultPath)) {
        createFile(defaultPath);
      }
      return new SecretFile(configuredPath.orElse(defaultPath));
    } catch (IOException e) {
      throw new LaunchException(
          "Cannot read the secret file (%s). Set %s to a file that every rank can read."
              .formatted(e, Setting.SECRET_FILE.spellings()),
          e);
    }
  }

  /** Ranks race to create the file. A hard link is atomic, and only the first one succeeds. */
  private static void createFile(Path path) throws IOException {
    var random = new byte[32];
    new SecureRandom().nextBytes(random);
    Path directory = Files.createDirectories(path.resolveSibling(""));
    Path ownerOnly = Files.createTempFile(directory, "secret", null);
    try {
      Files.createLink(path, Files.writeString(ownerOnly, HexFormat.of().formatHex(random) + "\n"));
    } catch (FileAlreadyExistsException _) {
      // Another rank created it first.
    } finally {
      Files.delete(ownerOnly);
    }
  }

  byte[] getBytes() {
    return bytes;
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
