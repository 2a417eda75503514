package dev.tutti.aeron.common;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tutti.shaded.agrona.CloseHelper;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A private directory, locked while its rank or launcher is alive. Other ranks look for it to learn
 * whether they share a host, and later jobs delete it if they find it unlocked.
 */
public final class RankDirectory implements AutoCloseable {
  private static final String PREFIX = "tutti-rank-";
  private static final String LOCK = "lock";

  /** A younger directory may be about to be locked. */
  private static final long MIN_STALE_AGE_MS = 10_000;

  /** Probing a lock that this process holds would release it, so these are skipped. */
  private static final Set<Path> LOCKED_NAMES = ConcurrentHashMap.newKeySet();

  private static final Set<Path> DELETED_AT_EXIT = ConcurrentHashMap.newKeySet();

  static {
    try {
      Runtime.getRuntime()
          .addShutdownHook(new Thread(() -> DELETED_AT_EXIT.forEach(RankDirectory::delete)));
    } catch (IllegalStateException e) {
      // A later job deletes what this one leaves.
    }
  }

  private final long id = ThreadLocalRandom.current().nextLong();
  private final Path root;
  private final Path path;
  private FileChannel lock;

  /** Also deletes the abandoned directories beside it. */
  public RankDirectory(Path root) {
    this.root = root;
    this.path = resolveSibling(id);
    LOCKED_NAMES.add(path.getFileName());
    try {
      lock = createAndLock(root, path);
    } catch (IOException e) {
      LOCKED_NAMES.remove(path.getFileName());
      throw new TransportException("Cannot keep the job's files in " + root + ": " + e, e);
    }
    deleteAbandonedSiblings();
  }

  private static FileChannel createAndLock(Path root, Path path) throws IOException {
    if (root.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      var ownerOnly = PosixFilePermissions.fromString("rwx------");
      Files.createDirectory(path, PosixFilePermissions.asFileAttribute(ownerOnly));
    } else {
      Files.createDirectory(path);
    }
    var lock = FileChannel.open(path.resolve(LOCK), CREATE_NEW, WRITE);
    lock.lock();
    return lock;
  }

  /** systemd's RemoveIPC may empty /dev/shm while this rank waits for the others. */
  public void recreateIfDeleted() throws IOException {
    if (Files.notExists(path)) {
      lock.close();
      lock = createAndLock(root, path);
    }
  }

  /** Returns a directory that is also deleted if the JVM shuts down before it is closed. */
  public static RankDirectory createDeletedOnExit(Path root) {
    var directory = new RankDirectory(root);
    DELETED_AT_EXIT.add(directory.path);
    return directory;
  }

  public static Path getTemporaryRoot() {
    return Path.of(System.getProperty("java.io.tmpdir"));
  }

  public long getId() {
    return id;
  }

  public Path getRoot() {
    return root;
  }

  public Path getPath() {
    return path;
  }

  /** The path of another rank's directory, if that rank is on this host. */
  public Path resolveSibling(long id) {
    return root.resolve(PREFIX.concat(Long.toHexString(id)));
  }

  public boolean isSiblingVisible(long id) {
    return Files.isWritable(resolveSibling(id).resolve(LOCK));
  }

  public long getFreeBytes() {
    // A root that has been deleted would report no space.
    return (Files.exists(root) ? root : root.resolveSibling("")).toFile().getUsableSpace();
  }

  /**
   * Checks in advance, since touching a mapped page that the file system cannot back would crash.
   */
  public void requireSpace(long byteCount) {
    long free = getFreeBytes();
    if (free < byteCount) {
      throw new TransportException(
          "Tutti needs %d KiB in %s, which has %d KiB free. Free some, or make it larger"
                  .formatted(byteCount >> 10, root, free >> 10)
              + " (for Docker, --shm-size).");
    }
  }

  @Override
  public void close() {
    delete(path);
    CloseHelper.quietClose(lock);
    DELETED_AT_EXIT.remove(path);
    LOCKED_NAMES.remove(path.getFileName());
  }

  /** Deletes {@code tree} on a best-effort basis, and follows no link. Mappings stay valid. */
  public static void delete(Path tree) {
    if (Files.isDirectory(tree, NOFOLLOW_LINKS)) {
      deleteContents(tree);
    }
    tree.toFile().delete();
  }

  public static void deleteContents(Path directory) {
    var names = directory.toFile().list();
    for (int i = 0; names != null && i < names.length; i++) {
      delete(directory.resolve(names[i]));
    }
  }

  private void deleteAbandonedSiblings() {
    try (var siblings = Files.newDirectoryStream(root)) {
      for (var sibling : siblings) {
        var name = sibling.getFileName();
        if (name.toString().startsWith(PREFIX)
            && !LOCKED_NAMES.contains(name)
            && isAbandoned(sibling)) {
          delete(sibling);
        }
      }
    } catch (IOException | DirectoryIteratorException e) {
      // The clean-up is best effort: this job does not depend on it.
    }
  }

  /** Whether the process that created {@code directory} has exited. It must be another process. */
  public static boolean isUnlocked(Path directory) throws IOException {
    try (var channel = FileChannel.open(directory.resolve(LOCK), WRITE)) {
      return channel.tryLock() != null;
    }
  }

  private boolean isAbandoned(Path sibling) {
    try {
      return Files.getOwner(sibling, NOFOLLOW_LINKS).equals(Files.getOwner(path))
          && System.currentTimeMillis() - sibling.toFile().lastModified() >= MIN_STALE_AGE_MS
          && isUnlocked(sibling);
    } catch (IOException | OverlappingFileLockException e) {
      return false;
    }
  }
}
