package dev.tutti.launch.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.tutti.launch.check.PrivateDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;

/** The files through which {@code tutti run} requests one rank's {@link RankDiagnostics}. */
public record DiagnosticsFiles(RankAssignment assignment) {
  /** Called by the launcher. */
  public void writeRequest() throws IOException {
    PrivateDirectory.create(assignment.directory());
    Files.createFile(resolveFile("request"));
  }

  /** Called by the launcher. Empty until the rank has replied. */
  public Optional<String> readReply() throws IOException {
    try {
      return Optional.of(Files.readString(resolveFile("reply")));
    } catch (NoSuchFileException _) {
      return Optional.empty();
    }
  }

  /** Called periodically by the rank. */
  void replyIfRequested() {
    Path request = resolveFile("request");
    if (Files.exists(request)) {
      try {
        // Renaming consumes the request, and publishes the reply atomically.
        Files.write(request, RankDiagnostics.createReport().getBytes(UTF_8));
        Files.move(request, resolveFile("reply"), ATOMIC_MOVE);
      } catch (IOException _) {
        // The launcher reports the missing reply.
      }
    }
  }

  private Path resolveFile(String suffix) {
    return assignment.directory().resolve("diagnostics-" + assignment.rank() + "." + suffix);
  }
}
