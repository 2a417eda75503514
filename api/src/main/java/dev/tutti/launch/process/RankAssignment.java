package dev.tutti.launch.process;

import java.nio.file.Path;
import java.util.Optional;

/**
 * The rank, size and directory that {@code tutti run} assigns to a process. It is passed as a
 * system property, so that the rank's child processes do not inherit it.
 *
 * @param rank the first of the process's consecutive ranks
 * @param directory private to the job, and locked while the launcher is alive
 */
public record RankAssignment(int rank, int localRankCount, int size, Path directory) {
  private static final String PROPERTY = "dev.tutti.assignment";

  public RankAssignment(int rank, int size, Path directory) {
    this(rank, 1, size, directory);
  }

  public static Optional<RankAssignment> findCurrent() {
    String value = System.getProperty(PROPERTY);
    if (value == null) {
      return Optional.empty();
    }
    String[] fields = value.split(",", 4);
    return Optional.of(
        new RankAssignment(
            Integer.parseInt(fields[0]),
            Integer.parseInt(fields[1]),
            Integer.parseInt(fields[2]),
            Path.of(fields[3])));
  }

  /** Assigns {@code ranksPerJvm} ranks from the same first one, or as many as remain. */
  public RankAssignment withRanksPerJvm(int ranksPerJvm) {
    return new RankAssignment(rank, Math.min(ranksPerJvm, size - rank), size, directory);
  }

  public boolean isSharedJvm() {
    return localRankCount > 1;
  }

  public int getLastRank() {
    return rank + localRankCount - 1;
  }

  /** Names the process at the start of a sentence. */
  public String describeProcess() {
    return isSharedJvm() ? "The JVM of ranks " + rank + " to " + getLastRank() : "Rank " + rank;
  }

  /** The file to which the rank writes its {@link RankFailureReport}. */
  Path getFailureReportFile() {
    return directory.resolve("failure-" + rank);
  }

  public String toJvmFlag() {
    return "-D" + PROPERTY + "=" + rank + "," + localRankCount + "," + size + "," + directory;
  }
}
