package dev.tutti.internal.future;

/** When a stage is ready, when its callback runs, and what becomes of the callback's result. */
enum StageKind {
  /** {@code thenApply}, {@code thenAccept} and {@code thenRun}. */
  APPLY,
  COMPOSE,
  HANDLE,
  /** {@code whenComplete}. */
  OBSERVE,
  /** {@code exceptionally}. */
  RECOVER,
  RECOVER_COMPOSE,
  BOTH,
  EITHER,
  /** {@code allOf}: no callback, and a null value. */
  ALL,
  /** {@code anyOf}, {@code copy} and a composed stage's last step: the first input's outcome. */
  RELAY;

  boolean needsAllInputs() {
    return this == BOTH || this == ALL;
  }

  boolean composes() {
    return this == COMPOSE || this == RECOVER_COMPOSE;
  }

  boolean runsCallback(boolean inputFailed) {
    return switch (this) {
      case APPLY, COMPOSE, BOTH, EITHER -> !inputFailed;
      case HANDLE, OBSERVE -> true;
      case RECOVER, RECOVER_COMPOSE -> inputFailed;
      case ALL, RELAY -> false;
    };
  }
}
