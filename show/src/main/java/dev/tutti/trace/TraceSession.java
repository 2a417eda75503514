package dev.tutti.trace;

import dev.tutti.engine.state.OperationObserver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The lifecycle of one rank's trace log. */
public final class TraceSession {
  private final Path trace;
  private final int rankCount;
  private final int attemptIndex;
  private final TraceLog log;
  private final TraceLogWriter logWriter;

  /** Creates this rank's log for one attempt, and replaces an earlier one. */
  public TraceSession(Path trace, int rank, int rankCount, int attemptIndex) throws IOException {
    this.attemptIndex = attemptIndex;
    this.trace = trace;
    this.rankCount = rankCount;

    Files.createDirectories(TraceAssembler.getLogDirectory(trace));
    Files.write(TraceAssembler.getClaimFile(trace), new byte[0]);
    log =
        new TraceLog(
            TraceAssembler.getLogFile(trace, rank, attemptIndex), rankCount, findHostName());

    logWriter = new TraceLogWriter(log, rank);
  }

  public OperationObserver observer() {
    return logWriter;
  }

  /** InetAddress would query DNS, which can block. */
  private static String findHostName() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException _) {
      return System.getenv().getOrDefault("HOSTNAME", "");
    }
  }

  /** Closes the log of an attempt that another one follows; the engine must have stopped. */
  public void closeLog() {
    log.close();
  }

  /**
   * Closes the log of the last attempt; the engine must have stopped. If all ranks share the log
   * directory, the last one to finish assembles the trace.
   */
  public void finish() {
    log.close();
    try {
      for (int rank = 0; rank < rankCount; rank++) {
        if (!TraceLog.isClosed(TraceAssembler.getLogFile(trace, rank, attemptIndex))) {
          return;
        }
      }
      if (Files.deleteIfExists(TraceAssembler.getClaimFile(trace))) {
        TraceAssembler.assemble(trace);
      }
    } catch (IOException e) {
      // A failure to write the trace must not fail the job.
      System.getLogger("dev.tutti")
          .log(System.Logger.Level.WARNING, "Cannot assemble the trace: " + e.getMessage());
    }
  }
}
