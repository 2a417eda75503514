package dev.tutti.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;

/** Resolves paths in the source checkout, and runs external programs. */
final class Checkout {
  private Checkout() {}

  static Path resolvePath(String path) {
    return Path.of(System.getProperty("bench.checkout", ""), path).toAbsolutePath();
  }

  /** Runs a command with no input, and returns its output. */
  static String runCommand(List<String> command) {
    try {
      Process process =
          new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
      process.getOutputStream().close();
      String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      int exitCode = process.onExit().join().exitValue();
      if (exitCode != 0) {
        throw new IOException(String.join(" ", command) + " exited with code " + exitCode);
      }
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
