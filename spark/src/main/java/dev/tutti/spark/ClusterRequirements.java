package dev.tutti.spark;

import dev.tutti.TuttiException;
import dev.tutti.launch.check.JvmFlags;
import dev.tutti.launch.check.LaunchException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.resource.ResourceProfile;

/** Checks that a Spark application can run a job, and otherwise says what to set. */
final class ClusterRequirements {
  /** Spark passes Tutti's other flags itself. */
  static final String JVM_FLAG = "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED";

  static final String SLOT_TIMEOUT_KEY = "spark.scheduler.maxRegisteredResourcesWaitingTime";

  private static final Duration SLOT_POLL_INTERVAL = Duration.ofMillis(50);

  private final SparkContext context;
  private final SparkConf conf;

  ClusterRequirements(SparkContext context) {
    this.context = context;
    this.conf = context.getConf();
  }

  /** Checks what does not depend on the rows. */
  void checkConfiguration() {
    if (context.isLocal()) {
      requireJvmFlag(
          "the driver's JVM, which runs the tasks in local mode. Pass it to java, or to"
              + " spark-submit with --driver-java-options");
    } else if (conf.getBoolean("spark.dynamicAllocation.enabled", false)) {
      throw createStartupException(
          "Tutti runs all partitions at once, which Spark does not support with dynamic allocation."
              + " Set spark.dynamicAllocation.enabled=false, and request a fixed number of"
              + " executors with spark.executor.instances, or with spark.cores.max on a standalone"
              + " cluster");
    } else if (!conf.get("spark.executor.extraJavaOptions", "").contains(JVM_FLAG)) {
      // The flag has other sources, such as JAVA_TOOL_OPTIONS, so only an executor can tell.
      awaitSlots(1, context.resourceProfileManager().defaultResourceProfile());
      JavaSparkContext.fromSparkContext(context)
          .parallelize(List.of(0), 1)
          .flatMap(_ -> findExecutorErrors().iterator())
          .collect()
          .forEach(error -> {
            throw error;
          });
    }
  }

  /** Returns the error instead of throwing it, since Spark would retry the task. */
  private static List<TuttiException> findExecutorErrors() {
    try {
      requireExecutorJvmFlag();
      return List.of();
    } catch (TuttiException e) {
      return List.of(e);
    }
  }

  static void requireExecutorJvmFlag() {
    requireJvmFlag(
        "every executor. Add it to spark.executor.extraJavaOptions, for example with spark-submit"
            + " --conf spark.executor.extraJavaOptions="
            + JVM_FLAG);
  }

  private static void requireJvmFlag(String locationAndRemedy) {
    try {
      JvmFlags.requireEssential();
    } catch (LaunchException _) {
      throw createStartupException("Tutti needs the flag " + JVM_FLAG + " in " + locationAndRemedy);
    }
  }

  /** Waits for a task slot for each partition. Spark's own check takes ten minutes to fail. */
  void awaitSlots(JavaRDD<?> rows) {
    ResourceProfile profile = rows.getResourceProfile();
    awaitSlots(
        rows.getNumPartitions(),
        profile == null ? context.resourceProfileManager().defaultResourceProfile() : profile);
  }

  private void awaitSlots(int partitionCount, ResourceProfile profile) {
    int slotCount = context.maxNumConcurrentTasks(profile);
    if (slotCount >= partitionCount) {
      return;
    }
    int maxSlotCount = context.isLocal() ? slotCount : computeMaxSlotCount(profile);
    if (maxSlotCount < partitionCount) {
      throw createStartupException(describeSlotShortage(partitionCount, maxSlotCount));
    }
    var timeout = Duration.ofMillis(conf.getTimeAsMs(SLOT_TIMEOUT_KEY, "30s"));
    System.getLogger("dev.tutti")
        .log(
            Level.INFO,
            "Waiting up to %d s for executors: %d of %d task slots are registered"
                .formatted(timeout.toSeconds(), slotCount, partitionCount));
    long deadlineNs = System.nanoTime() + timeout.toNanos();
    while ((slotCount = context.maxNumConcurrentTasks(profile)) < partitionCount) {
      if (System.nanoTime() - deadlineNs > 0) {
        throw createStartupException(
            "%s. If executors need more than %d s to start, increase %s"
                .formatted(
                    describeSlotShortage(partitionCount, slotCount),
                    timeout.toSeconds(),
                    SLOT_TIMEOUT_KEY));
      }
      try {
        Thread.sleep(SLOT_POLL_INTERVAL);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new TuttiException(
            TuttiException.Kind.STARTUP, List.of(), "Interrupted while waiting for executors", e);
      }
    }
  }

  /** An upper bound on the slots of all requested executors, or MAX_VALUE if none is known. */
  private int computeMaxSlotCount(ResourceProfile profile) {
    double coreCount =
        isStandalone()
            ? getLimit("spark.cores.max")
            : getLimit("spark.executor.instances") * getLimit("spark.executor.cores");
    var taskCpus = profile.taskResourcesJMap().get(ResourceProfile.CPUS());
    return taskCpus == null ? Integer.MAX_VALUE : (int) (coreCount / taskCpus.amount() + 1e-6);
  }

  private double getLimit(String key) {
    return conf.getDouble(key, Double.POSITIVE_INFINITY);
  }

  private boolean isStandalone() {
    return context.master().startsWith("spark://");
  }

  private String describeSlotShortage(int partitionCount, int slotCount) {
    String remedy =
        context.isLocal()
            ? "set spark.master to local[N] with more threads"
            : isStandalone()
                ? "increase spark.cores.max or the workers' cores"
                : "increase spark.executor.instances or spark.executor.cores";
    return ("Tutti runs all partitions at once, so it needs %d task slots, but the application has"
            + " %d. To add slots, %s, or decrease spark.task.cpus%s")
        .formatted(
            partitionCount,
            slotCount,
            remedy,
            slotCount == 0
                ? ""
                : ". To use fewer, call repartition(" + slotCount + ") on the rows");
  }

  static TuttiException createStartupException(String message) {
    return new TuttiException(TuttiException.Kind.STARTUP, List.of(), message, null);
  }
}
