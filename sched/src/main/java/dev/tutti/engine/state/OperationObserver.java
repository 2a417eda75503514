package dev.tutti.engine.state;

import org.jspecify.annotations.Nullable;

/**
 * Observes operations, for traces and statistics. Called under the engine's lock by whichever
 * thread makes progress, so it must be fast, must not throw, and must not start an operation.
 */
public interface OperationObserver {
  default void onStart(Operation operation) {}

  /** A receive starts when its message is first applied to memory. */
  default void onStepStart(Operation operation, int step) {}

  default void onStepEnd(Operation operation, int step) {}

  /** Precedes each copy or reduction between a step's memory and part of its message. */
  default void onPayloadCopyStart(Operation operation, int step) {}

  /** Not called if the copy failed. */
  default void onPayloadCopyEnd(Operation operation, int step) {}

  /** Also when it failed, in which case some steps never end. */
  default void onFinish(Operation operation) {}

  static OperationObserver combine(@Nullable OperationObserver first, OperationObserver second) {
    if (first == null) {
      return second;
    }
    return new OperationObserver() {
      @Override
      public void onStart(Operation operation) {
        first.onStart(operation);
        second.onStart(operation);
      }

      @Override
      public void onStepStart(Operation operation, int step) {
        first.onStepStart(operation, step);
        second.onStepStart(operation, step);
      }

      @Override
      public void onStepEnd(Operation operation, int step) {
        first.onStepEnd(operation, step);
        second.onStepEnd(operation, step);
      }

      @Override
      public void onPayloadCopyStart(Operation operation, int step) {
        first.onPayloadCopyStart(operation, step);
        second.onPayloadCopyStart(operation, step);
      }

      @Override
      public void onPayloadCopyEnd(Operation operation, int step) {
        first.onPayloadCopyEnd(operation, step);
        second.onPayloadCopyEnd(operation, step);
      }

      @Override
      public void onFinish(Operation operation) {
        first.onFinish(operation);
        second.onFinish(operation);
      }
    };
  }
}
