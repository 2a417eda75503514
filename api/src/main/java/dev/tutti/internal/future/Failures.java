package dev.tutti.internal.future;

import dev.tutti.TuttiException;
import dev.tutti.engine.call.Failure;
import java.util.List;

/** Converts between the engine's failures and the exceptions that programs see. */
public final class Failures {
  private Failures() {}

  /** Reading the result's message marks {@code failure} as read. */
  public static TuttiException toException(Failure failure) {
    return new TuttiException(
        TuttiException.Kind.valueOf(failure.kind().name()),
        failure.ranks(),
        failure.message(),
        failure.cause(),
        failure::markRead);
  }

  /** The failure of {@code jobRank} that {@code thrown} causes. A mismatch keeps its ranks. */
  public static Failure fromThrown(int jobRank, String message, Throwable thrown) {
    return thrown instanceof TuttiException e && e.getKind() == TuttiException.Kind.MISMATCH
        ? new Failure(Failure.FailureKind.MISMATCH, e.getRanks(), message, thrown)
        : new Failure(Failure.FailureKind.RANK_FAILED, List.of(jobRank), message, thrown);
  }
}
