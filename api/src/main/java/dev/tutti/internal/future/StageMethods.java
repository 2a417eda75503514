package dev.tutti.internal.future;

import static dev.tutti.internal.future.Callback.adaptBiConsumer;
import static dev.tutti.internal.future.Callback.adaptBiFunction;
import static dev.tutti.internal.future.Callback.adaptConsumer;
import static dev.tutti.internal.future.Callback.adaptFunction;
import static dev.tutti.internal.future.Callback.adaptRunnable;
import static dev.tutti.internal.future.StageKind.APPLY;
import static dev.tutti.internal.future.StageKind.BOTH;
import static dev.tutti.internal.future.StageKind.COMPOSE;
import static dev.tutti.internal.future.StageKind.EITHER;
import static dev.tutti.internal.future.StageKind.HANDLE;
import static dev.tutti.internal.future.StageKind.OBSERVE;
import static dev.tutti.internal.future.StageKind.RECOVER;
import static dev.tutti.internal.future.StageKind.RECOVER_COMPOSE;
import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Routes every method of {@link CompletionStage} to {@link #attach}. The JDK's own implementation
 * runs callbacks last in, first out and recursively, and hides which future a stage depends on.
 */
abstract class StageMethods<T> extends CompletableFuture<T> {
  /** Without an {@code executor}, the callback runs on a thread that Tutti chooses. */
  abstract <U> CompletableFuture<U> attach(
      StageKind kind, Callback callback, @Nullable Executor executor);

  abstract <U> CompletableFuture<U> attach(
      StageKind kind, CompletionStage<?> other, Callback callback, @Nullable Executor executor);

  @Override
  public <U> CompletableFuture<U> thenApply(Function<? super T, ? extends U> fn) {
    return attach(APPLY, adaptFunction(fn), null);
  }

  @Override
  public <U> CompletableFuture<U> thenApplyAsync(Function<? super T, ? extends U> fn) {
    return thenApplyAsync(fn, defaultExecutor());
  }

  @Override
  public <U> CompletableFuture<U> thenApplyAsync(
      Function<? super T, ? extends U> fn, Executor executor) {
    return attach(APPLY, adaptFunction(fn), requireNonNull(executor));
  }

  @Override
  public CompletableFuture<Void> thenAccept(Consumer<? super T> action) {
    return attach(APPLY, adaptConsumer(action), null);
  }

  @Override
  public CompletableFuture<Void> thenAcceptAsync(Consumer<? super T> action) {
    return thenAcceptAsync(action, defaultExecutor());
  }

  @Override
  public CompletableFuture<Void> thenAcceptAsync(Consumer<? super T> action, Executor executor) {
    return attach(APPLY, adaptConsumer(action), requireNonNull(executor));
  }

  @Override
  public CompletableFuture<Void> thenRun(Runnable action) {
    return attach(APPLY, adaptRunnable(action), null);
  }

  @Override
  public CompletableFuture<Void> thenRunAsync(Runnable action) {
    return thenRunAsync(action, defaultExecutor());
  }

  @Override
  public CompletableFuture<Void> thenRunAsync(Runnable action, Executor executor) {
    return attach(APPLY, adaptRunnable(action), requireNonNull(executor));
  }

  @Override
  public <U> CompletableFuture<U> thenCompose(
      Function<? super T, ? extends CompletionStage<U>> fn) {
    return attach(COMPOSE, adaptFunction(fn), null);
  }

  @Override
  public <U> CompletableFuture<U> thenComposeAsync(
      Function<? super T, ? extends CompletionStage<U>> fn) {
    return thenComposeAsync(fn, defaultExecutor());
  }

  @Override
  public <U> CompletableFuture<U> thenComposeAsync(
      Function<? super T, ? extends CompletionStage<U>> fn, Executor executor) {
    return attach(COMPOSE, adaptFunction(fn), requireNonNull(executor));
  }

  @Override
  public <U> CompletableFuture<U> handle(BiFunction<? super T, Throwable, ? extends U> fn) {
    return attach(HANDLE, adaptBiFunction(fn), null);
  }

  @Override
  public <U> CompletableFuture<U> handleAsync(BiFunction<? super T, Throwable, ? extends U> fn) {
    return handleAsync(fn, defaultExecutor());
  }

  @Override
  public <U> CompletableFuture<U> handleAsync(
      BiFunction<? super T, Throwable, ? extends U> fn, Executor executor) {
    return attach(HANDLE, adaptBiFunction(fn), requireNonNull(executor));
  }

  @Override
  public CompletableFuture<T> whenComplete(BiConsumer<? super T, ? super Throwable> action) {
    return attach(OBSERVE, adaptBiConsumer(action), null);
  }

  @Override
  public CompletableFuture<T> whenCompleteAsync(BiConsumer<? super T, ? super Throwable> action) {
    return whenCompleteAsync(action, defaultExecutor());
  }

  @Override
  public CompletableFuture<T> whenCompleteAsync(
      BiConsumer<? super T, ? super Throwable> action, Executor executor) {
    return attach(OBSERVE, adaptBiConsumer(action), requireNonNull(executor));
  }

  @Override
  public CompletableFuture<T> exceptionally(Function<Throwable, ? extends T> fn) {
    return attach(RECOVER, adaptFunction(fn), null);
  }

  @Override
  public CompletableFuture<T> exceptionallyAsync(Function<Throwable, ? extends T> fn) {
    return exceptionallyAsync(fn, defaultExecutor());
  }

  @Override
  public CompletableFuture<T> exceptionallyAsync(
      Function<Throwable, ? extends T> fn, Executor executor) {
    return attach(RECOVER, adaptFunction(fn), requireNonNull(executor));
  }

  @Override
  public CompletableFuture<T> exceptionallyCompose(
      Function<Throwable, ? extends CompletionStage<T>> fn) {
    return attach(RECOVER_COMPOSE, adaptFunction(fn), null);
  }

  @Override
  public CompletableFuture<T> exceptionallyComposeAsync(
      Function<Throwable, ? extends CompletionStage<T>> fn) {
    return exceptionallyComposeAsync(fn, defaultExecutor());
  }

  @Override
  public CompletableFuture<T> exceptionallyComposeAsync(
      Function<Throwable, ? extends CompletionStage<T>> fn, Executor executor) {
    return attach(RECOVER_COMPOSE, adaptFunction(fn), requireNonNull(executor));
  }

  @Override
  public <U, V> CompletableFuture<V> thenCombine(
      CompletionStage<? extends U> other, BiFunction<? super T, ? super U, ? extends V> fn) {
    return attach(BOTH, other, adaptBiFunction(fn), null);
  }

  @Override
  public <U, V> CompletableFuture<V> thenCombineAsync(
      CompletionStage<? extends U> other, BiFunction<? super T, ? super U, ? extends V> fn) {
    return thenCombineAsync(other, fn, defaultExecutor());
  }

  @Override
  public <U, V> CompletableFuture<V> thenCombineAsync(
      CompletionStage<? extends U> other,
      BiFunction<? super T, ? super U, ? extends V> fn,
      Executor executor) {
    return attach(BOTH, other, adaptBiFunction(fn), requireNonNull(executor));
  }

  @Override
  public <U> CompletableFuture<Void> thenAcceptBoth(
      CompletionStage<? extends U> other, BiConsumer<? super T, ? super U> action) {
    return attach(BOTH, other, adaptBiConsumer(action), null);
  }

  @Override
  public <U> CompletableFuture<Void> thenAcceptBothAsync(
      CompletionStage<? extends U> other, BiConsumer<? super T, ? super U> action) {
    return thenAcceptBothAsync(other, action, defaultExecutor());
  }

  @Override
  public <U> CompletableFuture<Void> thenAcceptBothAsync(
      CompletionStage<? extends U> other,
      BiConsumer<? super T, ? super U> action,
      Executor executor) {
    return attach(BOTH, other, adaptBiConsumer(action), requireNonNull(executor));
  }

  @Override
  public CompletableFuture<Void> runAfterBoth(CompletionStage<?> other, Runnable action) {
    return attach(BOTH, other, adaptRunnable(action), null);
  }

  @Override
  public CompletableFuture<Void> runAfterBothAsync(CompletionStage<?> other, Runnable action) {
    return runAfterBothAsync(other, action, defaultExecutor());
  }

  @Override
  public CompletableFuture<Void> runAfterBothAsync(
      CompletionStage<?> other, Runnable action, Executor executor) {
    return attach(BOTH, other, adaptRunnable(action), requireNonNull(executor));
  }

  @Override
  public <U> CompletableFuture<U> applyToEither(
      CompletionStage<? extends T> other, Function<? super T, U> fn) {
    return attach(EITHER, other, adaptFunction(fn), null);
  }

  @Override
  public <U> CompletableFuture<U> applyToEitherAsync(
      CompletionStage<? extends T> other, Function<? super T, U> fn) {
    return applyToEitherAsync(other, fn, defaultExecutor());
  }

  @Override
  public <U> CompletableFuture<U> applyToEitherAsync(
      CompletionStage<? extends T> other, Function<? super T, U> fn, Executor executor) {
    return attach(EITHER, other, adaptFunction(fn), requireNonNull(executor));
  }

  @Override
  public CompletableFuture<Void> acceptEither(
      CompletionStage<? extends T> other, Consumer<? super T> action) {
    return attach(EITHER, other, adaptConsumer(action), null);
  }

  @Override
  public CompletableFuture<Void> acceptEitherAsync(
      CompletionStage<? extends T> other, Consumer<? super T> action) {
    return acceptEitherAsync(other, action, defaultExecutor());
  }

  @Override
  public CompletableFuture<Void> acceptEitherAsync(
      CompletionStage<? extends T> other, Consumer<? super T> action, Executor executor) {
    return attach(EITHER, other, adaptConsumer(action), requireNonNull(executor));
  }

  @Override
  public CompletableFuture<Void> runAfterEither(CompletionStage<?> other, Runnable action) {
    return attach(EITHER, other, adaptRunnable(action), null);
  }

  @Override
  public CompletableFuture<Void> runAfterEitherAsync(CompletionStage<?> other, Runnable action) {
    return runAfterEitherAsync(other, action, defaultExecutor());
  }

  @Override
  public CompletableFuture<Void> runAfterEitherAsync(
      CompletionStage<?> other, Runnable action, Executor executor) {
    return attach(EITHER, other, adaptRunnable(action), requireNonNull(executor));
  }
}
