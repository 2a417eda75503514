package dev.tutti.launch.process;

import java.lang.management.ManagementFactory;
import java.time.Instant;

/** When the program's run began: with {@code tutti run}, across all restarts, or with this JVM. */
public final class RunStart {
  private static final String PROPERTY = "dev.tutti.runStartMs";

  private RunStart() {}

  /** Returns the JVM flag that passes {@code time} to a rank. */
  public static String toJvmFlag(Instant time) {
    return "-D" + PROPERTY + "=" + time.toEpochMilli();
  }

  public static Instant getTime() {
    Long launcherTimeMs = Long.getLong(PROPERTY);
    // ProcessHandle's start time is up to a second early.
    return Instant.ofEpochMilli(
        launcherTimeMs != null
            ? launcherTimeMs
            : ManagementFactory.getRuntimeMXBean().getStartTime());
  }
}
