package dev.tutti.trace;

import dev.tutti.show.Picture;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Assembles and renders traces. While a job runs, each rank writes a log in a directory next to the
 * trace file. However the job ends, the logs are then merged into that file and deleted.
 */
public final class TraceAssembler {
  private static final Pattern LOG_NAME =
      Pattern.compile("rank-(\\d{1,5})(?:\\.attempt-(\\d{1,9}))?\\.log");

  private static final String LOG_DIRECTORY_SUFFIX = ".ranks";

  private TraceAssembler() {}

  /** Returns whether {@code trace} has logs that have not been assembled. */
  public static boolean hasLogs(Path trace) {
    return Files.isDirectory(getLogDirectory(trace));
  }

  /** Writes the trace of a job that has just ended, and removes its logs. */
  static void assemble(Path trace) throws IOException {
    TraceFile.write(mergeLogs(trace, Instant.now()), trace);
    removeLogs(trace);
  }

  /** Writes the trace so far and keeps the logs, since their job may still be running. */
  public static void snapshot(Path trace) throws IOException {
    TraceFile.write(mergeLogs(trace, null), trace);
  }

  /** Draws the whole job. */
  public static Picture render(Path trace) throws IOException {
    return new TraceRenderer(TraceFile.read(trace), trace.getFileName().toString()).renderJob();
  }

  /** Draws the steps of one operation. {@code operation} counts from 1. */
  public static Picture render(Path trace, int operation) throws IOException {
    return new TraceRenderer(TraceFile.read(trace), trace.getFileName().toString())
        .renderOperation(operation);
  }

  /** A job that has failed to start has a log directory, but no log. */
  static boolean hasRankLog(Path trace) throws IOException {
    return !findLogs(trace).isEmpty();
  }

  static Path getLogDirectory(Path trace) {
    return trace.resolveSibling(trace.getFileName() + LOG_DIRECTORY_SUFFIX);
  }

  /** The process that succeeds in deleting this file assembles the trace. */
  static Path getClaimFile(Path trace) {
    return getLogDirectory(trace).resolve("unassembled");
  }

  static Path getLogFile(Path trace, int rank, int attemptIndex) {
    String attempt = attemptIndex == 0 ? "" : ".attempt-" + attemptIndex;
    return getLogDirectory(trace).resolve("rank-" + rank + attempt + ".log");
  }

  /** If {@code end} is not null, the last attempt's unfinished operations extend to that time. */
  private static List<JobTrace> mergeLogs(Path trace, @Nullable Instant end) throws IOException {
    var merger = new LogMerger();
    for (var attempt : findLogs(trace).entrySet()) {
      merger.addAttempt(attempt.getKey(), attempt.getValue());
    }
    List<JobTrace> attempts = merger.finish(end);
    if (attempts.isEmpty()) {
      throw new IOException("no valid rank log for the trace " + trace);
    }
    return attempts;
  }

  /** Returns the logs by attempt and rank. */
  private static SortedMap<Integer, SortedMap<Integer, Path>> findLogs(Path trace)
      throws IOException {
    SortedMap<Integer, SortedMap<Integer, Path>> logs = new TreeMap<>();
    if (hasLogs(trace)) {
      try (Stream<Path> files = Files.list(getLogDirectory(trace))) {
        for (Path file : files.toList()) {
          Matcher name = LOG_NAME.matcher(file.getFileName().toString());
          if (name.matches()) {
            int attemptIndex = name.group(2) == null ? 0 : Integer.parseInt(name.group(2));
            logs.computeIfAbsent(attemptIndex, _ -> new TreeMap<>())
                .put(Integer.valueOf(name.group(1)), file);
          }
        }
      }
    }
    return logs;
  }

  static void removeLogs(Path trace) throws IOException {
    for (var attempt : findLogs(trace).values()) {
      for (Path log : attempt.values()) {
        Files.deleteIfExists(log);
      }
    }
    try {
      if (hasLogs(trace)) {
        Files.deleteIfExists(getClaimFile(trace));
        Files.deleteIfExists(getLogDirectory(trace));
      }
    } catch (DirectoryNotEmptyException _) {
      // Keep a directory that contains files Tutti did not create.
    }
  }
}
