package dev.tutti.internal.future;

import java.util.Queue;
import java.util.concurrent.CompletionStage;

/** Stands for a future that is not this rank's, as an input of a stage. */
final class ForeignFuture<T> extends TuttiFuture<T> {
  final CompletionStage<T> source;

  private ForeignFuture(CallbackScheduler scheduler, CompletionStage<T> source) {
    super(scheduler);
    this.source = source;
  }

  /** Returns {@code stage} itself if it is one of the scheduler's futures. */
  static <T> TuttiFuture<T> adapt(CallbackScheduler scheduler, CompletionStage<T> stage) {
    if (stage instanceof TuttiFuture<T> own && own.scheduler == scheduler) {
      return own;
    }
    var future = new ForeignFuture<>(scheduler, stage);
    var _ =
        stage.handle((value, thrown) -> {
          Queue<ReadyTask> ready = CallbackScheduler.createTaskQueue();
          future.publish(value, thrown == null ? null : StageError.createRead(thrown), ready);
          // On a callback thread, since this thread's stack may be deep in the JDK's recursion.
          scheduler.runAll(ready, _ -> false);
          return null;
        });
    return future;
  }

  @Override
  ParentCall getParentCall() {
    return new ParentCall(null, ParentCall.NO_ID);
  }

  @Override
  boolean carriesMessage() {
    return false;
  }

  @Override
  void await(long timeoutNs, boolean interruptible) {
    scheduler.await(this, timeoutNs, interruptible);
  }
}
