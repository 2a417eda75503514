package dev.tutti.internal.job;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.TuttiException;
import dev.tutti.internal.job.AttemptStarter.StartedAttempt;
import java.io.InterruptedIOException;
import java.nio.channels.ClosedByInterruptException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the body of an elastic job once, and tells a loss from any other failure. */
record AttemptRunner(
    ElasticMembership membership, Job.ElasticBody body, Consumer<TuttiException> exitJvm) {
  private static final int MAX_CAUSE_DEPTH = 100;

  /** Returns null on success. Only a failure of kind {@code RANK_LOST} allows another attempt. */
  @Nullable TuttiException runAttempt(StartedAttempt started) {
    JobRank rank = started.rank();
    var _ =
        membership
            .getLossFuture()
            .thenAcceptAsync(rank::abort, Thread.ofPlatform().daemon().name("tutti-abort")::start);
    var thrownByBody = new AtomicReference<Throwable>();
    var bodyEnded = new CompletableFuture<Boolean>();
    try {
      rank.runAndClose(
          world -> runBody(world, started, thrownByBody),
          failure -> {
            // After a loss the job goes on, and waits for this rank as it would for a slow one.
            if (failure.getKind() != TuttiException.Kind.RANK_LOST || awaitStopOr(bodyEnded)) {
              var _ = rank.release();
              exitJvm.accept(failure);
            }
          });
      return null;
    } catch (TuttiException failure) {
      bodyEnded.complete(true);
      Throwable thrown = thrownByBody.get();
      if (failure.getKind() != TuttiException.Kind.RANK_LOST) {
        return failure;
      } else if (thrown == null || isCausedByLoss(thrown)) {
        rank.awaitCallbacks();
        return failure;
      }
      int jobRank = rank.getWorld().rank();
      return new TuttiException(
          TuttiException.Kind.RANK_FAILED,
          List.of(jobRank),
          "Rank " + jobRank + " threw " + thrown,
          thrown);
    }
  }

  private void runBody(
      Communicator world, StartedAttempt started, AtomicReference<Throwable> thrownByBody)
      throws Exception {
    try {
      body.run(world, started.attempt());
    } catch (Throwable thrown) {
      thrownByBody.set(thrown);
      throw thrown;
    }
  }

  /** Returns whether this member left the job while its body was still running. */
  private boolean awaitStopOr(CompletableFuture<?> bodyEnded) {
    CompletableFuture.anyOf(membership.getStopFuture(), bodyEnded).join();
    return !bodyEnded.isDone();
  }

  /** An interrupt counts, since the end of the grace period after a loss causes one. */
  private static boolean isCausedByLoss(Throwable thrown) {
    return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
        .limit(MAX_CAUSE_DEPTH)
        .anyMatch(cause ->
            (cause instanceof TuttiException e && e.getKind() == TuttiException.Kind.RANK_LOST)
                || cause instanceof InterruptedException
                || cause instanceof InterruptedIOException
                || cause instanceof ClosedByInterruptException);
  }
}
