package dev.tutti.launch.process;

import dev.tutti.aeron.common.RankDirectory;
import java.io.IOException;
import java.util.concurrent.locks.LockSupport;

/**
 * A rank's thread that answers the diagnostics requests of {@code tutti run}, and terminates the
 * rank if the launcher dies.
 */
public final class LauncherMonitor {
  private static final String PID_PROPERTY = "dev.tutti.launcherPid";
  private static final long POLL_INTERVAL_NS = 250_000_000;

  private LauncherMonitor() {}

  /** Returns the JVM flag that identifies the calling process as a rank's launcher. */
  public static String getLauncherFlag() {
    return "-D" + PID_PROPERTY + "=" + ProcessHandle.current().pid();
  }

  static void start(RankAssignment assignment) {
    Thread.ofPlatform()
        .daemon()
        .name("tutti-launcher-watch")
        .start(() -> monitorLauncher(assignment));
  }

  private static void monitorLauncher(RankAssignment assignment) {
    var diagnostics = new DiagnosticsFiles(assignment);
    for (boolean alive = true; alive; ) {
      try {
        diagnostics.replyIfRequested();
        JobFailureFlag.exitIfSetWhileJoining(assignment.directory());
        alive = isLauncherAlive(assignment);
      } catch (OutOfMemoryError _) {
        // The program may recover from the same error, so this thread must survive it.
      }
      LockSupport.parkNanos(alive ? POLL_INTERVAL_NS : 0);
    }
    // A launcher that is killed cannot clean up, so its ranks do.
    try {
      ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
      RankDirectory.delete(assignment.directory());
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  /** Synchronized, since overlapping attempts to lock one file in a JVM throw. */
  static synchronized boolean isLauncherAlive(RankAssignment assignment) {
    try {
      return !RankDirectory.isUnlocked(assignment.directory());
    } catch (IOException _) {
      // The lock file was deleted, by another rank or by systemd's RemoveIPC. An orphan has a new
      // parent.
      long launcherPid = Long.getLong(PID_PROPERTY, 0);
      return ProcessHandle.current()
          .parent()
          .map(parent -> parent.pid() == launcherPid)
          .orElse(true);
    }
  }
}
