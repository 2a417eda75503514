package dev.tutti.engine.census;

import org.jspecify.annotations.Nullable;

/** Takes a census at intervals, to find when no thread is left that could complete a future. */
public final class InactivityMonitor {
  private @Nullable ThreadCensus previous;
  private long previousNs = System.nanoTime();
  private boolean inactive;

  public boolean areAllThreadsInactive() {
    if (System.nanoTime() - previousNs >= ThreadCensus.CONFIRMATION_INTERVAL_NS) {
      ThreadCensus census = ThreadCensus.getRecent();
      inactive = !census.hasActiveThread() && census.equals(previous);
      previous = census;
      previousNs = System.nanoTime();
    }
    return inactive;
  }

  /** Discards the evidence, since user code may have run. */
  public void reset() {
    previous = null;
    inactive = false;
  }
}
