package dev.tutti.internal.future;

import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * How a future failed.
 *
 * @param readListener records that the program has seen the error, or a future derived from it
 */
record StageError(Throwable thrown, Runnable readListener) {
  /** An error that the program has supplied itself. */
  static StageError createRead(Throwable thrown) {
    return new StageError(thrown, () -> {});
  }

  void markRead() {
    readListener.run();
  }

  /** The error as a dependent stage has it. */
  StageError propagate() {
    return thrown instanceof CompletionException
        ? this
        : new StageError(new LazyCompletionException(thrown, readListener), readListener);
  }

  /** The JDK's constructor reads the cause's message, which would count as reading the error. */
  private static final class LazyCompletionException extends CompletionException {
    private static final long serialVersionUID = 1;

    private final transient @Nullable Runnable readListener;

    LazyCompletionException(Throwable cause, Runnable readListener) {
      super(null, cause);
      this.readListener = readListener;
    }

    @Override
    public synchronized @Nullable Throwable getCause() {
      if (readListener != null) {
        readListener.run();
      }
      return super.getCause();
    }

    @Override
    public String getMessage() {
      return String.valueOf(getCause());
    }

    @Override
    @SuppressWarnings("OverrideThrowableToString") // Stack traces show the JDK's class.
    public String toString() {
      return CompletionException.class.getName() + ": " + getMessage();
    }
  }
}
