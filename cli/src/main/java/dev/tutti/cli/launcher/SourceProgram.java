package dev.tutti.cli.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tutti.aeron.common.RankDirectory;
import dev.tutti.launch.check.PrivateDirectory;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * A {@code .java} file, compiled together with the source files that it references, and cached.
 *
 * <p>Each program has a directory in the cache. Its index lists the files that the last compilation
 * read, and their digest is the name of the class directory. That directory is immutable, so a job
 * can keep using it while its source is edited and run again.
 *
 * @param classDirectory the directory to put on the class path
 * @param mainClass the file's first class with a main method, or else its first class
 */
public record SourceProgram(Path classDirectory, String mainClass) {
  private static final Duration MAX_UNUSED_AGE = Duration.ofDays(60);

  /**
   * Compiles the file unless the cache has it.
   *
   * @param classPath what the file is compiled against, Tutti included
   * @throws IllegalArgumentException with the compiler's errors
   */
  public static SourceProgram compile(Path file, String classPath) throws IOException {
    return compile(file, classPath, false);
  }

  static synchronized SourceProgram compile(Path file, String classPath, boolean preview)
      throws IOException {
    List<Path> libraries = ResolvedProgram.expandClassPath(classPath);
    String cacheKey =
        ResolvedProgram.requireFile(file).toAbsolutePath() + " " + preview + " " + libraries;
    Path directory =
        Files.createDirectories(
            createCacheDirectory().resolve(computeDigest(cacheKey.getBytes(UTF_8))));
    // The lock serializes ranks that start together, so that only the first one compiles.
    try (var lock = FileChannel.open(directory.resolve("lock"), CREATE, WRITE);
        var _ = lock.lock()) {
      Files.setLastModifiedTime(directory, FileTime.from(Instant.now()));
      Optional<SourceProgram> cached = findCached(directory, libraries);
      return cached.isPresent()
          ? cached.get()
          : compileIntoCache(directory, file, libraries, preview);
    }
  }

  private static Optional<SourceProgram> findCached(Path directory, List<Path> libraries)
      throws IOException {
    try {
      List<String> index = Files.readAllLines(directory.resolve("index"));
      var sources = new ArrayList<String>();
      for (String source : index.stream().skip(1).toList()) {
        sources.add(Files.readString(Path.of(source)));
      }
      Path classDirectory = directory.resolve(digestInputs(sources, libraries));
      if (index.isEmpty() || !Files.isDirectory(classDirectory)) {
        return Optional.empty();
      }
      Files.setLastModifiedTime(classDirectory, FileTime.from(Instant.now()));
      return Optional.of(new SourceProgram(classDirectory, index.getFirst()));
    } catch (NoSuchFileException | CharacterCodingException _) {
      return Optional.empty();
    }
  }

  private static SourceProgram compileIntoCache(
      Path directory, Path file, List<Path> libraries, boolean preview) throws IOException {
    Path tempDirectory = Files.createTempDirectory(directory, "temp");
    try {
      var compilation = JavacCompilation.compile(file, libraries, preview, tempDirectory);
      Path classDirectory =
          directory.resolve(digestInputs(compilation.sources().values(), libraries));
      if (!Files.isDirectory(classDirectory)) {
        Files.move(tempDirectory, classDirectory, ATOMIC_MOVE);
      }
      var index = new ArrayList<>(List.of(compilation.mainClass()));
      compilation.sources().keySet().forEach(source -> index.add(source.toString()));
      Files.write(directory.resolve("index"), index);
      deleteExpiredEntries(directory);
      deleteExpiredEntries(createCacheDirectory());
      return new SourceProgram(classDirectory, compilation.mainClass());
    } finally {
      RankDirectory.delete(tempDirectory);
    }
  }

  /** Includes the libraries, because javac inlines their constants and resolves their overloads. */
  private static String digestInputs(Iterable<String> sources, List<Path> libraries)
      throws IOException {
    var inputs = new StringBuilder(Runtime.version().toString());
    sources.forEach(source -> inputs.append('\0').append(source));
    for (Path library : libraries) {
      if (Files.exists(library)) {
        try (var files = Files.walk(library)) {
          files
              .filter(file -> file.equals(library) || file.toString().endsWith(".class"))
              .map(Path::toFile)
              .filter(File::isFile)
              .forEach(file ->
                  inputs
                      .append('\0')
                      .append(file.lastModified())
                      .append(' ')
                      .append(file.length()));
        }
      }
    }
    return computeDigest(inputs.toString().getBytes(UTF_8));
  }

  private static String computeDigest(byte[] bytes) {
    return UUID.nameUUIDFromBytes(bytes).toString();
  }

  private static void deleteExpiredEntries(Path parent) throws IOException {
    long cutoffMillis = Instant.now().minus(MAX_UNUSED_AGE).toEpochMilli();
    try (var children = Files.list(parent)) {
      children
          .map(Path::toFile)
          .filter(directory -> directory.isDirectory() && directory.lastModified() < cutoffMillis)
          .forEach(directory -> RankDirectory.delete(directory.toPath()));
    }
  }

  /** Falls back to the temporary directory: containers often have no writable home directory. */
  private static Path createCacheDirectory() throws IOException {
    try {
      return PrivateDirectory.create(
          Path.of(
              System.getProperty(
                  "dev.tutti.cache", System.getProperty("user.home") + "/.cache/tutti"),
              "programs"));
    } catch (IOException _) {
      return PrivateDirectory.create(
          Path.of(
              System.getProperty("java.io.tmpdir"), "tutti.programs." + PrivateDirectory.USER_ID));
    }
  }
}
