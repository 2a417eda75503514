package dev.tutti.cli.launcher;

import java.io.IOException;
import java.util.Optional;

/** A failed write to standard output or standard error. */
public record OutputFailure(String streamName, IOException cause) {
  /** The exit code that a shell reports for a process terminated by SIGPIPE. */
  private static final int BROKEN_PIPE_EXIT_CODE = 128 + 13;

  public int getExitCode() {
    return isBrokenPipe() ? BROKEN_PIPE_EXIT_CODE : 1;
  }

  /** Empty if the reader has exited, as {@code head} does: by convention that is not reported. */
  public Optional<String> getMessage() {
    return isBrokenPipe()
        ? Optional.empty()
        : Optional.of("Cannot write to " + streamName + ": " + cause.getMessage());
  }

  private boolean isBrokenPipe() {
    return "Broken pipe".equals(cause.getMessage());
  }
}
