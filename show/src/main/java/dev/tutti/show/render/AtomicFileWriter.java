package dev.tutti.show.render;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** Replaces a file atomically, by writing a temporary file and renaming it. */
public final class AtomicFileWriter {
  /** Produces the content of the file. */
  @FunctionalInterface
  public interface ContentWriter {
    void writeTo(Writer out) throws IOException;
  }

  private AtomicFileWriter() {}

  /**
   * Throws if {@code file} cannot be written, so that callers fail before computing its content.
   */
  public static void checkWritable(Path file) throws IOException {
    Path directory = file.toAbsolutePath().getParent();
    if (directory == null || (Files.exists(file) && !Files.isRegularFile(file))) {
      throw new IOException("cannot write " + file + ": it is a directory or a device");
    }
    if (!Files.isDirectory(directory)) {
      throw new IOException("cannot write " + file + ": there is no directory " + directory);
    }
    if (!Files.isWritable(directory) || (Files.exists(file) && !Files.isWritable(file))) {
      throw new IOException("cannot write " + file + ": permission denied");
    }
  }

  public static void write(Path file, ContentWriter content) throws IOException {
    checkWritable(file);
    Path target = Files.exists(file) ? file.toRealPath() : file;
    Path temporaryFile = target.resolveSibling(".tutti-" + UUID.randomUUID());
    try {
      try (Writer out = Files.newBufferedWriter(temporaryFile)) {
        content.writeTo(out);
      }
      Files.move(temporaryFile, target, ATOMIC_MOVE);
    } catch (IOException e) {
      throw new IOException("cannot write " + file + ": " + e, e);
    } finally {
      Files.deleteIfExists(temporaryFile);
    }
  }
}
