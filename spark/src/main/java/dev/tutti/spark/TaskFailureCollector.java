package dev.tutti.spark;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tutti.TuttiException;
import dev.tutti.TuttiException.Kind;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.spark.ExceptionFailure;
import org.apache.spark.ExecutorLostFailure;
import org.apache.spark.TaskFailedReason;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.StageInfo;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Finds the exception of the task that failed a barrier stage. The exception that Spark throws has
 * it only as text. One thread of Spark's delivers all events.
 */
final class TaskFailureCollector extends SparkListener {
  /** Spark drops events when their queue is full. */
  private static final long EVENT_TIMEOUT_SECONDS = 5;

  private final int rddId;
  private final CompletableFuture<@Nullable TuttiException> firstFailure =
      new CompletableFuture<>();
  private int jobId = -1;
  private int stageId = -1;

  /** Observes the stage that computes the RDD {@code rddId}. */
  TaskFailureCollector(int rddId) {
    this.rddId = rddId;
  }

  /** Call it once the Spark job has failed. Returns null if no task of the stage was the cause. */
  @Nullable TuttiException awaitFailure() {
    return firstFailure.completeOnTimeout(null, EVENT_TIMEOUT_SECONDS, SECONDS).join();
  }

  @Override
  public void onJobStart(SparkListenerJobStart event) {
    for (StageInfo stage : CollectionConverters.asJava(event.stageInfos())) {
      if (CollectionConverters.asJava(stage.rddInfos()).stream()
          .anyMatch(rdd -> rdd.id() == rddId)) {
        jobId = event.jobId();
        stageId = stage.stageId();
      }
    }
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd event) {
    if (event.stageId() == stageId && event.reason() instanceof TaskFailedReason reason) {
      firstFailure.complete(toException(event.taskInfo().partitionId(), reason));
    }
  }

  @Override
  public void onJobEnd(SparkListenerJobEnd event) {
    if (event.jobId() == jobId) {
      firstFailure.complete(null);
    }
  }

  private static TuttiException toException(int rank, TaskFailedReason reason) {
    Throwable thrown =
        reason instanceof ExceptionFailure failure && failure.exception().isDefined()
            ? failure.exception().get()
            : null;
    if (thrown instanceof TuttiException jobFailure) {
      // A body that lets a call's failure propagate fails the job with that call's kind and ranks.
      return jobFailure.getCause() instanceof CompletionException wrapper
              && wrapper.getCause() instanceof TuttiException callFailure
          ? new TuttiException(
              callFailure.getKind(),
              callFailure.getRanks(),
              String.valueOf(callFailure.getMessage()),
              wrapper)
          : jobFailure;
    }
    return new TuttiException(
        reason instanceof ExecutorLostFailure ? Kind.RANK_LOST : Kind.RANK_FAILED,
        List.of(rank),
        "The task of rank %d failed: %s"
            .formatted(rank, thrown == null ? reason.toErrorString() : thrown),
        thrown);
  }
}
