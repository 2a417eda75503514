package dev.tutti.cli.launcher;

import dev.tutti.aeron.AeronTransport;
import dev.tutti.aeron.common.RankDirectory;
import dev.tutti.launch.Setting;
import dev.tutti.launch.Settings;
import dev.tutti.launch.access.SettingsAccess;
import dev.tutti.launch.check.FileDescriptorLimit;
import dev.tutti.launch.check.JvmFlags;
import dev.tutti.launch.process.LauncherMonitor;
import dev.tutti.launch.process.RankAssignment;
import dev.tutti.launch.process.RankOutput;
import dev.tutti.launch.process.RunStart;
import dev.tutti.select.AlgorithmSelector;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs a program as a job of JVMs on this host. */
public final class Launcher {
  private static final int MAX_RANK_COUNT = 256;

  /** The share of memory for all heaps. The rest is for shared memory and JVM overhead. */
  private static final double TOTAL_HEAP_PERCENT = 70;

  /** For the lock file, and for the pipes that the JDK holds while it spawns a process. */
  private static final int SPAWN_DESCRIPTOR_COUNT = 12;

  private final int rankCount;
  private final RankJvm jvm;
  private final Instant startTime = Instant.now();
  private boolean labelled;
  private int maxRestartCount;
  private @Nullable Duration timeout;
  private Runnable onJobEnd = () -> {};

  public Launcher(int rankCount, RankJvm jvm) {
    requireRankCount(rankCount);
    this.rankCount = rankCount;
    this.jvm = jvm;
  }

  /** Throws {@link IllegalArgumentException} unless one host can run {@code rankCount} ranks. */
  public static void requireRankCount(int rankCount) {
    if (rankCount < 1 || rankCount > MAX_RANK_COUNT) {
      throw new IllegalArgumentException(
          "The number of ranks must be from 1 to " + MAX_RANK_COUNT + ", not " + rankCount);
    }
  }

  /** Returns the command line that starts {@code tutti} as a child process. */
  public static List<String> getTuttiCommand() {
    var command = new ArrayList<>(List.of(RankJvm.JAVA_EXECUTABLE, "-XX:+UseSerialGC"));
    command.addAll(JvmFlags.ACCESS);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), "dev.tutti.cli.Tutti"));
    return command;
  }

  /** Sets whether each line of output is prefixed with its rank. */
  public void setLabelled(boolean labelled) {
    this.labelled = labelled;
  }

  public void setTimeout(Duration timeout) {
    if (!timeout.isPositive()) {
      throw new IllegalArgumentException(
          "The timeout must be positive, but is " + timeout.toMillis() + " ms");
    }
    this.timeout = timeout;
  }

  /** Sets how many times in all a lost rank is replaced, or a failed job is started again. */
  public void setMaxRestartCount(int maxRestartCount) {
    if (maxRestartCount < 0) {
      throw new IllegalArgumentException(
          "--max-restarts must be 0 or more, not " + maxRestartCount);
    }
    this.maxRestartCount = maxRestartCount;
  }

  /** {@link #run} calls {@code action} after all ranks have exited, even during JVM shutdown. */
  public void setOnJobEnd(Runnable action) {
    this.onJobEnd = action;
  }

  /**
   * Runs the job, and returns when none of its processes or files remain. Rank 0 reads this
   * process's standard input.
   *
   * @param program a {@code .java} file, a jar or a class
   * @return 0, or the exit code of the rank that failed first
   * @throws IllegalArgumentException if a setting is invalid, or the program is missing or does not
   *     compile
   */
  public int run(String program, List<String> arguments) throws IOException, InterruptedException {
    Settings settings = jvm.loadSettings();
    validateSelection(settings);
    ResolvedProgram resolved = jvm.resolveProgram(program);
    FileDescriptorLimit.requireAvailable(
        SPAWN_DESCRIPTOR_COUNT + 2 * rankCount, "Starting " + rankCount + " ranks");
    var multiplexer =
        new OutputMultiplexer(
            new FileOutputStream(FileDescriptor.out),
            new FileOutputStream(FileDescriptor.err),
            labelled);
    var restartBudget = new RestartBudget(maxRestartCount, multiplexer);
    JobTimeout jobTimeout = timeout == null ? null : new JobTimeout(timeout, System.nanoTime());
    while (true) {
      try (var supervisor =
              new JobSupervisor(
                  assignment -> createProcessBuilder(assignment, resolved, arguments),
                  multiplexer,
                  restartBudget,
                  settings);
          var directory = new RankDirectory(AeronTransport.getDefaultRoot())) {
        int exitCode = runJob(supervisor, directory, jobTimeout);
        if (!supervisor.isRestartable()
            || restartBudget.isExhausted()
            || (jobTimeout != null && jobTimeout.getRemainingNs() <= 0)) {
          return exitCode;
        }
      }
      restartBudget.recordRestart("the job");
    }
  }

  private int runJob(
      JobSupervisor supervisor, RankDirectory directory, @Nullable JobTimeout timeout)
      throws IOException, InterruptedException {
    try {
      return supervisor.runJob(rankCount, directory.getPath(), timeout);
    } finally {
      supervisor.terminateRanks();
      onJobEnd.run();
    }
  }

  private ProcessBuilder createProcessBuilder(
      RankAssignment assignment, ResolvedProgram program, List<String> arguments) {
    var flags =
        new ArrayList<>(
            List.of(
                assignment.toJvmFlag(),
                LauncherMonitor.getLauncherFlag(),
                RunStart.toJvmFlag(startTime),
                "-XX:MaxRAMPercentage="
                    + TOTAL_HEAP_PERCENT * assignment.localRankCount() / rankCount));
    if (labelled && assignment.isSharedJvm()) {
      flags.add(RankOutput.LABEL_FLAG);
    }
    return jvm.createProcessBuilder(program, arguments, flags, assignment::rank);
  }

  /** Rejects an invalid algorithm spec or selection table before any rank starts. */
  private static void validateSelection(Settings settings) {
    if (settings.text(Setting.TABLE).isPresent() || !settings.using().isEmpty()) {
      var _ = AlgorithmSelector.of(SettingsAccess.getTable(settings), settings.using());
    }
  }
}
