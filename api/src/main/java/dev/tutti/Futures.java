package dev.tutti;

import dev.tutti.internal.future.Combinators;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;

/**
 * Combines futures as the static methods of {@link CompletableFuture} do, but keeps the guarantees
 * of Tutti's futures. Waiting for the result makes progress, collective calls in its callbacks
 * match by callback, and cancelling it or timing it out first stops every operation that it depends
 * on and returns the spans to the program. The inputs may be any futures.
 */
public final class Futures {
  private Futures() {}

  /** Completes once all of {@code futures} have, and fails if any has. */
  public static CompletableFuture<Void> allOf(CompletableFuture<?>... futures) {
    return Combinators.allOf(futures);
  }

  /** Completes once all of {@code futures} have, and fails if any has. */
  public static CompletableFuture<Void> allOf(Collection<? extends CompletableFuture<?>> futures) {
    return allOf(futures.toArray(CompletableFuture<?>[]::new));
  }

  /** Completes as the first of {@code futures} to complete does. The others continue. */
  public static CompletableFuture<Object> anyOf(CompletableFuture<?>... futures) {
    return Combinators.anyOf(futures);
  }

  /** Completes as the first of {@code futures} to complete does. The others continue. */
  public static CompletableFuture<Object> anyOf(
      Collection<? extends CompletableFuture<?>> futures) {
    return anyOf(futures.toArray(CompletableFuture<?>[]::new));
  }
}
