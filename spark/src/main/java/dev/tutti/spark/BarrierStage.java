package dev.tutti.spark;

import dev.tutti.TuttiException;
import dev.tutti.TuttiException.Kind;
import java.io.NotSerializableException;
import java.lang.System.Logger.Level;
import java.util.List;
import org.apache.spark.SparkException;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.scheduler.BarrierJobAllocationFailed;
import org.apache.spark.scheduler.BarrierJobUnsupportedRDDChainException;
import org.jspecify.annotations.Nullable;
import scala.reflect.ClassTag;

/**
 * Submits a job's stage from the driver, and retries it, since Spark never retries a barrier stage
 * that returns results.
 */
final class BarrierStage<T, R extends @Nullable Object> {
  private final JavaRDD<T> rows;
  private final PartitionBody<T, R> body;
  private final ClusterRequirements requirements;

  BarrierStage(JavaRDD<T> rows, PartitionBody<T, R> body, ClusterRequirements requirements) {
    this.rows = rows;
    this.body = body;
    this.requirements = requirements;
  }

  List<R> run() {
    int maxAttemptCount = rows.context().getConf().getInt("spark.stage.maxConsecutiveAttempts", 4);
    requirements.awaitSlots(rows);
    for (int attemptNumber = 1; ; attemptNumber++) {
      try {
        return runAttempt();
      } catch (BarrierJobUnsupportedRDDChainException _) {
        throw ClusterRequirements.createStartupException(
            "Spark cannot run all partitions at once after coalesce, union or another operation that"
                + " changes their number without a shuffle. End with repartition("
                + rows.getNumPartitions()
                + ")");
      } catch (TuttiException failure) {
        if (attemptNumber >= maxAttemptCount || isDeterministic(failure)) {
          throw failure;
        }
        System.getLogger("dev.tutti")
            .log(
                Level.WARNING,
                "Attempt %d of %d failed, so all ranks run again: %s"
                    .formatted(attemptNumber, maxAttemptCount, failure.getMessage()));
        awaitSlotsForRetry(failure);
      }
    }
  }

  /** If a lost executor is not replaced, the loss is the error that the caller needs to see. */
  private void awaitSlotsForRetry(TuttiException failure) {
    try {
      requirements.awaitSlots(rows);
    } catch (TuttiException shortage) {
      failure.addSuppressed(shortage);
      throw failure;
    }
  }

  private List<R> runAttempt() throws BarrierJobUnsupportedRDDChainException {
    JavaRDD<R> results =
        rows.rdd()
            .barrier()
            .mapPartitions(new RankTask<>(body), false, ClassTag.<R>apply(Object.class))
            .toJavaRDD();
    var listener = new TaskFailureCollector(results.id());
    rows.context().addSparkListener(listener);
    try {
      return results.collect();
    } catch (Exception e) { // Scala throws the checked SparkException without declaring it.
      boolean submitted = e instanceof SparkException && !(e instanceof BarrierJobAllocationFailed);
      TuttiException failure = submitted ? listener.awaitFailure() : null;
      if (failure != null) {
        // The cause has the executor's stack trace.
        throw new TuttiException(
            failure.getKind(),
            failure.getRanks(),
            String.valueOf(failure.getMessage()),
            failure.getCause());
      }
      throw e;
    } finally {
      rows.context().removeSparkListener(listener);
    }
  }

  /** Whether another attempt would only repeat {@code failure}. */
  private static boolean isDeterministic(TuttiException failure) {
    return failure.getKind() == Kind.MISMATCH
        || failure.getKind() == Kind.DEADLOCK
        || failure.getCause() instanceof NotSerializableException;
  }
}
