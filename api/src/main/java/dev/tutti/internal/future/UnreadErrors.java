package dev.tutti.internal.future;

import dev.tutti.engine.call.Failure;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** What a rank's callbacks have thrown and its program has not read. Thread-safe. */
final class UnreadErrors {
  /** Beyond this many, errors are only counted. */
  private static final int MAX_RETAINED = 1024;

  private final SequencedSet<UnreadError> retained = new LinkedHashSet<>();
  private long unreadCount;

  private final class UnreadError implements Runnable {
    final Throwable thrown;
    final CallbackSite site;
    private boolean read;

    UnreadError(Throwable thrown, CallbackSite site) {
      this.thrown = thrown;
      this.site = site;
    }

    @Override
    public void run() {
      synchronized (UnreadErrors.this) {
        unreadCount -= read ? 0 : 1;
        read = true;
        retained.remove(this);
      }
    }
  }

  synchronized StageError add(Throwable thrown, CallbackSite site) {
    var entry = new UnreadError(thrown, site);
    unreadCount++;
    if (retained.size() < MAX_RETAINED) {
      retained.add(entry);
    }
    return new StageError(thrown, entry).propagate();
  }

  /** The failure of {@code jobRank} that the earliest causes, or null if all have been read. */
  synchronized @Nullable Failure toFailure(int jobRank) {
    if (unreadCount == 0) {
      return null;
    }
    String message =
        "Rank %d never read the %s"
            .formatted(
                jobRank,
                unreadCount == 1
                    ? "error of a callback"
                    : "errors of " + unreadCount + " callbacks");
    if (retained.isEmpty()) {
      return new Failure(Failure.FailureKind.RANK_FAILED, List.of(jobRank), message);
    }
    UnreadError first = retained.getFirst();
    Throwable cause =
        first.thrown instanceof CompletionException wrapper && wrapper.getCause() != null
            ? wrapper.getCause()
            : first.thrown;
    message += "\n  the callback at " + first.site.location() + " threw " + cause;
    return Failures.fromThrown(jobRank, message, cause);
  }
}
