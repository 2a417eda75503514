package dev.tutti.cli.measure;

import java.io.Console;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;

/** Progress bars on standard error. */
public final class ProgressBars {
  private ProgressBars() {}

  /** Returns a bar that is displayed only on a terminal, and is erased when closed. */
  @SuppressWarnings("SystemConsoleNull") // Since JDK 25, System.console() can be null again.
  public static ProgressBar create(String taskName, long stepCount) {
    var bar = new ProgressBarBuilder().setTaskName(taskName).setInitialMax(stepCount);
    Console console = System.console();
    if (console == null || !console.isTerminal()) {
      bar.setRenderer((_, _) -> "").setConsumer(new DelegatingProgressBarConsumer(_ -> {}, 80));
    }
    return bar.clearDisplayOnFinish().build();
  }
}
