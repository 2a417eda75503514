package dev.tutti.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.tutti.Job;
import dev.tutti.Plan;
import dev.tutti.TuttiException;
import dev.tutti.launch.Setting;
import dev.tutti.launch.Settings;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Starts jobs on real Aeron, with ranks as threads or as processes. */
public final class Jobs {
  private Jobs() {}

  public static void runThreads(int rankCount, String transport, Job.Body body) {
    Job.run(
        rankCount,
        Settings.DEFAULTS.with(Setting.TRANSPORT, transport).with(Setting.GRACE_PERIOD, "1"),
        body);
  }

  /** Returns the {@code tutti run} command for {@code main}, without program arguments. */
  public static Command createRunCommand(int rankCount, Class<?> main, Object... options) {
    return Command.tutti("run", "-n", rankCount, "-cp", System.getProperty("java.class.path"))
        .addArguments(options)
        .addArguments(main.getName());
  }

  /** All ranks must call it, since it runs the plan. */
  public static void assertRunsWithoutAllocating(Plan plan) {
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    int runCount = 100;
    long minAllocatedBytes = Long.MAX_VALUE;
    for (int batch = 0; batch < 100; batch++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int run = 0; run < runCount; run++) {
        plan.run();
      }
      minAllocatedBytes =
          Math.min(minAllocatedBytes, threads.getCurrentThreadAllocatedBytes() - before);
    }
    // An object takes at least 16 bytes. Only the batches that run periodic maintenance allocate.
    assertThat(minAllocatedBytes / runCount).isLessThan(8);
  }

  /** Waits for a future that must fail, and returns the cause. */
  public static TuttiException awaitFailure(CompletableFuture<?> future) {
    try {
      future.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof TuttiException cause) {
        return cause;
      }
      throw e;
    }
    throw new AssertionError("the operation succeeded");
  }
}
