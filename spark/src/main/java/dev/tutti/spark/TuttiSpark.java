package dev.tutti.spark;

import dev.tutti.TuttiException;
import java.util.List;
import java.util.Objects;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.jspecify.annotations.Nullable;

/** Runs a job whose ranks are the partitions of a Spark RDD or Dataset. Call it on the driver. */
public final class TuttiSpark {
  private TuttiSpark() {}

  /**
   * Runs {@code body} on all partitions of {@code rows} at once, as a barrier stage, and waits for
   * it to finish. If a task fails, all ranks run again from the start, in at most {@code
   * spark.stage.maxConsecutiveAttempts} attempts.
   *
   * @return the result of each rank, in rank order
   * @throws TuttiException if the application cannot run the job, or the last attempt failed; if a
   *     body threw, with that exception as its cause. A failure outside the job's tasks, such as
   *     that of an earlier stage or a cancellation, throws Spark's own exception
   */
  public static <T, R extends @Nullable Object> List<R> run(
      JavaRDD<T> rows, PartitionBody<T, R> body) {
    Objects.requireNonNull(body, "body");
    var requirements = new ClusterRequirements(rows.context());
    requirements.checkConfiguration();
    return new BarrierStage<>(rows, body, requirements).run();
  }

  /** As {@link #run(JavaRDD, PartitionBody)}, on the partitions of a Dataset. */
  public static <T, R extends @Nullable Object> List<R> run(
      Dataset<T> rows, PartitionBody<T, R> body) {
    Objects.requireNonNull(body, "body");
    var requirements = new ClusterRequirements(rows.sparkSession().sparkContext());
    // javaRDD() runs the query's shuffles, which may take long.
    requirements.checkConfiguration();
    return new BarrierStage<>(rows.javaRDD(), body, requirements).run();
  }
}
