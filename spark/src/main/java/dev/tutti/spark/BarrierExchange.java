package dev.tutti.spark;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tutti.TuttiException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.apache.spark.BarrierTaskContext;

/**
 * Exchanges the ranks' bootstrap records through the driver.
 *
 * <p>Spark's {@code allGather} sleeps for a second between checks for the driver's reply, and an
 * interrupt only makes it check earlier. It therefore runs on a thread of its own, which this class
 * interrupts during that sleep and at no other call. That saves a second in every job.
 */
final class BarrierExchange {
  private static final long MIN_POLL_INTERVAL_MS = 4;
  private static final long MAX_POLL_INTERVAL_MS = 200;

  private final BarrierTaskContext task;

  BarrierExchange(BarrierTaskContext task) {
    this.task = task;
  }

  /** Has no timeout, since another task may first have to compute and cache its partition. */
  List<String> allGather(String bootstrapRecord) {
    var records = new FutureTask<>(() -> List.of(task.allGather(bootstrapRecord)));
    Thread thread = Thread.ofPlatform().daemon().name("tutti-spark-rendezvous").start(records);
    long intervalMs = MIN_POLL_INTERVAL_MS;
    while (true) {
      try {
        return records.get(intervalMs, MILLISECONDS);
      } catch (TimeoutException _) {
        if (isSleepingInBarrier(thread)) {
          thread.interrupt();
        }
        intervalMs = Math.min(intervalMs + intervalMs / 4, MAX_POLL_INTERVAL_MS);
      } catch (ExecutionException e) {
        throw createFailure(e.getCause() == null ? e : e.getCause());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw createFailure(e);
      }
    }
  }

  private static boolean isSleepingInBarrier(Thread thread) {
    return thread.getState() == Thread.State.TIMED_WAITING
        && Arrays.stream(thread.getStackTrace())
            .map(StackTraceElement::getClassName)
            .filter(name -> !name.equals(Thread.class.getName()))
            .limit(1)
            .anyMatch(BarrierTaskContext.class.getName()::equals);
  }

  private static TuttiException createFailure(Throwable cause) {
    return new TuttiException(
        TuttiException.Kind.STARTUP,
        List.of(),
        "The tasks could not exchange their bootstrap records: " + cause,
        cause);
  }
}
