package dev.tutti.engine.state;

/** What the watchdog knows about an operation that has stopped making progress. */
public final class StallState {
  public final long sinceNs;
  public long nextCheckNs;
  public boolean stalled;

  /** The time without progress at which the next stall report is due. */
  public long reportAfterNs;

  public StallState(long sinceNs, long nextCheckNs, long reportAfterNs) {
    this.reportAfterNs = reportAfterNs;
    this.sinceNs = sinceNs;
    this.nextCheckNs = nextCheckNs;
  }
}
