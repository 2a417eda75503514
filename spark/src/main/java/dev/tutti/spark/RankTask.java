package dev.tutti.spark;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tutti.Rendezvous;
import dev.tutti.TuttiException;
import dev.tutti.internal.job.JobRank;
import dev.tutti.launch.Settings;
import dev.tutti.launch.rendezvous.DefaultRendezvous;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.util.TaskInterruptListener;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.collection.Iterator;
import scala.jdk.javaapi.CollectionConverters;

/** Runs one rank in a task of a barrier stage. Spark offers those only through its Scala API. */
record RankTask<T, R extends @Nullable Object>(PartitionBody<T, R> body)
    implements Function1<Iterator<T>, Iterator<R>>, Serializable {
  private static final long KILL_TIMEOUT_SECONDS = 3;

  @Override
  public Iterator<R> apply(Iterator<T> rows) {
    ClusterRequirements.requireExecutorJvmFlag();
    var task = BarrierTaskContext.get();
    var killReason = new CompletableFuture<String>();
    task.addTaskInterruptListener(
        (TaskInterruptListener) (_, reason) -> killReason.complete(reason));
    // Spark does not interrupt a killed task, which would keep its slot until it returned.
    var rank = JobRank.joinUnlessCancelled(createRendezvous(task), Settings.load(), killReason);
    var _ =
        killReason.thenAcceptAsync(
            reason ->
                rank.abort(
                    "Spark killed the task of rank " + task.partitionId() + ": " + reason,
                    new TaskKilledException(reason)),
            Thread::startVirtualThread);
    var result = new ArrayList<R>(1);
    try {
      rank.runAndClose(
          world -> result.add(body.run(world, CollectionConverters.asJava(rows))), _ -> {});
    } catch (TuttiException e) {
      // Spark keeps only the first task's failure, and only the rank that threw has the cause.
      if (e.getKind() == TuttiException.Kind.RANK_FAILED
          && !e.getRanks().contains(task.partitionId())) {
        var _ = killReason.copy().completeOnTimeout("", KILL_TIMEOUT_SECONDS, SECONDS).join();
      }
      throw e;
    }
    return CollectionConverters.asScala(result.iterator());
  }

  private static Rendezvous createRendezvous(BarrierTaskContext task) {
    long hostCount =
        Arrays.stream(task.getTaskInfos())
            .map(info -> info.address().replaceFirst(":\\d+$", ""))
            .distinct()
            .count();
    return new DefaultRendezvous(
        task.partitionId(),
        task.numPartitions(),
        new BarrierExchange(task)::allGather,
        hostCount == 1,
        null);
  }
}
