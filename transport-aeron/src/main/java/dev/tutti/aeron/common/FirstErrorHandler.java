package dev.tutti.aeron.common;

import dev.tutti.shaded.aeron.exceptions.AeronException;
import dev.tutti.shaded.agrona.ErrorHandler;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Records the first error of this rank's transport, where Aeron would exit the JVM or ignore it.
 */
public final class FirstErrorHandler implements ErrorHandler {
  private @Nullable Throwable firstError;
  private boolean reported;

  @Override
  public void onError(Throwable error) {
    // Warnings concern single datagrams, which are retransmitted.
    if (firstError == null && !isWarning(error)) {
      firstError = error;
    }
  }

  private static boolean isWarning(Throwable error) {
    return error instanceof AeronException e && e.category() == AeronException.Category.WARN;
  }

  public boolean hasError() {
    return firstError != null;
  }

  public void rethrowError() {
    if (firstError != null) {
      throw TransportException.wrap(firstError);
    }
  }

  /**
   * Passes the error's message to {@code consumer}, on each call until that has returned normally.
   */
  public boolean reportTo(Consumer<String> consumer) {
    if (firstError == null || reported) {
      return false;
    }
    consumer.accept(String.valueOf(TransportException.wrap(firstError).getMessage()));
    reported = true;
    return true;
  }
}
