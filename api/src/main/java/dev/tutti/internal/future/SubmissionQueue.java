package dev.tutti.internal.future;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import org.jspecify.annotations.Nullable;

/**
 * The ready stages for one executor. One thread at a time submits them, so an executor with a
 * single thread gets the callbacks of a future in the same order on every rank.
 */
final class SubmissionQueue implements ReadyTask {
  private final CallbackScheduler scheduler;
  private final Executor executor;
  private final Stage<?> firstStage;
  private final Queue<Stage<?>> stages = new ArrayDeque<>(2);

  SubmissionQueue(CallbackScheduler scheduler, Executor executor, Stage<?> firstStage) {
    this.scheduler = scheduler;
    this.executor = executor;
    this.firstStage = firstStage;
    stages.add(firstStage);
  }

  /** Needs the scheduler's lock. */
  void add(Stage<?> stage) {
    stages.add(stage);
  }

  boolean startsWith(Stage<?> stage) {
    return firstStage == stage;
  }

  @Override
  public boolean mayBlock() {
    return executor != ForkJoinPool.commonPool();
  }

  @Override
  public @Nullable Waiter getWaiter() {
    return firstStage.getWaiter();
  }

  @Override
  public void run(Queue<ReadyTask> ready) {
    while (!removeIfEmpty()) {
      Submission submission;
      synchronized (scheduler.lock) {
        submission = new Submission(stages.remove(), ready);
      }
      try {
        executor.execute(submission);
      } catch (RuntimeException | Error e) {
        if (!submission.ranInline) {
          submission.stage.failWith(e, ready);
        }
      }
      submission.submitter = null;
      if (submission.ranInline) {
        return;
      }
    }
  }

  private boolean removeIfEmpty() {
    synchronized (scheduler.lock) {
      if (stages.isEmpty()) {
        scheduler.removeSubmissionQueue(executor);
      }
      return stages.isEmpty();
    }
  }

  private final class Submission implements Runnable {
    final Stage<?> stage;
    final Queue<ReadyTask> submittersTasks;
    @Nullable Thread submitter = Thread.currentThread();
    boolean ranInline;

    Submission(Stage<?> stage, Queue<ReadyTask> submittersTasks) {
      this.stage = stage;
      this.submittersTasks = submittersTasks;
    }

    @Override
    public void run() {
      if (Thread.currentThread() != submitter) {
        scheduler.run(stage, _ -> true);
        return;
      }
      // The executor runs tasks in its caller, so another thread must submit the rest.
      ranInline = true;
      if (!removeIfEmpty()) {
        scheduler.runOnCallbackThread(SubmissionQueue.this);
      }
      stage.run(submittersTasks);
    }
  }
}
