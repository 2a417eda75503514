package dev.tutti.cli.launcher;

/** Counts the restarts that {@code --max-restarts} allows, and logs each one. */
final class RestartBudget {
  private final int maxRestartCount;
  private final OutputMultiplexer multiplexer;
  private int restartCount;

  RestartBudget(int maxRestartCount, OutputMultiplexer multiplexer) {
    this.maxRestartCount = maxRestartCount;
    this.multiplexer = multiplexer;
  }

  boolean isExhausted() {
    return restartCount >= maxRestartCount;
  }

  /** {@code subject} names what is started again. */
  void recordRestart(String subject) {
    multiplexer.queueMessage(
        "Restarting %s (%d of %d)".formatted(subject, ++restartCount, maxRestartCount));
  }
}
