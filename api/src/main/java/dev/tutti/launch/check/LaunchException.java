package dev.tutti.launch.check;

import dev.tutti.launch.Setting;
import dev.tutti.transport.RankLists;
import java.io.Serial;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A job could not start. The message says what to change. */
public final class LaunchException extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  public LaunchException(String message) {
    super(message);
  }

  public LaunchException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  public static LaunchException forMissingRanks(
      List<Integer> ranks, Duration timeout, String advice) {
    return forTimeout(RankLists.format(ranks), timeout, advice);
  }

  public static LaunchException forTimeout(String awaited, Duration timeout, String advice) {
    String seconds = BigDecimal.valueOf(timeout.toMillis(), 3).stripTrailingZeros().toPlainString();
    return new LaunchException(
        "The job did not start: %s never arrived in %s s. %sIf ranks are slow to start, raise %s."
            .formatted(awaited, seconds, advice, Setting.STARTUP_TIMEOUT.spellings()));
  }

  public static LaunchException forInterrupt(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new LaunchException("Interrupted while waiting for the other ranks", cause);
  }
}
