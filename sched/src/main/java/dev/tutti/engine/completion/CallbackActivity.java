package dev.tutti.engine.completion;

/** What the shutdown waits for besides operations. Called under the engine's lock. */
public interface CallbackActivity {
  CallbackActivity NONE = new CallbackActivity() {};

  /** Whether a callback is running, or is queued on an executor. */
  default boolean isRunning() {
    return false;
  }

  /** Whether a stage is incomplete only because of a future that is not Tutti's. */
  default boolean awaitsForeignFuture() {
    return false;
  }

  /** One line for each such callback, each starting with a line break. */
  default String describe() {
    return "";
  }
}
