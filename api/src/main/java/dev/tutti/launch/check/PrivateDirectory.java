package dev.tutti.launch.check;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** Directories that only this user can access, under world-writable parents. */
public final class PrivateDirectory {
  /** This process's user id. */
  public static final long USER_ID = new UnixSystem().getUid();

  private static final String OWNER_ONLY = "rwx------";

  private PrivateDirectory() {}

  /** Creates {@code directory} unless it exists. */
  public static Path create(Path directory) throws IOException {
    var mode = PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(OWNER_ONLY));
    requirePrivate(Files.createDirectories(directory, mode));
    return directory;
  }

  /**
   * Checks the owner and the mode: the name is predictable, so another user may have created it.
   */
  public static void requirePrivate(Path directory) throws IOException {
    int owner = (Integer) Files.getAttribute(directory, "unix:uid", NOFOLLOW_LINKS);
    var mode = Files.getPosixFilePermissions(directory, NOFOLLOW_LINKS);
    if (owner != (int) USER_ID || !PosixFilePermissions.toString(mode).equals(OWNER_ONLY)) {
      throw new LaunchException(directory + " is not private to this user. Remove it.");
    }
  }
}
