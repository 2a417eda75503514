package dev.tutti.trace;

import dev.tutti.show.render.AtomicFileWriter;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The traces of the jobs in one run of a program: {@code run.json} for job 1, {@code
 * run.job-2.json} for job 2, and so on. They replace those of an earlier run.
 */
public record TraceSeries(Path firstTrace) {
  public static final int FIRST_JOB_NUMBER = 1;

  /** The traces of this JVM's jobs, since a file system's times may be coarse or skewed. */
  private static final Set<Path> RESERVED_TRACES = ConcurrentHashMap.newKeySet();

  public Path getTrace(int jobNumber) {
    return jobNumber == FIRST_JOB_NUMBER
        ? firstTrace
        : firstTrace.resolveSibling(getNamePrefix() + jobNumber + getExtension());
  }

  public void checkWritable() throws IOException {
    AtomicFileWriter.checkWritable(firstTrace);
  }

  /**
   * Returns the lowest job number that no process has used since {@code runStart}, and reserves it.
   */
  public int reserveJobNumber(Instant runStart) throws IOException {
    synchronized (RESERVED_TRACES) {
      int jobNumber = FIRST_JOB_NUMBER;
      while (!tryReserve(getTrace(jobNumber), runStart)) {
        jobNumber++;
      }
      if (jobNumber == FIRST_JOB_NUMBER) {
        removeLaterTracesOfEarlierRun(runStart);
      }
      return jobNumber;
    }
  }

  /** Deletes the logs of an earlier run, for a launcher that will call {@link #assembleAll}. */
  public void removeAllLogs() throws IOException {
    for (Path trace : findAllTraces()) {
      TraceAssembler.removeLogs(trace);
    }
  }

  /** Assembles every job that has logs; all ranks must have exited. Returns the traces written. */
  public List<Path> assembleAll() throws IOException {
    List<Path> assembled = new ArrayList<>();
    for (Path trace : findAllTraces()) {
      if (TraceAssembler.hasRankLog(trace)) {
        TraceAssembler.assemble(trace);
        assembled.add(trace);
      } else {
        TraceAssembler.removeLogs(trace);
      }
    }
    return assembled;
  }

  /**
   * Returns the traces after the first, in job order. Some may exist only as logs. Their numbers
   * are consecutive, so a file after a gap, such as one named after a Slurm job, is the user's own.
   */
  public List<Path> findLaterTraces() {
    return IntStream.iterate(FIRST_JOB_NUMBER + 1, jobNumber -> jobNumber + 1)
        .mapToObj(this::getTrace)
        .takeWhile(trace ->
            Files.isRegularFile(trace) || Files.isDirectory(TraceAssembler.getLogDirectory(trace)))
        .toList();
  }

  private List<Path> findAllTraces() {
    return Stream.concat(Stream.of(firstTrace), findLaterTraces().stream()).toList();
  }

  private void removeLaterTracesOfEarlierRun(Instant runStart) throws IOException {
    for (Path trace : findLaterTraces()) {
      if (!isUsed(trace, runStart)) {
        TraceAssembler.removeLogs(trace);
        Files.deleteIfExists(trace);
      }
    }
  }

  private static boolean tryReserve(Path trace, Instant runStart) throws IOException {
    // Read first: logs that appear later belong to a concurrent process.
    boolean hadLogs = TraceAssembler.hasLogs(trace);
    if (isUsed(trace, runStart)) {
      return false;
    } else if (hadLogs) {
      TraceAssembler.removeLogs(trace);
    }
    Files.createDirectories(TraceAssembler.getLogDirectory(trace));
    try {
      Files.createFile(TraceAssembler.getClaimFile(trace));
    } catch (FileAlreadyExistsException _) {
      return false;
    }
    RESERVED_TRACES.add(trace.toAbsolutePath());
    return true;
  }

  /** Tests the logs first, since they are removed only after the trace has been written. */
  private static boolean isUsed(Path trace, Instant runStart) throws IOException {
    Instant since = RESERVED_TRACES.contains(trace.toAbsolutePath()) ? Instant.MIN : runStart;
    return isModifiedAfter(TraceAssembler.getLogDirectory(trace), since)
        || isModifiedAfter(trace, since);
  }

  private static boolean isModifiedAfter(Path file, Instant time) throws IOException {
    try {
      return Files.getLastModifiedTime(file).toInstant().isAfter(time);
    } catch (NoSuchFileException _) {
      return false;
    }
  }

  private String getNamePrefix() {
    String name = firstTrace.getFileName().toString();
    return name.substring(0, name.length() - getExtension().length()) + ".job-";
  }

  private String getExtension() {
    String name = firstTrace.getFileName().toString();
    int dotIndex = name.lastIndexOf('.');
    return dotIndex > 0 ? name.substring(dotIndex) : "";
  }
}
