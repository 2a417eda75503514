package dev.tutti.launch.process;

import dev.tutti.TuttiException;
import dev.tutti.launch.check.LaunchException;
import dev.tutti.launch.check.PrivateDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * A file by which {@code tutti run} announces that a rank has failed. A rank that is still joining
 * the job has no other way to learn that, and would wait for the whole grace period.
 */
public final class JobFailureFlag {
  private static final String FILE_NAME = "failed";

  private static final AtomicInteger JOINING_RANK_COUNT = new AtomicInteger();
  private static volatile boolean exiting;

  private JobFailureFlag() {}

  /** Called by the launcher. */
  public static void set(Path jobDirectory) {
    try {
      Files.write(PrivateDirectory.create(jobDirectory).resolve(FILE_NAME), new byte[0]);
    } catch (IOException | LaunchException _) {
      // The ranks are terminated after the grace period instead.
    }
  }

  /** Called by the launcher, if the job turns out to be elastic. */
  public static void clear(Path jobDirectory) throws IOException {
    Files.deleteIfExists(jobDirectory.resolve(FILE_NAME));
  }

  /** Runs {@code join}. The JVM exits if the flag is set before it returns. */
  public static <T> T joinOrExit(Supplier<T> join) {
    JOINING_RANK_COUNT.incrementAndGet();
    try {
      return join.get();
    } finally {
      JOINING_RANK_COUNT.decrementAndGet();
    }
  }

  /** Called periodically by the rank. */
  static void exitIfSetWhileJoining(Path jobDirectory) {
    if (!exiting && JOINING_RANK_COUNT.get() > 0 && Files.exists(jobDirectory.resolve(FILE_NAME))) {
      exiting = true;
      var failure =
          new TuttiException(
              TuttiException.Kind.STARTUP, List.of(), "Another rank failed at start-up", null);
      // The caller must keep watching the launcher while the shutdown hooks run.
      Thread.ofPlatform()
          .name("tutti-startup-exit")
          .start(() -> RankFailureReport.reportAndExit(failure));
    }
  }
}
