package dev.tutti;

import dev.tutti.show.Picture;
import java.util.concurrent.CompletableFuture;

/**
 * A persistent operation on fixed spans. A plan has its own call order, so ranks may start
 * different plans in any order. One run must complete before the next starts, and only one thread
 * at a time may use the plan. Its futures and callbacks behave as those of a {@link Communicator}.
 */
public interface Plan extends AutoCloseable {
  /** Starts a run. The spans belong to Tutti until the future completes. */
  CompletableFuture<Void> start();

  /**
   * Starts a run and waits for it. Outside callbacks, it allocates nothing.
   *
   * @throws TuttiException if it fails
   */
  void run();

  /**
   * Draws the schedules that all ranks run for this plan, with predicted times. Every rank must
   * call it after the same number of runs, and receives the picture.
   */
  CompletableFuture<Picture> picture();

  /** Rejects further runs; a pending run continues. Closing is local and optional. */
  @Override
  void close();
}
