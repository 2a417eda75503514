package dev.tutti.tests.futures;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** Every family of {@code CompletionStage} methods, applied to a callback of one shape. */
@SuppressWarnings({"ReturnValueIgnored", "UnnecessaryLambda"}) // Some methods take no result.
enum StageMethod {
  THEN_APPLY,
  THEN_ACCEPT,
  THEN_RUN,
  THEN_COMPOSE,
  HANDLE,
  WHEN_COMPLETE,
  EXCEPTIONALLY,
  EXCEPTIONALLY_COMPOSE,
  THEN_COMBINE,
  THEN_ACCEPT_BOTH,
  RUN_AFTER_BOTH,
  APPLY_TO_EITHER,
  ACCEPT_EITHER,
  RUN_AFTER_EITHER;

  /** Stands for the variant of a method that is not {@code Async}. */
  static final Executor SYNCHRONOUS = _ -> {};

  /** Stands for the {@code Async} variant that takes no executor. */
  static final Executor DEFAULT = _ -> {};

  boolean composes() {
    return this == THEN_COMPOSE || this == EXCEPTIONALLY_COMPOSE;
  }

  boolean recovers() {
    return this == EXCEPTIONALLY || this == EXCEPTIONALLY_COMPOSE;
  }

  boolean needsBoth() {
    return this == THEN_COMBINE || this == THEN_ACCEPT_BOTH || this == RUN_AFTER_BOTH;
  }

  boolean needsEither() {
    return this == APPLY_TO_EITHER || this == ACCEPT_EITHER || this == RUN_AFTER_EITHER;
  }

  boolean runsCallback(boolean inputFailed) {
    return this == HANDLE || this == WHEN_COMPLETE || recovers() == inputFailed;
  }

  /** A method that does not compose joins the future that {@code callback} returns. */
  CompletableFuture<Object> attach(
      CompletableFuture<Object> source,
      CompletableFuture<Object> other,
      Executor executor,
      Function<Object, CompletableFuture<Object>> callback) {
    Function<Object, Object> joining = input -> callback.apply(input).join();
    CompletableFuture<?> stage;
    if (executor == SYNCHRONOUS) {
      stage =
          switch (this) {
            case THEN_APPLY -> source.thenApply(joining);
            case THEN_ACCEPT -> source.thenAccept(joining::apply);
            case THEN_RUN -> source.thenRun(() -> joining.apply(null));
            case THEN_COMPOSE -> source.thenCompose(callback);
            case HANDLE -> source.handle((value, _) -> joining.apply(value));
            case WHEN_COMPLETE -> source.whenComplete((value, _) -> joining.apply(value));
            case EXCEPTIONALLY -> source.exceptionally(joining::apply);
            case EXCEPTIONALLY_COMPOSE -> source.exceptionallyCompose(callback::apply);
            case THEN_COMBINE -> source.thenCombine(other, (value, _) -> joining.apply(value));
            case THEN_ACCEPT_BOTH ->
                source.thenAcceptBoth(other, (value, _) -> joining.apply(value));
            case RUN_AFTER_BOTH -> source.runAfterBoth(other, () -> joining.apply(null));
            case APPLY_TO_EITHER -> source.applyToEither(other, joining);
            case ACCEPT_EITHER -> source.acceptEither(other, joining::apply);
            case RUN_AFTER_EITHER -> source.runAfterEither(other, () -> joining.apply(null));
          };
    } else if (executor == DEFAULT) {
      stage =
          switch (this) {
            case THEN_APPLY -> source.thenApplyAsync(joining);
            case THEN_ACCEPT -> source.thenAcceptAsync(joining::apply);
            case THEN_RUN -> source.thenRunAsync(() -> joining.apply(null));
            case THEN_COMPOSE -> source.thenComposeAsync(callback);
            case HANDLE -> source.handleAsync((value, _) -> joining.apply(value));
            case WHEN_COMPLETE -> source.whenCompleteAsync((value, _) -> joining.apply(value));
            case EXCEPTIONALLY -> source.exceptionallyAsync(joining::apply);
            case EXCEPTIONALLY_COMPOSE -> source.exceptionallyComposeAsync(callback::apply);
            case THEN_COMBINE -> source.thenCombineAsync(other, (value, _) -> joining.apply(value));
            case THEN_ACCEPT_BOTH ->
                source.thenAcceptBothAsync(other, (value, _) -> joining.apply(value));
            case RUN_AFTER_BOTH -> source.runAfterBothAsync(other, () -> joining.apply(null));
            case APPLY_TO_EITHER -> source.applyToEitherAsync(other, joining);
            case ACCEPT_EITHER -> source.acceptEitherAsync(other, joining::apply);
            case RUN_AFTER_EITHER -> source.runAfterEitherAsync(other, () -> joining.apply(null));
          };
    } else {
      stage =
          switch (this) {
            case THEN_APPLY -> source.thenApplyAsync(joining, executor);
            case THEN_ACCEPT -> source.thenAcceptAsync(joining::apply, executor);
            case THEN_RUN -> source.thenRunAsync(() -> joining.apply(null), executor);
            case THEN_COMPOSE -> source.thenComposeAsync(callback, executor);
            case HANDLE -> source.handleAsync((value, _) -> joining.apply(value), executor);
            case WHEN_COMPLETE ->
                source.whenCompleteAsync((value, _) -> joining.apply(value), executor);
            case EXCEPTIONALLY -> source.exceptionallyAsync(joining::apply, executor);
            case EXCEPTIONALLY_COMPOSE ->
                source.exceptionallyComposeAsync(callback::apply, executor);
            case THEN_COMBINE ->
                source.thenCombineAsync(other, (value, _) -> joining.apply(value), executor);
            case THEN_ACCEPT_BOTH ->
                source.thenAcceptBothAsync(other, (value, _) -> joining.apply(value), executor);
            case RUN_AFTER_BOTH ->
                source.runAfterBothAsync(other, () -> joining.apply(null), executor);
            case APPLY_TO_EITHER -> source.applyToEitherAsync(other, joining, executor);
            case ACCEPT_EITHER -> source.acceptEitherAsync(other, joining::apply, executor);
            case RUN_AFTER_EITHER ->
                source.runAfterEitherAsync(other, () -> joining.apply(null), executor);
          };
    }
    return widen(stage);
  }

  @SuppressWarnings("unchecked") // The tests only read from the result.
  static CompletableFuture<Object> widen(CompletableFuture<?> future) {
    return (CompletableFuture<Object>) future;
  }
}
