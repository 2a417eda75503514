package dev.tutti.internal.future;

import dev.tutti.engine.call.Failure;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The implementation of {@code dev.tutti.Futures}. */
public final class Combinators {
  private Combinators() {}

  public static CompletableFuture<Void> allOf(CompletableFuture<?>[] futures) {
    return combine(StageKind.ALL, futures, CompletableFuture::allOf);
  }

  public static CompletableFuture<Object> anyOf(CompletableFuture<?>[] futures) {
    return combine(StageKind.RELAY, futures, CompletableFuture::anyOf);
  }

  /** A future that has failed with {@code thrown}; reading it marks {@code failure} as read. */
  public static <T> CompletableFuture<T> createFailedFuture(
      CallbackScheduler scheduler, Throwable thrown, Failure failure) {
    Stage<T> stage = Stage.combine(scheduler, StageKind.RELAY, new TuttiFuture<?>[0]);
    stage.publish(
        null, new StageError(thrown, failure::markRead), CallbackScheduler.createTaskQueue());
    return stage;
  }

  private static <T> CompletableFuture<T> combine(
      StageKind kind,
      CompletableFuture<?>[] futures,
      Function<CompletableFuture<?>[], CompletableFuture<T>> outsideJobs) {
    CallbackScheduler scheduler = null;
    for (int i = futures.length - 1; i >= 0; i--) {
      if (futures[i] == null) {
        throw new NullPointerException("futures[" + i + "] is null");
      }
      scheduler = futures[i] instanceof TuttiFuture<?> own ? own.scheduler : scheduler;
    }
    // A rank with no future of Tutti's still needs the same kind of stage as its peers.
    scheduler = scheduler != null ? scheduler : CallbackScheduler.findCurrent();
    if (scheduler == null) {
      return outsideJobs.apply(futures);
    }
    var inputs = new TuttiFuture<?>[futures.length];
    for (int i = 0; i < futures.length; i++) {
      inputs[i] = ForeignFuture.adapt(scheduler, futures[i]);
    }
    return Stage.combine(scheduler, kind, inputs);
  }
}
