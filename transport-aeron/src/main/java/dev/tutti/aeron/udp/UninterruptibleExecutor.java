package dev.tutti.aeron.udp;

import static java.util.Objects.requireNonNull;

import dev.tutti.aeron.common.FirstErrorHandler;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs an action on a new thread and waits for it, since an interrupt of the program's thread would
 * fail a file mapping and stop Aeron's client. It runs nothing once the transport has failed.
 */
final class UninterruptibleExecutor {
  private final FirstErrorHandler errorHandler;

  UninterruptibleExecutor(FirstErrorHandler errorHandler) {
    this.errorHandler = errorHandler;
  }

  /** Returns null on failure, which goes to the error handler. */
  <T> @Nullable T call(Supplier<T> action) {
    if (errorHandler.hasError()) {
      return null;
    }
    try {
      return CompletableFuture.supplyAsync(
              action, Thread.ofPlatform().name("tutti-udp-log-mapper").daemon()::start)
          .join();
    } catch (CompletionException e) {
      errorHandler.onError(requireNonNull(e.getCause()));
      return null;
    }
  }

  void run(Runnable action) {
    var _ =
        call(() -> {
          action.run();
          return true;
        });
  }
}
